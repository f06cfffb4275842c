package sift_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func passing(test sift.Test, rows ...messages.Summary) (names string) {
	for i := range rows {
		if test(&rows[i]) {
			names += rows[i].Name
		}
	}
	return names
}

func TestEveryFilterMustHold(t *testing.T) {
	failed := &messages.LastTurn{Status: messages.TurnFailed}
	rows := []messages.Summary{
		{Name: "a", SessionID: "1", UpdatedAt: 10, Tags: []string{"x", "y"}, LastTurn: failed},
		{Name: "b", SessionID: "2", UpdatedAt: 20, Tags: []string{"x"}, LastTurn: failed, Turn: &messages.Turn{}, Leads: []string{"1"}},
		{Name: "c", SessionID: "3", UpdatedAt: 30, Tags: []string{"x"}, Archived: true, Leads: []string{"2", "1"}},
		{Name: "d", SessionID: "4", UpdatedAt: 40, Fault: "the disk is full"},
	}
	for want, request := range map[string]messages.ListChats{
		"abd": {},
		"c":   {Archived: messages.ArchivedOnly},
		"abc": {Archived: messages.ArchivedToo, Team: "1"},
		"a":   {Tags: []string{"y", "x"}},
		"b":   {Tags: []string{"x"}, Since: 20},
		"ad":  {Failed: true},
		"bd":  {Sessions: []string{"2", "d", "c"}},
	} {
		assert.Equal(t, want, passing(sift.For(&request, nil), rows...), "%+v", request)
	}
}

func TestAFolderHoldsWhatLiesBelowItByAnyPath(t *testing.T) {
	top := t.TempDir()
	require.NoError(t, os.MkdirAll(top+"/api/sub", 0o700))
	require.NoError(t, os.Symlink("api", top+"/link"))
	rows := []messages.Summary{
		{Name: "a", Cwd: top + "/api"},
		{Name: "b", Cwd: top + "/api2"},
		{Name: "c", Cwd: top + "/link/sub"},
		{Name: "d", Cwd: top + "/link/deleted"},
		{Name: "e", Cwd: "/trees/e/sub", Worktree: &messages.Worktree{Path: "/trees/e", Repository: top + "/api"}},
	}
	for folder, want := range map[string]string{
		"": "abcde", "/": "abcde", top + "/api": "acde", top + "/link/": "acde", top + "/api/sub": "ce", top + "/api/deleted": "d", "/trees": "e", top + "/ap": "",
	} {
		assert.Equal(t, want, passing(sift.InFolder(folder, filepath.EvalSymlinks), rows...), folder)
	}
	assert.Equal(t, "ae", passing(sift.InFolder(top+"/api", nil), rows...), "with no resolver")
}

func TestAChatIsBusyWhileItWorksOrWaits(t *testing.T) {
	turn := &messages.Turn{}
	for want, row := range map[string]messages.Summary{
		"waits for a permission":  {Turn: turn, PendingPermissions: 1},
		"waits for a usage limit": {Turn: turn, WaitsFor: messages.WaitsForReserve},
		"watches a conversation":  {Watching: "id"},
		"runs workflows":          {Workflows: 1},
		"has held prompts":        {Queued: 1, QueuePaused: true, Status: messages.StatusClosed},
		"has timers":              {Timers: 1},
		"owes its lead a result":  {ResultDue: true},
		"":                        {Watching: "id", Turn: turn, Timers: 1, Status: messages.StatusClosed, Unread: true},
	} {
		assert.Equal(t, want, sift.Busy(&row))
	}
}

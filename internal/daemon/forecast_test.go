package daemon_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// inWorktree makes a chat, and returns its folder.
func (t *tree) inWorktree(name string, main rig.Repository) rig.Repository {
	options := messages.ChatOptions{Name: name, Worktree: true, Policy: messages.PolicyApproveAll, InheritEnv: true, MakerEnv: main.Env}
	var opened messages.Opened
	t.do(messages.NewChat{Cwd: main.Dir, Options: options}, &opened)
	return main.In(opened.Chat.Cwd)
}

// flags are those of the list once all has settled. Each chat must say the same of itself.
func (t *tree) flags() (flags []string) {
	<-time.After(2 * time.Second)
	var list messages.ChatList
	t.do(messages.ListChats{}, &list)
	for _, row := range list.Sessions {
		var detail messages.Detail
		t.do(messages.GetInfo{SessionID: row.SessionID}, &detail)
		assert.Equal(t, row.Conflicts, detail.Conflicts, row.Name)
		for _, conflict := range row.Conflicts {
			flags = append(flags, row.Name+"/"+conflict.Name+": "+strings.Join(conflict.Files, ","))
		}
	}
	return flags
}

func TestFlagsFollowTheChatsThroughFaults(t *testing.T) {
	withTree(t, func(t *tree) {
		main := rig.NewRepository(t, t.TempDir())
		main.Commit("first")
		t.inWorktree("a", main)
		b := t.inWorktree("b", main)
		t.do(promptTo("a", "SAVE f a"), nil)
		t.do(messages.Kill{SessionID: "a"}, nil)
		t.do(messages.Detach{SessionID: "a"}, nil)
		var asleep, flagged messages.Detail
		t.do(messages.GetInfo{SessionID: "a"}, &asleep)
		require.Empty(t, t.flags())

		once[*mail.Workers](t, "forecaster", crash)
		t.do(promptTo("b", "SAVE f b"), nil)
		assert.Equal(t, []string{"b/a: f", "a/b: f"}, t.flags(), "the forecaster failed at the news")
		t.do(messages.GetInfo{SessionID: "a"}, &flagged)
		flagged.Conflicts = nil
		assert.Equal(t, asleep.Summary, flagged.Summary, "nothing else of the other chat has changed")

		var renamed messages.Summary
		t.do(messages.Rename{SessionID: "b", NewName: "c"}, &renamed)
		assert.Len(t, renamed.Conflicts, 1)
		assert.Equal(t, []string{"c/a: f", "a/c: f"}, t.flags())

		once[*mail.Call](t, "router", crash)
		assert.Equal(t, []string{"c/a: f", "a/c: f"}, t.flags(), "a new router")

		t.do(promptTo("c", "WORKFLOW w secs=60"), nil)
		assert.Len(t, t.flags(), 2)
		b.Write("f", "a\n")
		t.do(messages.Kill{SessionID: "c"}, nil)
		assert.Empty(t, t.flags(), "background work has ended, and no turn")

		t.do(promptTo("c", "SAVE f b"), nil)
		assert.Len(t, t.flags(), 2)
		b.Write("f", "a\n")
		t.do(messages.GetChanges{SessionID: "a"}, nil)
		var detail messages.Detail
		t.do(messages.GetInfo{SessionID: "a"}, &detail)
		assert.Empty(t, detail.Conflicts, "the list of changes waits for the forecast")
		assert.Empty(t, t.flags(), "mended by hand, and looked at")

		t.do(promptTo("c", "SAVE f b"), nil)
		t.do(messages.Land{SessionID: "a"}, nil)
		assert.Equal(t, []string{"c/main: f"}, t.flags())
	})
}

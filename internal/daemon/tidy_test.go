package daemon_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// whySpared is "" for a chat that a prune would delete now.
func (t *tree) whySpared(name string) string {
	synctest.Wait()
	err := t.Call(t.Context(), messages.Prune{SessionID: name, IdleSince: time.Now().UnixMilli(), DryRun: true}, nil)
	if refusal, refused := errors.AsType[*messages.Error](err); refused {
		return fmt.Sprint(refusal.Data["why"])
	}
	require.NoError(t, err)
	return ""
}

func TestAnArchivedChatIsOutOfSightUntilItIsPrompted(t *testing.T) {
	withTree(t, func(t *tree) {
		t.refusal(prompt("HTTP 400"))
		<-time.After(time.Minute)
		before := t.rowsByName()[chat]
		t.do(messages.SetTags{SessionID: chat, Add: []string{"a", "b", "a"}}, nil)
		t.do(messages.SetArchived{SessionID: chat, Archived: true}, nil)
		assert.Empty(t, t.rowsByName())

		var all messages.ChatList
		t.do(messages.WatchChats{}, &all)
		require.Len(t, all.Sessions, 1)
		row := all.Sessions[0]
		assert.Equal(t, []any{true, messages.StatusIdle, before.UpdatedAt, []string{"a", "b"}}, []any{row.Archived, row.Status, row.UpdatedAt, row.Tags})
		var away messages.Away
		t.do(messages.GetAway{}, &away)
		assert.Empty(t, away.Failed)

		t.do(messages.Fork{SessionID: chat, Options: messages.ForkOptions{Name: "copy", Tags: &[]string{"c", "b"}}}, nil)
		assert.Equal(t, []string{"a", "b", "c"}, t.rowsByName()["copy"].Tags)
		assert.NotContains(t, t.rowsByName(), chat)

		t.do(prompt("SAY back"), nil)
		assert.Contains(t, t.rowsByName(), chat)
	})
}

func TestAChatThatWorksOrWaitsIsNeitherArchivedNorPruned(t *testing.T) {
	for why, keepBusy := range map[string]func(*tree){
		"is in a turn":           func(t *tree) { t.start(prompt("SLEEP 600")) },
		"waits for a permission": func(t *tree) { t.start(prompt("BASH make")) },
		"runs workflows":         func(t *tree) { t.do(prompt("WORKFLOW w secs=600"), nil) },
		"has held prompts": func(t *tree) {
			t.start(prompt("SLEEP 600"))
			t.start(prompt("next"))
			t.do(messages.Kill{SessionID: chat}, nil)
		},
		"waits for its helper aide": func(t *tree) {
			t.hire(chat, "aide")
			t.assign("aide", "SLEEP 600")
		},
	} {
		withTree(t, func(t *tree) {
			keepBusy(t)
			<-time.After(time.Second)
			assert.Equal(t, why, t.whySpared(chat))
			assert.Equal(t, messages.ReasonSpared, t.refusal(messages.Prune{SessionID: chat, IdleSince: time.Now().UnixMilli()}), why)
			assert.Equal(t, messages.ReasonBusy, t.refusal(messages.SetArchived{SessionID: chat, Archived: true}), why)
		})
	}
}

func TestPruneSparesWhatHasNotLandedAndWhatStirsMeanwhile(t *testing.T) {
	withTree(t, func(t *tree) {
		main := rig.NewRepository(t, t.TempDir())
		main.Commit("first")
		own := t.inWorktree("w", main)
		assert.Empty(t, t.whySpared("w"))
		own.Write("new", "work")
		assert.Equal(t, "has unlanded changes", t.whySpared("w"))
		own.Commit("work")
		assert.Equal(t, "has unlanded changes", t.whySpared("w"))
		t.do(messages.Land{SessionID: "w", Squash: true}, nil)
		own.Git("worktree", "lock", own.Dir)
		assert.Contains(t, t.whySpared("w"), "may have unlanded changes")
		own.Git("worktree", "unlock", own.Dir)

		gate := make(chan struct{})
		once[*mail.RepoWish](t, "repos", func(*actor.PID) bool { <-gate; return false })
		pruning := t.start(messages.Prune{SessionID: "w", IdleSince: time.Now().Add(time.Hour).UnixMilli()})
		<-time.After(time.Second)
		t.do(promptTo("w", "SAY here"), nil)
		close(gate)
		assert.ErrorContains(t, pruning.Wait(t.Context(), nil), "has been active meanwhile")

		var killed messages.Killed
		t.do(messages.Prune{SessionID: "w", IdleSince: time.Now().UnixMilli()}, &killed)
		assert.Equal(t, []any{true, own.Dir, ""}, []any{killed.Purged, killed.RemovedWorktree, killed.SavedRef})
		assert.NotContains(t, t.rowsByName(), "w")
	})
}

func TestAChatHasBoundedTags(t *testing.T) {
	withTree(t, func(t *tree) {
		var many []string
		for i := range messages.MaxTags {
			many = append(many, fmt.Sprint(i))
		}
		t.do(messages.SetTags{SessionID: chat, Add: many}, nil)
		assert.Equal(t, "invalid_params", t.refusal(messages.SetTags{SessionID: chat, Add: []string{"more"}}))
		assert.Equal(t, "invalid_params", t.refusal(messages.SetTags{SessionID: chat, Clear: true, Add: []string{"\x1b[2J"}}))
		t.do(messages.SetTags{SessionID: chat, Remove: many[1:], Add: []string{"more"}}, nil)
		assert.Equal(t, []string{"0", "more"}, t.rowsByName()[chat].Tags)
	})
}

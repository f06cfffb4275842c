package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func spentUntil(reset time.Time) modelserver.Account {
	return modelserver.Account{FiveHour: modelserver.Window{Spent: true, Reset: reset}, Week: modelserver.Window{Used: 0.25}}
}

func TestClaudeTenChatsMeetALimitAndARestartAndEachFinishesOnce(t *testing.T) {
	r := rig.Claude(t).Subscribe(modelserver.Account{})
	r.Configure(jsonx.Object{"onLimit": "wait", "permissionPolicy": "approve-all"})
	c := r.Up()
	chats, prompts := make([]*rig.Chat, 10), make([]string, 10)
	for i := range chats {
		chats[i], prompts[i] = c.Named(fmt.Sprint("c", i)), fmt.Sprintf("task %d.", i)
	}

	// Two are rejected after a tool call, and the others are held before they have called the model.
	const atWork = 2
	for i, chat := range chats[:atWork] {
		prompts[i] += fmt.Sprintf(" GATE limit ALSO BASH echo ran >>count%d", i)
		chat.Send(prompts[i])
		chat.Await(record.KindMessageChunk, "Waiting.")
	}
	r.Model.SetAccount(spentUntil(time.Now().Add(time.Hour)))
	r.Model.Open("limit")
	for i, chat := range chats {
		if i >= atWork {
			chat.Send(prompts[i])
		}
		chat.Await(record.KindTurnWaiting)
	}
	r.OK("daemon", "restart")

	c = r.Dial()
	windows := rig.Ask[messages.UsageReport](c, messages.GetUsage{}).Windows
	require.Len(t, windows, 2)
	assert.Equal(t, []any{"claude", true, new(1.0), new(0.25)}, []any{windows[0].Harness, windows[0].Rejected, windows[0].Utilization, windows[1].Utilization})
	for i := range chats {
		chats[i] = c.Follow(fmt.Sprint("c", i))
		assert.Equal(t, messages.WaitsForLimit, chats[i].Info().WaitsFor)
	}
	assert.Equal(t, []int{atWork, atWork}, []int{r.Model.Bill().Calls, r.Model.Rejected()}, "those held spend nothing on finding out")

	// A reset that was near from the start would race with all of the above. So one try brings the news of it.
	reset := time.Now().Add(2 * time.Second).Truncate(time.Second)
	r.Model.SetAccount(spentUntil(reset))
	c.Do(messages.ResumeChat{SessionID: "c0", Now: true})
	for _, chat := range chats {
		chat.Await(record.KindTurnResult)
		results := rig.Payloads[record.TurnResult](t, chat.Log(record.KindTurnResult))
		require.Len(t, results, 1)
		assert.Equal(t, messages.TurnCompleted, results[0].Status)
	}

	served := slices.DeleteFunc(r.Model.Requests(), func(call modelserver.Request) bool { return !call.Turn || call.At.Before(reset) })
	require.Len(t, served, len(chats))
	require.LessOrEqual(t, r.Model.Rejected(), atWork+1)
	assert.Equal(t, prompts[0], served[0].History[0], "the oldest goes first")
	assert.WithinDuration(t, reset, served[0].At, 10*time.Second)
	first := atWork + 1 - r.Model.Rejected() // on a slow machine the try comes after the reset, and is served ahead of the stages
	assert.GreaterOrEqual(t, served[first+1].At.Sub(served[first].At), time.Second/2, "and alone")
	assert.GreaterOrEqual(t, served[9].At.Sub(served[0].At), 2*time.Second, "the rest follow in stages")
	var finished []string
	for _, call := range served {
		finished = append(finished, call.History[0])
		assert.Equal(t, 1, strings.Count(strings.Join(call.History, "\n"), "task "), "the model sees the prompt once")
	}
	assert.ElementsMatch(t, prompts, finished)
	for i := range atWork {
		assert.Equal(t, "ran\n", r.Read(r.Path(fmt.Sprint("count", i))))
	}
}

func TestClaudeOfTheOldestVersionTellsOfALimitEachTime(t *testing.T) {
	reset := time.Now().Add(time.Hour).Truncate(time.Second)
	chat := rig.OldClaude(t).Subscribe(spentUntil(reset)).Up().Named("a")
	for range 2 {
		assert.Equal(t, &messages.Limit{Window: messages.WindowFiveHour, ResetsAt: reset.UnixMilli()}, chat.Send("hello").Failure().Limit())
	}
}

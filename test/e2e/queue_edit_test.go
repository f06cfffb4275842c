package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func queuedWords(chat *rig.Chat) (words []string) {
	for _, queued := range chat.Info().Queue {
		words = append(words, queued.Prompt)
	}
	return words
}

func TestQueueUpdateAndMoveSurviveARestart(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	chat := c.Named("a")
	chat.Send("HANG")
	illustrated := chat.Prompt("one", "one")
	illustrated.Blocks = append(illustrated.Blocks, picture(t, 4), picture(t, 8))
	chat.Submit(illustrated)
	chat.Submit(chat.Prompt("two", "two"))
	chat.Submit(chat.Prompt("three", "three"))
	edit := func(id string, e messages.EditQueue) bool {
		e.SessionID, e.PromptID = "a", id
		return rig.Ask[messages.QueueEdited](c, e).OK
	}

	images := chat.Info().Queue[0].Images
	require.Len(t, images, 2)
	assert.True(t, edit("one", messages.EditQueue{Op: messages.OpUpdate, Text: new("reworded")}))
	assert.Equal(t, images, chat.Info().Queue[0].Images)
	assert.True(t, edit("one", messages.EditQueue{Op: messages.OpUpdate, Text: new("uno"), Images: []string{images[1].ID}}))
	assert.Equal(t, images[1:], chat.Info().Queue[0].Images)
	assert.True(t, edit("two", messages.EditQueue{Op: messages.OpUpdate, Prompt: messages.Text("dos")}))
	assert.True(t, edit("three", messages.EditQueue{Op: messages.OpMove, Index: new(0)}))
	assert.True(t, edit("one", messages.EditQueue{Op: messages.OpMove, Index: new(99)}))
	assert.Equal(t, []string{"three", "dos", "uno"}, queuedWords(chat))

	for _, op := range []string{messages.OpUpdate, messages.OpMove, messages.OpSendNow, messages.OpInterrupt, messages.OpWithdraw} {
		assert.False(t, edit("unknown", messages.EditQueue{Op: op, Text: new("x"), Index: new(0)}), op)
	}
	assert.False(t, edit("two", messages.EditQueue{Op: messages.OpWithdraw}), "it is no steer")
	for _, op := range []string{messages.OpUpdate, messages.OpMove} {
		assert.Equal(t, messages.CodeInvalidParams, c.Refused(messages.EditQueue{SessionID: "a", PromptID: "two", Op: op}).Code, op)
	}

	r.Crash()
	c = r.Up()
	chat = c.Follow("a")
	assert.Equal(t, []string{"three", "dos", "uno"}, queuedWords(chat))
	last := chat.Submit(illustrated)
	assert.True(t, edit("", messages.EditQueue{Op: messages.OpResume}))
	assert.Regexp(t, `Echo: uno \[image image/png\]$`, last.Reply())
	assert.Contains(t, chat.Say("HISTORY"), "three | dos | uno")
}

func TestQueueInterruptRunsAPromptFirst(t *testing.T) {
	chat := rig.Demo(t).Up().Named("a")
	running, second, urgent := chat.Send("HANG"), chat.Send("SAY second"), chat.Send("SAY urgent")
	assert.Equal(t, new("interrupt"), urgent.Edit(messages.OpInterrupt).Sent)
	assert.Equal(t, "cancelled", running.Result().StopReason)
	assert.Less(t, urgent.Result().Outcome.TurnSeq, second.Result().Outcome.TurnSeq)
	assert.Equal(t, "urgentsecond", chat.Log().Text())
}

func TestQueueSendNowSteersAQueuedPromptAndThenHurriesIt(t *testing.T) {
	chat := rig.Demo(t).Up().Named("a")
	running, queued := chat.Send("SLEEP 600"), chat.Send("more")
	chat.Await(record.KindToolCall)
	assert.Equal(t, new("steer"), queued.Edit(messages.OpSendNow).Sent)
	assert.Empty(t, chat.Info().Queue)
	assert.Len(t, chat.Info().Steers, 1)
	assert.Equal(t, new("now"), queued.Edit(messages.OpSendNow).Sent)
	assert.Equal(t, "steered", queued.Result().StopReason)
	assert.Contains(t, running.Reply(), "Steer: more")
	assert.Nil(t, queued.Edit(messages.OpSendNow).Sent)
}

func TestQueueEditsWithNoTurnReleaseOneHeldPrompt(t *testing.T) {
	chat := rig.Demo(t).Up().Named("a")
	chat.Send("HANG")
	chat.Send("SAY stays")
	sent, interrupting := chat.Send("SAY sent"), chat.Send("SAY interrupting")
	chat.KillAgent()
	chat.Await(record.KindQueuePaused)
	assert.Equal(t, new("next"), sent.Edit(messages.OpSendNow).Sent)
	assert.Equal(t, "sent", sent.Reply())
	assert.Equal(t, new("next"), interrupting.Edit(messages.OpInterrupt).Sent)
	assert.Equal(t, "interrupting", interrupting.Reply())
	assert.Equal(t, []string{"SAY stays"}, queuedWords(chat))
}

func TestSteerWithNoTurnIsAPromptOrRefused(t *testing.T) {
	c := rig.Demo(t).Up()
	chat := c.Named("a")
	steer := chat.Prompt("p", "SAY plain")
	steer.Options.Steer, steer.Options.SteerOnly = true, true
	assert.Equal(t, "steer.unavailable", c.Refused(steer).Reason())
	steer.Options.SteerOnly = false
	assert.Equal(t, "plain", chat.Submit(steer).Reply())
}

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

func TestQueueSendNowSteersAQueuedPromptAndHurriesIt(t *testing.T) {
	chat := rig.Demo(t).Up().Named("a")
	running, queued := chat.Send("SLEEP 600"), chat.Send("more")
	chat.Await(record.KindToolCall)
	assert.Equal(t, new("now"), queued.Edit(messages.OpSendNow).Sent)
	assert.Empty(t, chat.Info().Queue)
	assert.Equal(t, "steered", queued.Result().StopReason)
	assert.Contains(t, running.Reply(), "Steer: more")
	assert.Nil(t, queued.Edit(messages.OpSendNow).Sent)
}

func TestWhatWaitsIsNamedRestoredAndTakenBackInOrder(t *testing.T) {
	r, chat, _ := midStep(t)
	notes := r.Write(r.Path("notes.txt"), "notes")
	r.OK("send", "a", "--no-wait", "--no-steer", "--prompt-id", "file", "--attach", notes)
	chat.Send("SAY later")
	r.OK("queue", "a", "rm", "1")
	assert.Contains(t, r.OK("queue", "a", "restore"), "queued again as ")
	assert.Regexp(t, "^1\t.*\t\\[notes.txt]\n2\t.*\tSAY later\n$", r.OK("queue", "a"))
	assertFailed(t, r.Run("--json", "queue", "a", "restore", "file"), 1, "not_removed")

	w, steer := r.Wire(), chat.Steer("regretted")
	withdraw := func() rig.Value {
		return w.Call("_acpmux/steer_withdraw", `{"sessionId":"a","promptId":%q}`, steer.PromptID)
	}
	shaped(t, withdraw(), `{"op":"withdraw","ok":true,"stopReason":"withdrawn","prompt":[{"text":"regretted"}]}`)
	shaped(t, withdraw(), `{"ok":false}`)
	shaped(t, w.Refused("_acpmux/steer_withdraw", `{"sessionId":"a"}`), `{"code":-32602}`)

	attach := onTerminal(t, r, "attach", "a")
	attach.sees("1. queued: [notes.txt]", "/remove 1\r")
	attach.sees("1. queued: SAY later", "/restore\r")
	attach.sees("2. queued: SAY later", "first\rsecond\r")
	attach.sees("> second\n  ◷ not read yet", ctrlX)
	attach.sees("taken back", ctrlX)
	attach.sees("\n> first\n  second\n", ctrlC+ctrlC)
	attach.end(0)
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

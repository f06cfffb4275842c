package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// step is a command that runs until the test ends it.
type step struct {
	t    *testing.T
	pipe string
}

func newStep(t *testing.T, r *rig.Rig) step {
	t.Helper()
	require.NoError(t, syscall.Mkfifo(r.Path("step"), 0o600))
	return step{t, r.Path("step")}
}

// begin returns once the command runs. Closing the file ends it.
func (s step) begin(chat *rig.Chat) (*rig.Sent, *os.File) {
	s.t.Helper()
	turn := chat.Send("BASH cat step")
	var end *os.File
	require.Eventually(s.t, func() bool {
		var err error
		end, err = os.OpenFile(s.pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0) // fails while nobody reads
		return err == nil
	}, rig.Patience, 5*time.Millisecond)
	return turn, end
}

func picture(t *testing.T, side int) messages.Block {
	t.Helper()
	var data bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&data, image.NewGray(image.Rect(0, 0, side, side))))
	return messages.Block{Type: "image", MimeType: "image/png", Data: base64.StdEncoding.EncodeToString(data.Bytes())}
}

// fates lists the records that ended each steer, by prompt id.
func fates(t *testing.T, chat *rig.Chat) map[string][]string {
	t.Helper()
	byPrompt := map[string][]string{}
	for _, rec := range chat.Log(record.KindSteerRead, record.KindSteerWithdrawn) {
		id := rig.Decode[record.SteerEnd](t, rec.Msg).PromptID
		byPrompt[id] = append(byPrompt[id], rec.Kind)
	}
	return byPrompt
}

func TestClaudeWithdrawnSteerNeverReachesTheModel(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	turn, end := newStep(t, r).begin(chat)
	regretted, kept := chat.Steer("regretted words"), chat.Steer("kept words")
	assert.Equal(t, "steered", kept.State)
	assert.Equal(t, []messages.UnreadSteer{
		{PromptID: regretted.PromptID, TurnID: turn.TurnID, Prompt: "regretted words"},
		{PromptID: kept.PromptID, TurnID: turn.TurnID, Prompt: "kept words"},
	}, chat.Info().Steers)

	assert.Equal(t, messages.QueueEdited{
		SessionID: chat.ID, PromptID: regretted.PromptID, Op: messages.OpWithdraw, OK: true,
		StopReason: "withdrawn", Prompt: messages.Text("regretted words"),
	}, regretted.Edit(messages.OpWithdraw))
	assert.Equal(t, "withdrawn", regretted.Result().StopReason)
	assert.False(t, regretted.Edit(messages.OpWithdraw).OK, "a second time")
	again := chat.Steer("regretted words, again")
	shaped(t, r.Wire().Call("_acpmux/steer_withdraw", `{"sessionId":%q,"promptId":%q}`, chat.ID, again.PromptID), `{"ok":true}`)

	require.NoError(t, end.Close())
	read := kept.Result()
	assert.Equal(t, "steered", read.StopReason)
	assert.Equal(t, turn.TurnID, read.Outcome.TurnID)
	assert.False(t, kept.Edit(messages.OpWithdraw).OK, "once it is read")
	assert.Contains(t, turn.Reply(), "Steer: kept words")

	chat.Say("next")
	assert.False(t, r.Model.Saw("regretted words"))
	assert.Empty(t, chat.Info().Steers)
	assert.Equal(t, map[string][]string{
		regretted.PromptID: {record.KindSteerWithdrawn}, again.PromptID: {record.KindSteerWithdrawn}, kept.PromptID: {record.KindSteerRead},
	}, fates(t, chat))
}

// raceWithdraws sends a steer into each turn that begin starts, and withdraws it as the step ends.
// The withdraw comes later after a win and earlier after a loss, so it stays on the edge on any machine.
func raceWithdraws(t *testing.T, r *rig.Rig, chat *rig.Chat, races int, begin func(race int) (turn *rig.Sent, end func())) {
	t.Helper()
	words := func(race int) string { return fmt.Sprintf("steer number %03d", race) }
	want := map[string][]string{}
	var won []bool
	lag, stride := time.Duration(0), 2*time.Millisecond
	for race := range races {
		turn, end := begin(race)
		steer := chat.Steer(words(race))
		time.AfterFunc(-lag, end)
		<-time.After(lag)
		edit := steer.Edit(messages.OpWithdraw)
		require.False(t, edit.Pending)
		require.Equal(t, "end_turn", turn.Result().StopReason)

		if race > 0 && won[race-1] == edit.OK {
			stride = min(2*stride, 100*time.Millisecond)
		} else {
			stride = max(stride/4, time.Millisecond)
		}
		fate, kind, shift := "steered", record.KindSteerRead, -stride
		if edit.OK {
			fate, kind, shift = "withdrawn", record.KindSteerWithdrawn, stride
		}
		require.Equal(t, fate, steer.Result().StopReason, "race %d", race)
		chat.Until(messages.UntilReady)
		want[steer.PromptID], won, lag = []string{kind}, append(won, edit.OK), lag+shift
	}

	chat.Say("last") // anything that the agent still held would come with this
	for race, withdrawn := range won {
		assert.Equal(t, !withdrawn, r.Model.Saw(words(race)), "whether the model saw the steer of race %d", race)
	}
	assert.Equal(t, want, fates(t, chat))
	assert.Empty(t, chat.Info().Steers)
	assert.Empty(t, among(endings(t, chat), messages.TurnFailed, messages.TurnCancelled))
	wins := len(slices.DeleteFunc(won, func(ok bool) bool { return !ok }))
	t.Logf("%d of %d steers were withdrawn; the edge was near %s", wins, races, lag)
	assert.True(t, wins > 0 && wins < races, "both outcomes occur")
}

func TestClaudeWithdrawRacingAStepsEndTellsTheTruth(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	command := newStep(t, r)
	raceWithdraws(t, r, chat, 100, func(int) (*rig.Sent, func()) {
		turn, end := command.begin(chat)
		return turn, func() { _ = end.Close() }
	})
}

func TestClaudeWithdrawRacingATurnsEndTellsTheTruth(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Named("racing")
	raceWithdraws(t, r, chat, 30, func(race int) (*rig.Sent, func()) {
		gate, start := fmt.Sprint("g", race), chat.Info().LastSeq
		turn := chat.Send("GATE " + gate)
		rig.Await(c, func(rec *messages.Record) bool { return rec.Seq > start && rec.Kind == record.KindMessageChunk })
		return turn, func() { r.Model.Open(gate) }
	})
}

func TestClaudeSteerThatMissesItsTurnOpensTheNext(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Named("late")
	turn := chat.Send("GATE g")
	chat.Await(record.KindMessageChunk, "Waiting.")
	steer, queued := chat.Steer("too late"), chat.Send("unrelated")
	r.Model.Open("g")

	assert.Equal(t, "Waiting. Passed.", turn.Reply())
	read := steer.Result()
	assert.Equal(t, "steered", read.StopReason)
	assert.Equal(t, "Echo: unrelated", queued.Reply())
	var turns []string
	for _, result := range rig.Payloads[record.TurnResult](t, chat.Log(record.KindTurnResult)) {
		turns = append(turns, result.TurnID)
	}
	assert.Equal(t, []string{turn.TurnID, read.Outcome.TurnID, queued.TurnID}, turns)
	assert.Len(t, r.Model.Runs("too late"), 1)
}

func TestClaudeSendNowGetsASteerReadDuringALongCommand(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Named("hurried")
	turn := chat.Send("SLEEP 60")
	r.AwaitProcess("sleep 60")
	steer, asked := chat.Steer("urgent words"), time.Now()
	assert.Equal(t, new("now"), steer.Edit(messages.OpSendNow).Sent)
	assert.Equal(t, "steered", steer.Result().StopReason)
	t.Logf("read after %s", time.Since(asked))
	assert.NotEmpty(t, r.Processes("sleep 60"), "the command still runs")
	assert.Equal(t, "end_turn", turn.Result().StopReason)
	chat.Until(messages.UntilReady)
	assert.True(t, r.Model.Saw("urgent words"))
	assert.Empty(t, among(endings(t, chat), messages.TurnFailed, messages.TurnCancelled))
}

func TestClaudeSendNowDuringTextFailsNoPrompt(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Named("hurried")
	turn := chat.Send("GATE never")
	chat.Await(record.KindMessageChunk, "Waiting.")
	steer := chat.Steer("urgent words")
	assert.Equal(t, new("now"), steer.Edit(messages.OpSendNow).Sent)
	assert.Equal(t, "end_turn", turn.Result().StopReason)
	assert.NotEqual(t, turn.TurnID, steer.Result().Outcome.TurnID)
	chat.Await(record.KindMessageChunk, "Echo: urgent words")
	chat.Until(messages.UntilReady)
	assert.Equal(t, []string{"completed", "completed"}, endings(t, chat))
}

func TestWithdrawGivesAnyClientTheBlocksWhole(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	chat.Send("HANG")
	blocks := []messages.Block{
		picture(t, 4), picture(t, 600),
		{Type: "resource", Resource: &messages.Resource{URI: "file:///notes.txt", MimeType: "text/plain", Text: "notes"}},
	}
	steer := chat.Steer("look", blocks...)
	edit := rig.Ask[messages.QueueEdited](r.Dial(), messages.EditQueue{SessionID: "a", Op: messages.OpWithdraw, PromptID: steer.PromptID})
	assert.True(t, assert.ObjectsAreEqual(append(messages.Text("look"), blocks...), edit.Prompt), "%.200v", edit.Prompt)
	assert.Equal(t, "withdrawn", steer.Result().StopReason)
	assert.Equal(t, "withdrawn", chat.Submit(chat.Prompt(steer.PromptID, "look")).Result().Outcome.Status)
}

func TestClaudeUnreadSteerIsHeldWhenItsTurnIsLost(t *testing.T) {
	for name, lose := range map[string]func(*rig.Rig, *rig.Client, *rig.Chat){
		"cancel": func(_ *rig.Rig, c *rig.Client, chat *rig.Chat) {
			c.Do(messages.Cancel{SessionID: chat.ID})
			chat.Await(record.KindTurnResult)
		},
		"agent killed": func(_ *rig.Rig, _ *rig.Client, chat *rig.Chat) {
			chat.KillAgent()
			chat.Await(record.KindTurnResult)
		},
		"daemon killed": func(r *rig.Rig, _ *rig.Client, _ *rig.Chat) {
			r.Crash()
			r.AssertGone("")
			r.StartDaemon()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.Claude(t)
			c := r.Up()
			chat := c.Named("a")
			chat.Send("SLEEP 25")
			r.AwaitProcess("sleep 25")
			id := chat.Steer("unread words", picture(t, 16)).PromptID
			lose(r, c, chat)

			c = r.Dial()
			chat = c.Follow("a")
			chat.Say("passes")
			info := chat.Info()
			assert.Empty(t, info.Steers)
			require.Len(t, info.Queue, 1)
			assert.Equal(t, id, info.Queue[0].PromptID)
			assert.True(t, info.Queue[0].Held)
			assert.False(t, r.Model.Saw("unread words"))

			held := chat.Submit(chat.Prompt(id, "unread words"))
			assert.True(t, held.Edit(messages.OpResume).OK)
			assert.Equal(t, "Echo: unread words [image image/png]", held.Reply())
			assert.Len(t, r.Model.Runs("unread words"), 1)
			assert.Empty(t, fates(t, chat))
		})
	}
}

package talk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Command is a slash command of our own.
type Command struct {
	Name, Argument, Help string
	run                  func(t *Talk, arg string)
}

// Commands lists them all.
func Commands() []Command {
	return []Command{
		{"/withdraw", "", "take the last unread steer back into the composer (Ctrl-X)", func(t *Talk, _ string) { t.Withdraw() }},
		{"/now", "[N]", "have that steer, or queued prompt N, read now (Ctrl-S)", (*Talk).sendNow},
		{"/cancel", "", "cancel the turn", func(t *Talk, _ string) { t.Cancel() }},
		{"/queue", "TEXT", "send after this turn, not into it", func(t *Talk, text string) { t.send(text, false, "") }},
		{"/remove", "N", "remove queued prompt N", (*Talk).remove},
		{"/restore", "", "bring back the prompt that was removed last", func(t *Talk, _ string) { t.edit(messages.OpRestore, "", "no removed prompt is kept") }},
		{"/resume", "", "go on with a turn that was cut off, and run the held prompts", func(t *Talk, _ string) { t.Resume() }},
		{"/allow", "", "allow what is asked (y)", func(t *Talk, _ string) { t.allow(false) }},
		{"/always", "", "allow it from now on (a)", func(t *Talk, _ string) { t.allow(true) }},
		{"/deny", "", "deny it (n)", (*Talk).deny},
		{"/answer", "TEXT", "answer a question", (*Talk).answer},
		{"/attach", "FILE", "add an image or a file to the next prompt", (*Talk).attach},
		{"/model", "MODEL", "change the model", func(t *Talk, id string) { t.do(messages.SetModel{SessionID: t.id, ModelID: id}) }},
		{"/mode", "MODE", "change the mode", func(t *Talk, id string) { t.do(messages.SetMode{SessionID: t.id, ModeID: id}) }},
		{"/policy", "POLICY", "change what is allowed without asking", func(t *Talk, policy string) {
			t.do(messages.SetPolicy{SessionID: t.id, Policy: messages.Policy(policy)})
		}},
		{"/watch", "", "go on with a paused watch", func(t *Talk, _ string) { t.do(messages.ResumeWatch{SessionID: t.id}) }},
		{"/take-over", "[fork|open]", "make a watched chat take prompts", func(t *Talk, ifLive string) {
			t.do(messages.TakeOver{SessionID: t.id, IfLive: ifLive})
		}},
		{"/help", "", "list the commands", (*Talk).help},
		{"/quit", "", "leave the chat running (Ctrl-C)", func(t *Talk, _ string) { t.program.Leave(nil) }},
	}
}

// Usage is the name and what follows it.
func (cmd Command) Usage() string { return strings.TrimSpace(cmd.Name + " " + cmd.Argument) }

func (cmd Command) needsArgument() bool { return cmd.Argument != "" && cmd.Argument[0] != '[' }

func (t *Talk) help(string) {
	lines := []string{""}
	for _, cmd := range Commands() {
		lines = append(lines, fmt.Sprintf("%-15s %s", cmd.Usage(), cmd.Help))
	}
	t.rows.Say(append(lines,
		"Ctrl-J or Alt-Enter adds a line. Ctrl-G opens $EDITOR. Ctrl-Y brings back a cleared draft.",
		"Tab completes a /command or an @file. The agent's own commands go to it, and so does anything after //.")...)
}

// do makes a request whose effect shows in the chat.
func (t *Talk) do(req messages.Request) {
	request(t, req, func(_ *jsonx.Raw, err error) {
		if err != nil {
			t.notice = err.Error()
		}
		t.refresh()
	})
}

// Cancel cancels the turn.
func (t *Talk) Cancel() { t.do(messages.Cancel{SessionID: t.id}) }

// Resume goes on with a turn that is cut off or paused, or else runs the held prompts.
func (t *Talk) Resume() {
	if d := &t.detail; d.CutOff != "" || d.WaitsFor != "" {
		t.do(messages.ResumeChat{SessionID: t.id, Now: d.WaitsFor != ""})
	} else {
		t.edit(messages.OpResume, "", "nothing is held")
	}
}

func (t *Talk) edit(op, promptID, tooLate string) {
	var seq int64 // a steer's row goes before the answer comes
	if i := slices.IndexFunc(t.steers, func(row messages.Row) bool { return row.Prompt.PromptID == promptID }); i >= 0 {
		seq = t.steers[i].Seq
	}
	request(t, messages.EditQueue{SessionID: t.id, Op: op, PromptID: promptID}, func(edited *messages.QueueEdited, err error) {
		switch {
		case err != nil:
			t.notice = err.Error()
		case edited.Pending:
			t.notice = "the agent has not answered yet; if the steer goes, Up brings back what you typed"
		case edited.Reason != "":
			t.notice = "it has to wait: " + edited.Reason
		case !edited.OK:
			t.notice = tooLate
		case op == messages.OpWithdraw:
			t.giveBack(edited.Prompt, seq)
			t.notice = "taken back: the agent never saw it"
		}
	})
}

func (t *Talk) editSteer(op, tooLate string) {
	if len(t.steers) == 0 {
		t.notice = "there is no unread steer"
		return
	}
	t.edit(op, t.steers[len(t.steers)-1].Prompt.PromptID, tooLate)
}

// Withdraw takes the last unread steer back into the draft.
func (t *Talk) Withdraw() {
	t.editSteer(messages.OpWithdraw, "not taken back: the agent has read the steer, or will")
}

// SendNow has the last unread steer read at once.
func (t *Talk) SendNow() { t.editSteer(messages.OpSendNow, "the steer could not be hurried") }

func (t *Talk) sendNow(place string) {
	if place == "" {
		t.SendNow()
	} else if id, ok := t.queued(place); ok {
		t.edit(messages.OpSendNow, id, "that prompt has left the queue")
	}
}

func (t *Talk) remove(place string) {
	if id, ok := t.queued(place); ok {
		request(t, messages.RemoveQueued{SessionID: t.id, PromptID: id}, func(removed *messages.QueueRemoved, err error) {
			switch {
			case err != nil:
				t.notice = err.Error()
			case removed.Removed:
				t.notice = "removed; /restore brings it back"
			default:
				t.notice = "that prompt has left the queue"
			}
		})
	}
}

func (t *Talk) queued(place string) (promptID string, ok bool) {
	n, err := strconv.Atoi(place)
	if err != nil || n < 1 || n > len(t.detail.Queue) {
		t.notice = "the queue has no place " + place
		return "", false
	}
	return t.detail.Queue[n-1].PromptID, true
}

func (t *Talk) attach(path string) {
	if block, err := t.program.Attachment(t.program.Context(), t.id, path); err != nil {
		t.notice = "cannot attach it: " + err.Error()
	} else {
		t.attachments = append(t.attachments, block)
	}
}

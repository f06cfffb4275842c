package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// maxNotice bounds what Claude Code tells the person in one notice, in bytes.
const maxNotice = 8 << 10

func (t *translator) notify(text string, out *agent.Output) { t.notice(agent.Notice{Text: text}, out) }

func (t *translator) warn(text string, out *agent.Output) {
	t.notice(agent.Notice{Text: text, Warning: true}, out)
}

// notice leaves out one that repeats the turn's latest.
func (t *translator) notice(n agent.Notice, out *agent.Output) {
	if n.Text = strings.TrimSpace(n.Text); len(n.Text) > maxNotice {
		n.Text = jsonx.Head(n.Text, maxNotice) + "…"
	}
	if n.Text != "" && n != t.turn.notice {
		t.turn.notice = n
		out.Emit(n)
	}
}

func because(what, why string) string {
	if why = strings.TrimSpace(why); why == "" {
		return what
	}
	return what + ": " + why
}

type informational struct {
	Content string `json:"content"`
	Level   string `json:"level"`
	Halts   bool   `json:"prevent_continuation"`
	Outcome struct {
		Reason string `json:"reason"`
	} `json:"prompt_submit_outcome"`
}

func (t *translator) onInformational(f *informational, out *agent.Output) {
	if f.Halts && !t.turn.worked && (t.prompt != nil || t.busy()) {
		t.blockPrompt(f, out)
		return
	}
	// The word that a reply was refused comes as a quiet one.
	t.notice(agent.Notice{Text: f.Content, Warning: f.Level == "warning" || f.Halts || t.turn.refused}, out)
	t.turn.refused = false
}

type notification struct {
	Text     string `json:"text"`
	Priority string `json:"priority"`
}

func (t *translator) onNotification(f *notification, out *agent.Output) {
	t.notice(agent.Notice{Text: f.Text, Warning: f.Priority == "high" || f.Priority == "immediate"}, out)
}

func (t *translator) onCommandOutput(f *informational, out *agent.Output) {
	t.whole(record.KindMessageChunk, cmp.Or(commandOutput(f.Content), f.Content), "", out)
}

type fallback struct {
	Content   string   `json:"content"`
	Scope     string   `json:"scope"`
	From      string   `json:"original_model"`
	To        string   `json:"fallback_model"`
	Retracted []string `json:"retracted_message_uuids"`
}

func (t *translator) onFallback(f *fallback, out *agent.Output) {
	t.retractFrames(f.Retracted, out)
	t.warn(cmp.Or(f.Content, f.From+" declined to answer, so "+f.To+" was asked"), out)
	t.turn.refused = false
	if f.Scope != "local" && f.To != "" {
		t.modelIs(f.To, f.To, out)
	}
}

type recall struct {
	Memories []struct {
		Path string `json:"path"`
	} `json:"memories"`
}

func (t *translator) onRecall(f *recall, out *agent.Output) {
	var paths []string
	for _, memory := range f.Memories {
		paths = append(paths, memory.Path)
	}
	t.notify(because("Recalled from memory", strings.Join(paths, ", ")), out)
}

type writesLost struct {
	Code string   `json:"error_code"`
	Lost []string `json:"lost"`
}

func (t *translator) onWritesLost(f *writesLost, out *agent.Output) {
	lost := "changes to its own configuration"
	if slices.Contains(f.Lost, "transcript") {
		lost = "all of the conversation, and may not remember its last part"
	}
	t.warn("For want of disk space ("+f.Code+"), Claude Code did not save "+lost, out)
}

type authStatus struct {
	Output []string `json:"output"`
	Error  string   `json:"error"`
}

func (t *translator) onAuthStatus(f *authStatus, out *agent.Output) {
	if f.Error != "" {
		t.warn(because("Claude Code could not sign in", f.Error), out)
	} else {
		t.notify(strings.Join(f.Output, "\n"), out)
	}
}

type goal struct {
	Value struct {
		Condition string `json:"condition"`
		Reason    string `json:"last_reason"`
	} `json:"value"`
}

// onGoal explains why a turn goes on. A goal that is set has the reply of its command, and one that is met ends the turn.
func (t *translator) onGoal(f *goal, out *agent.Output) {
	if f.Value.Reason != "" {
		t.notify(because("The goal “"+f.Value.Condition+"” is not met yet", f.Value.Reason), out)
	}
}

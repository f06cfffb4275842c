package talk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// spinGap paces the sign of life.
const spinGap = 100 * time.Millisecond

// Pace is how soon the lines change with nothing but the clock, or 0.
func (t *Talk) Pace() time.Duration {
	switch d := &t.detail; {
	case len(d.Pending) > 0 && t.step != "" && t.shownAsk == "":
		return spinGap
	case len(d.Pending) > 0, !t.online:
		return 0
	case d.WaitsFor != "", d.Limit != nil:
		return time.Second
	case d.Turn != nil:
		return spinGap
	}
	return 0
}

// Waiting lists the prompts that have no row yet.
func (t *Talk) Waiting() (lines []term.Spans) {
	for i, queued := range t.detail.Queue {
		lines = append(lines, term.Spans{term.Dim.Of(fmt.Sprintf("  %d. %s: %s", i+1, draw.QueueState(&queued), draw.Waiting(queued.Prompt, queued.Attachments)))})
	}
	for _, prompt := range t.outbox {
		lines = append(lines, term.Spans{term.Dim.Of("  sending: " + textOf(prompt.Blocks))})
	}
	return lines
}

// Rule is the line above the draft, with the chat's name, status and settings.
func (t *Talk) Rule(width int) term.Spans {
	line := term.Spans{term.Dim.Of("── "), term.Bold.Of(t.detail.Name), term.Dim.Of(" "), t.Status(), term.Dim.Of(Cost(&t.detail.Summary) + " ")}
	settings := t.Settings()
	right := term.Dim.Of(" " + settings + " ──")
	if gap := width - line.Width() - (term.Spans{right}).Width(); gap > 0 && settings != "" {
		return append(line, term.Dim.Of(strings.Repeat("─", gap)), right)
	}
	return append(line, term.Dim.Of(strings.Repeat("─", max(width-line.Width(), 0))))
}

// Settings are the chat's model, mode and policy.
func (t *Talk) Settings() string {
	return dotted(t.detail.Model, t.detail.CurrentModeID, string(t.detail.Policy))
}

// Cost follows the status, unless nothing is known to be spent.
func Cost(chat *messages.Summary) string {
	if chat.CostUSD == nil || *chat.CostUSD == 0 {
		return ""
	}
	return " · est. " + draw.Cost(chat.CostUSD, chat.CostPartial)
}

// Status says in a few words how the chat stands.
func (t *Talk) Status() term.Span {
	switch d := t.detail; {
	case !t.online && fleet.HostOf(t.id) != "":
		return term.Yellow.Of("waiting for the host " + fleet.HostOf(t.id))
	case !t.online:
		return term.Yellow.Of("waiting for the daemon")
	case d.Fault != "":
		return term.Red.Of(d.Fault)
	case d.WatchPaused():
		return term.Yellow.Of("watch paused")
	case d.Watching != "":
		return term.Dim.Of("watched")
	case len(d.Pending) > 0:
		return term.Yellow.Of("waiting for you")
	case d.WaitsFor != "", d.CutOff != "":
		return term.Yellow.Of(draw.Halt(&d.Summary, time.Now()))
	case d.Turn != nil:
		frames, age := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), max(time.Since(time.UnixMilli(d.Turn.StartedAt)), 0)
		return term.Cyan.Of(fmt.Sprintf("%c %s %s", frames[int(age/spinGap)%len(frames)], cmp.Or(d.Activity, "working"), age.Truncate(time.Second)))
	case d.Workflows == 1:
		return term.Cyan.Of("1 workflow runs")
	case d.Workflows > 1:
		return term.Cyan.Of(fmt.Sprintf("%d workflows run", d.Workflows))
	}
	return term.Dim.Of(string(t.detail.Status))
}

// Draft draws at most height lines of the composer, around the cursor, and then the attachments.
func (t *Talk) Draft(width, height int) (lines []term.Spans, cursor tea.Position) {
	lines, cursor = t.composer.View(width, height)
	for _, block := range t.attachments {
		name := block.Name
		if block.Resource != nil {
			name = block.Resource.URI
		}
		lines = append(lines, term.Spans{term.Dim.Of("  [" + cmp.Or(name, block.Type) + "]")})
	}
	return lines, cursor
}

// Footer says what just went wrong, and what can be typed now.
func (t *Talk) Footer(width int) (lines []term.Spans) {
	if notice := t.Notice(); notice != "" {
		lines = term.Wrap(width, term.Yellow.Of(notice))
	}
	return append(lines, term.Wrap(width, t.Hint())...)
}

// Hint says what can be typed now.
func (t *Talk) Hint() term.Span {
	cancels, leaves := does(t.Keys.Cancel, "cancels"), does(t.Keys.Leave, "leaves")
	switch d := &t.detail; {
	case !t.online:
		return hint("what you send goes out once it is back", leaves)
	case d.WatchPaused():
		return hint("/watch goes on", "/take-over", leaves)
	case d.Watching != "":
		return hint("read-only until /take-over", leaves)
	case len(d.Pending) > 0:
		return term.Yellow.Of(t.Question())
	case len(d.Steers) > 0 && d.Steers[len(d.Steers)-1].Hurried:
		return hint("the steer is being sent now", cancels)
	case len(d.Steers) > 0 && d.Withdraws:
		return hint("Ctrl-X takes the steer back", "Ctrl-S sends it now", cancels)
	case len(d.Steers) > 0:
		return hint("Ctrl-S sends the steer now", cancels)
	case d.CutOff == messages.CutOffByLimit:
		return hint("/resume goes on with it, once the limit allows", "/help")
	case d.CutOff != "":
		return hint("/resume goes on with it", "/help")
	case d.WaitsFor != "":
		return hint("Enter queues", "/resume tries now", cancels, "/help")
	case d.QueuePaused:
		return hint("/resume runs the held prompts", "/help")
	case d.Turn != nil && d.Steering:
		return hint("Enter steers", cancels, "/help")
	case d.Turn != nil:
		return hint("Enter queues", cancels, "/help")
	}
	return hint("Enter sends", leaves, "/help")
}

func does(key, what string) string {
	if key == "" {
		return ""
	}
	return key + " " + what
}

func hint(parts ...string) term.Span { return term.Dim.Of(dotted(parts...)) }

func dotted(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

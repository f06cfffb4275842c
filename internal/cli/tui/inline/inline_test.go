package inline

import (
	"io"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAWaitingRequestOlderThanThePageIsPrinted(t *testing.T) {
	page := &messages.Transcript{Rows: []messages.Row{{Permission: &messages.PermissionRow{PermissionID: "new"}}}}
	for _, id := range []string{"old", "new"} {
		request := messages.PermissionRequest{ToolCall: messages.ToolCall{Title: id}}
		page.Session.Pending = append(page.Session.Pending, messages.PendingPermission{PermissionID: id, Request: request})
	}
	var rows ledger
	rows.recallAsks(page)
	assert.Equal(t, []string{"? Permission needed: old"}, rows.notes)
}

func linesOf(texts ...string) (lines []term.Spans) {
	for _, text := range texts {
		lines = append(lines, term.Spans{term.Plain.Of(text)})
	}
	return lines
}

func TestAPrintFitsAboveTheFrameAndCutsNoLine(t *testing.T) {
	out := term.NewConsole(io.Discard, io.Discard, func(string) string { return "" }).Out
	s := scrollback{program: &tui.Program{Setup: tui.Setup{Out: out}}, columns: 4, height: 5, live: linesOf("a", "b")}
	long := strings.Repeat("x", 30)
	s.waiting = linesOf("1", "2", "3", "4", "日本語", "5", long, "\x1b[2J")
	var prints []string
	for len(s.waiting) > 0 {
		prints = append(prints, ansi.Strip(s.take()))
	}
	assert.Equal(t, []string{"1\n2\n3", "4\n日本語", "5", long, "␛[2J"}, prints)
}

func TestANarrowerTerminalHasMovedTheFramesTop(t *testing.T) {
	full := strings.Repeat("─", 19)
	s := scrollback{columns: 20, live: linesOf("", full, full, full), cursor: tea.Position{X: 12, Y: 2}}
	assert.Equal(t, 0, s.risen(20, 24))
	assert.Equal(t, 0, s.risen(19, 24))
	assert.Equal(t, 2, s.risen(10, 24), "once for the line above the cursor, once for its own")
	assert.Equal(t, 1, s.risen(10, 7), "never into the screen's first row")
}

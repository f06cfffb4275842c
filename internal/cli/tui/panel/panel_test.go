package panel

import (
	"context"
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// lonelyHost never reaches a daemon, so a test gives its panels their answers. It notes their outcomes.
func lonelyHost(t *testing.T) (Host, *[]Outcome) {
	t.Helper()
	master, screen, err := pty.Open()
	require.NoError(t, err)
	program := tui.New(t.Context(), tui.Setup{
		Out: term.NewConsole(screen, screen, func(string) string { return "" }).Out,
		Dial: func(ctx context.Context, _ string, _ func(messages.Event)) (*client.Client, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		},
	})
	t.Cleanup(func() {
		program.Link.Close()
		_, _ = master.Close(), screen.Close()
	})
	var outcomes []Outcome
	return Host{Program: program, Close: func(outcome Outcome) { outcomes = append(outcomes, outcome) }}, &outcomes
}

func shown(p Panel) string {
	lines, _ := p.View(76, 20)
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Fit(76).String() + "\n")
	}
	return text.String()
}

func press(p Panel, codes ...rune) {
	for _, code := range codes {
		p.Update(tea.KeyPressMsg{Code: code})
	}
}

func hits(seqs ...int64) (found []messages.Hit) {
	for _, seq := range seqs {
		match := messages.Match{Seq: seq, Kind: "reply", Before: strings.Repeat("語", 60), Text: "needle", After: fmt.Sprint(" of ", seq)}
		found = append(found, messages.Hit{SessionID: "id", Name: strings.Repeat("n", 64), Match: match})
	}
	return found
}

func TestSearchShowsItsProgressAndKeepsTheChosenHitAsMoreAreFound(t *testing.T) {
	host, outcomes := lonelyHost(t)
	s := Search(host, "needle").(*search)
	s.take("needle", &messages.Searched{Matches: hits(3, 1), Total: 2, Progress: &messages.Progress{Done: 1, Total: 4}})
	assert.Contains(t, shown(s), "reading the logs, 25%; 2 hits so far")
	press(s, tea.KeyDown)

	s.take("needle", &messages.Searched{Matches: hits(4, 3, 2, 1), Total: 900, Unreachable: []string{"far"}, Damaged: []messages.DamagedChat{{Name: "torn", Error: "why"}}})
	assert.Regexp(t, "(?s)the newest 4 of 900 hits.*\n▌[^\n]*needle of 1\n.*missing: far; torn may have more: why", shown(s))
	press(s, tea.KeyEnter, tea.KeyEnter)
	assert.Equal(t, []Outcome{{SessionID: "id", Seq: 1, Text: "needle"}}, *outcomes)
}

func TestEnterNeverOpensAHitOfAnEarlierText(t *testing.T) {
	host, outcomes := lonelyHost(t)
	s := Search(host, "old").(*search)
	s.take("old", &messages.Searched{Matches: hits(1), Total: 1})
	s.Update(tea.PasteMsg{Content: "new"})
	press(s, tea.KeyEnter)
	s.take("new", &messages.Searched{Matches: hits(2), Total: 1, Progress: &messages.Progress{}})
	require.Empty(t, *outcomes, "a newer hit may yet be found")
	s.take("new", &messages.Searched{Matches: hits(3, 2), Total: 2})
	assert.Equal(t, []Outcome{{SessionID: "id", Seq: 3, Text: "new"}}, *outcomes)
}

func TestEveryPanelSaysThatTheDaemonIsAwayAndTakesAnyKeyAtAnySize(t *testing.T) {
	files := make([]messages.ChangedFile, 500)
	for i := range files {
		files[i] = messages.ChangedFile{Path: fmt.Sprint(strings.Repeat("語/", 40), i), Status: messages.FileAdded}
	}
	host, outcomes := lonelyHost(t)
	w, u, s := Workflows(host).(*workflows), Usage(host).(*usage), Search(host, "needle").(*search)
	c := Changes(host, messages.Summary{}).(*changes)
	panels := []Panel{w, u, s, c, NewChat(host)}
	try := func() {
		for _, p := range panels {
			assert.Contains(t, shown(p), daemonAway, p.Title())
			for _, code := range []rune{tea.KeyEnd, tea.KeyPgDown, tea.KeyTab, tea.KeyRight, tea.KeyUp, 'x', 'y', tea.KeyPgUp, tea.KeyHome, tea.KeyTab} {
				press(p, code)
				for _, size := range [][2]int{{-3, -1}, {1, 1}, {20, 4}, {200, 60}} {
					lines, _ := p.View(size[0], size[1])
					assert.LessOrEqual(t, len(lines), max(size[1], 3), p.Title())
				}
			}
		}
	}
	try()
	w.list = &messages.WorkflowList{Workflows: []messages.Workflow{{Work: messages.Work{State: messages.WorkRunning}}, {}}}
	u.report = &messages.UsageReport{Rows: []messages.UsageRow{{Key: "a"}, {Key: "b"}}}
	c.list = &messages.Changes{Files: files, Unseen: []string{"sub"}}
	s.take("needle", &messages.Searched{Matches: hits(2, 1), Total: 2})
	try()

	require.Empty(t, *outcomes)
	for _, p := range panels {
		press(p, tea.KeyEscape, tea.KeyEscape, tea.KeyEscape)
	}
	assert.Equal(t, make([]Outcome, len(panels)), *outcomes, "each closes once")
}

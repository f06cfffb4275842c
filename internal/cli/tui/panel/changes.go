package panel

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// changesGap is how often git is run for a chat that is at work.
const changesGap = 3 * time.Second

type changes struct {
	sheet
	chat    messages.Summary
	listing reading[messages.Changes]
	// list is nil until the first answer.
	list   *messages.Changes
	picker picker

	reading reading[messages.Hunks]
	patch   patch
	// inPatch gives the patch the keys, and the room of the list.
	inPatch bool
}

// patch is that of one version of a file. hunks is nil until it has been read.
type patch struct {
	file  messages.ChangedFile
	hunks *messages.Hunks
	// lines are drawn for width.
	lines  []term.Spans
	width  int
	window window
}

// Changes lists the files that a chat has changed, above the patch of one.
func Changes(host Host, chat messages.Summary) Panel {
	c := &changes{sheet: sheet{Host: host}, chat: chat}
	inPatch := func() bool { return c.inPatch }
	inList := func() bool { return !c.inPatch && c.list != nil && len(c.list.Files) > 0 }
	scroll := func(pages int) func() { return func() { c.patch.window.move(pages * c.patch.window.page()) } }
	c.actions = slices.Concat(
		only(inPatch, append(moves(&c.patch.window, c.patch.window.move, "scroll"),
			on(func() { c.inPatch = false }, "esc", "enter", "tab").labelled("Esc", "back to the files"),
			on(func() { c.move(-1) }, "left", "p").labelled("←→", "file"), on(func() { c.move(1) }, "right", "n"))),
		only(func() bool { return inList() && !c.picker.overflows() }, []action{on(scroll(-1), "pgup"), on(scroll(1), "pgdown", "space")}),
		only(inList, append(moves(&c.picker.window, c.move, "file"), on(func() { c.inPatch = true }, "enter", "tab").labelled("Enter", "read its patch"))),
		[]action{on(c.load, "r").labelled("r", "refresh"), c.closing("q")})
	c.load()
	c.every(changesGap, func() {
		if !c.listing.busy && (c.chat.Status == messages.StatusRunning || isStale(c.reading.err)) {
			c.load()
		}
	})
	return c
}

// isStale is true once the daemon has forgotten what it compared, as after a restart.
func isStale(err error) bool {
	refusal, ok := errors.AsType[*messages.Error](err)
	return ok && refusal.Reason() == "span_stale"
}

func (c *changes) Title() string { return "Changes of " + c.chat.Name }

func (c *changes) Hear(event messages.Event) {
	if _, cameOrWent := event.(*messages.FleetChanged); cameOrWent {
		c.load()
	}
	changed, ok := event.(*messages.ChatChanged)
	if !ok || changed.SessionID != c.chat.SessionID {
		return
	}
	if changed.Kind == "purged" {
		c.close(Outcome{})
		return
	}
	before := c.chat
	c.chat = changed.Session
	if c.chat.Status != before.Status || c.chat.Cwd != before.Cwd {
		c.load()
	}
}

func (c *changes) load() {
	c.listing.ask(&c.sheet, messages.GetChanges{SessionID: c.chat.SessionID}, func(list *messages.Changes) {
		c.list = list
		if at := slices.IndexFunc(list.Files, func(file messages.ChangedFile) bool { return file.Path == c.patch.file.Path }); at >= 0 {
			c.picker.at = at
		}
		c.inPatch = c.inPatch && len(list.Files) > 0
		c.move(0)
	})
}

// move chooses another file, and reads its patch unless that is the one in hand.
func (c *changes) move(by int) {
	c.picker.pick(c.picker.at+by, len(c.list.Files))
	if len(c.list.Files) == 0 {
		return
	}
	file := c.list.Files[c.picker.at]
	switch {
	case file == c.patch.file && c.patch.hunks != nil && c.reading.err == nil:
		return
	case file.Path != c.patch.file.Path: // a new version of the same file keeps its place
		c.patch = patch{}
	}
	c.patch.file, c.reading.err = file, nil
	request := messages.ReadHunks{SessionID: c.chat.SessionID, Span: c.list.Span, Path: file.Path, OldPath: file.OldPath}
	c.reading.ask(&c.sheet, request, func(hunks *messages.Hunks) {
		if file == c.patch.file {
			c.patch.hunks, c.patch.width = hunks, 0
		}
	})
}

func (c *changes) View(width, height int) ([]term.Spans, *tea.Position) {
	foot := c.listing.trouble(&c.sheet, width)
	switch {
	case c.list == nil && foot == nil:
		return say(term.Dim, "comparing…", width), nil
	case c.list == nil:
		return foot, nil
	case foot == nil:
		foot = c.reading.trouble(&c.sheet, width)
	}
	if len(c.list.Files) == 0 {
		return slices.Concat(say(term.Plain, c.chat.Name+" has no changes to show.", width), c.warnings(width), foot), nil
	}
	var top []term.Spans
	if !c.inPatch {
		top = slices.Concat([]term.Spans{{draw.ChangeSum(c.list)}}, c.warnings(width), c.files(width, max(height/3, 1)), []term.Spans{nil})
	}
	place := fmt.Sprintf("  file %d of %d", c.picker.at+1, len(c.list.Files))
	if c.list.More > 0 {
		place += fmt.Sprintf(", and %d more that diff prints", c.list.More)
	}
	cells := draw.ChangedFile(c.patch.file)
	top = append(top, term.Spans{term.Bold.Of(tui.Tail(cells[len(cells)-1].Text, width-len(place))), term.Dim.Of(place)})
	return stack(height, top, func(height int) []term.Spans { return c.patch.window.scroll(c.patch.drawn(width), height) }, foot), nil
}

// warnings take a few lines at most.
func (c *changes) warnings(width int) []term.Spans {
	warnings := draw.ConflictLines(c.chat.Conflicts)
	for _, folder := range c.list.Unseen {
		warnings = append(warnings, draw.Unseen(folder))
	}
	return say(term.Yellow, strings.Join(warnings, "; "), width)
}

func (c *changes) files(width, height int) []term.Spans {
	const figures = 26 // a status, and two counts of five digits
	return c.picker.show(len(c.list.Files), height, func(from, to int) []term.Spans {
		var rows [][]term.Span
		for _, file := range c.list.Files[from:to] {
			row := draw.ChangedFile(file)
			path := &row[len(row)-1]
			path.Text = tui.Tail(path.Text, width-markWidth-figures)
			rows = append(rows, row)
		}
		return c.Out.Lines(nil, rows)
	})
}

func (p *patch) drawn(width int) []term.Spans {
	if p.hunks == nil || p.width == width {
		return p.lines
	}
	var mode, ending string
	if p.file.OldMode != "" {
		mode = "its mode has changed from " + p.file.OldMode + " to " + p.file.NewMode
	}
	switch {
	case p.file.Binary:
		ending = "a binary file"
	case p.hunks.Cut:
		ending = "… cut, since it is too large; diff prints all of it"
	case len(p.hunks.Hunks) == 0:
		ending = "no line has changed"
	}
	p.width = width
	p.lines = slices.Concat(say(term.Dim, mode, width), draw.Pen{Width: width, Whole: true}.Hunks(p.hunks.Hunks), say(term.Yellow, ending, width))
	return p.lines
}

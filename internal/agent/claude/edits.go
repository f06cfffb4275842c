package claude

import (
	"errors"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// maxReplaced bounds the occurrences that are placed in their file before an edit is made.
const maxReplaced = 1000

const unplaced = "Its places in the file were not found, or are too many to show"

// editor gives the diffs of a tool that changes a file, at each of three moments.
type editor interface {
	// proposed goes by the call alone.
	proposed(use) []edit.Diff
	// previewed goes by the file too, before the change.
	previewed(use, edit.Reader) []edit.Diff
	// made goes by the tool's account of the change. It is nil if that adds nothing.
	made(path string, detail input) []edit.Diff
}

// Preview gives the work that makes a request for an edit show its true diff, or nil for any other event.
func Preview(event agent.Event) func(edit.Reader) agent.Event {
	if asked, ok := event.(agent.PermissionAsked); ok {
		return previewRequest(asked)
	}
	return nil
}

// previewRequest is apart, since what its work changes is put on the heap, which every chunk would pay for.
func previewRequest(asked agent.PermissionAsked) func(edit.Reader) agent.Event {
	call := &asked.Request.ToolCall
	editor := builtIns[lenient[input](lenient[input](call.Meta)["claudeCode"]).text("toolName")].editor
	if editor == nil || call.Locations == nil {
		return nil
	}
	return func(read edit.Reader) agent.Event {
		asked.Proposed = call.Content
		call.Content = jsonx.Must(editor.previewed(use{input: lenient[input](call.RawInput), path: pathOf(call.Locations)}, read))
		return asked
	}
}

// pathOf reads the locations that [describe] gives.
func pathOf(locations jsonx.Raw) string {
	if places := lenient[[]input](locations); len(places) > 0 {
		return places[0].text("path")
	}
	return ""
}

type fileWriter struct{}

func (fileWriter) proposed(u use) []edit.Diff {
	return []edit.Diff{edit.Whole(u.path, u.text("content"))}
}

func (fileWriter) previewed(u use, read edit.Reader) []edit.Diff {
	return edit.Overwrite(u.path, u.text("content"), read)
}

// made leaves a new file, and a change too large to keep, to the result's words. That spares the log another copy of the text.
func (fileWriter) made(path string, detail input) []edit.Diff {
	if detail.text("type") != "update" {
		return nil
	}
	before, after := lenient[*string](detail["originalFile"]), detail.text("content")
	switch hunks := patched(path, detail, after); {
	case hunks != nil && edit.Fit(hunks):
		return hunks
	case hunks == nil && before != nil && *before == edit.Unix(after):
		return []edit.Diff{edit.Piece(path, "", "").At(1, 1)}
	}
	return nil
}

type replacer struct{}

// replacement is one step of an edit.
type replacement struct {
	old, new string
	all      bool
}

func replacements(in input) (steps []replacement) {
	edits := []input{in}
	if in["edits"] != nil {
		edits = lenient[[]input](in["edits"])
	}
	for _, e := range edits {
		steps = append(steps, replacement{e.text("old_string"), e.text("new_string"), lenient[bool](e["replace_all"])})
	}
	return steps
}

func (replacer) proposed(u use) (pieces []edit.Diff) {
	for _, step := range replacements(u.input) {
		pieces = append(pieces, edit.Piece(u.path, step.old, step.new))
	}
	return pieces
}

func (r replacer) previewed(u use, read edit.Reader) []edit.Diff {
	steps, pieces := replacements(u.input), r.proposed(u)
	if len(steps) == 0 {
		return nil
	}
	before, err := read(u.path)
	isNew := errors.Is(err, edit.ErrMissing) && steps[0].old == ""
	if err != nil && !isNew {
		pieces[0] = pieces[0].Noted(edit.Unread(err))
		return pieces
	}
	before = edit.Unix(before)
	after, edits, ok := rehearse(before, steps)
	var hunks []edit.Diff
	switch {
	case !ok:
	case isNew:
		return []edit.Diff{edit.Whole(u.path, after).Noted(edit.NewFile)}
	case len(steps) == 1:
		hunks, ok = edit.Hunks(u.path, before, edits)
	default:
		hunks, ok = edit.Compare(u.path, before, after)
	}
	if !ok {
		pieces[0] = pieces[0].Noted(unplaced)
		return pieces
	}
	return hunks
}

// rehearse takes the steps as Claude Code would, where each finds its text as written. edits are those of the last.
func rehearse(text string, steps []replacement) (after string, edits []udiff.Edit, ok bool) {
	for _, step := range steps {
		if edits = step.edits(text); edits == nil {
			return "", nil, false
		}
		var err error
		if text, err = udiff.Apply(text, edits); err != nil {
			return "", nil, false
		}
	}
	return text, edits, true
}

func (r replacement) edits(text string) (edits []udiff.Edit) {
	if r.old == "" {
		if strings.TrimSpace(text) != "" {
			return nil
		}
		return []udiff.Edit{{End: len(text), New: r.new}}
	}
	if n := strings.Count(text, r.old); n > maxReplaced || n > 1 && !r.all {
		return nil
	}
	if r.new == "" && !strings.HasSuffix(r.old, "\n") && strings.Contains(text, r.old+"\n") {
		r.old += "\n" // Claude Code takes the end of a line with the text that it deletes
	}
	for end := 0; ; {
		skipped := strings.Index(text[end:], r.old)
		if skipped < 0 {
			return edits
		}
		start := end + skipped
		end = start + len(r.old)
		edits = append(edits, udiff.Edit{Start: start, End: end, New: r.new})
	}
}

func (replacer) made(path string, detail input) []edit.Diff {
	steps := []replacement{{detail.text("oldString"), detail.text("newString"), lenient[bool](detail["replaceAll"])}}
	if detail["edits"] != nil {
		steps = replacements(detail)
	}
	after, _, _ := rehearse(original(detail), steps)
	if hunks := patched(path, detail, after); edit.Fit(hunks) {
		return hunks
	}
	return nil
}

func original(detail input) string {
	return detail.text("originalFile") + detail.text("originalFileContents")
}

// patched reads the hunks of a tool's account. Those have spaces for the tabs of an indent, so
// each line is taken from the file's own text, before or after, where that is known and agrees.
func patched(path string, detail input, after string) (hunks []edit.Diff) {
	oldFile, newFile := lineCursor{rest: original(detail)}, lineCursor{rest: after}
	for _, hunk := range lenient[[]struct {
		OldStart int      `json:"oldStart"`
		NewStart int      `json:"newStart"`
		Lines    []string `json:"lines"`
	}](detail["structuredPatch"]) {
		oldLine, newLine := max(hunk.OldStart, 1), max(hunk.NewStart, 1)
		oldText, newText := oldFile.side(hunk.Lines, "-", oldLine), newFile.side(hunk.Lines, "+", newLine)
		hunks = append(hunks, edit.Piece(path, oldText, newText).At(oldLine, newLine))
	}
	return hunks
}

// lineCursor goes forward through the lines of a text.
type lineCursor struct {
	rest, line string
	number     int
}

// side is the text that a hunk's lines of one sign make with those of none, from the line first on.
func (c *lineCursor) side(lines []string, sign string, first int) string {
	var text strings.Builder
	for i, line := range lines {
		if !strings.HasPrefix(line, sign) && !strings.HasPrefix(line, " ") {
			continue
		}
		for ; c.number < first && c.rest != ""; c.number++ {
			c.line, c.rest, _ = strings.Cut(c.rest, "\n")
		}
		if line = line[1:]; c.number == first && strings.TrimLeft(c.line, " \t") == strings.TrimLeft(line, " \t") {
			line = c.line
		}
		first++
		text.WriteString(line)
		if unended := i+1 < len(lines) && strings.HasPrefix(lines[i+1], `\`); !unended {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

package rows

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// gap stands between two hunks.
const gap = "@@"

// maxNote bounds a diff's note, in bytes.
const maxNote = 1 << 10

// fileDiffs draws a call's diffs. The hunks of one file make one.
func (c *call) fileDiffs(diffs []edit.Diff) (files []messages.FileDiff) {
	if diffs == nil {
		return nil
	}
	onWhole, onPiece := c.noteOnWhole(), c.noteOnPiece()
	for i, d := range diffs {
		note := ""
		switch {
		case d.OldText == nil:
			d = d.At(1, 1).Noted(cmp.Or(d.Meta.Note, onWhole))
		case d.Meta.OldLine == 0:
			note = onPiece
		}
		if i == 0 || d.Path != diffs[i-1].Path || (d.Meta.OldLine > 0) != (files[len(files)-1].Numbers != nil) {
			files = append(files, messages.FileDiff{Path: d.Path, Lines: []string{}, Note: note})
		}
		addHunk(&files[len(files)-1], d)
	}
	for i := range files {
		if file := &files[i]; len(file.Lines) == 0 && file.Note == "" {
			file.Note = "No line changes"
		}
	}
	return files
}

// noteOnWhole says what is known of a file whose earlier text a diff lacks.
func (c *call) noteOnWhole() string {
	if c.tool != "Write" { // in ACP, no earlier text means no earlier file
		return edit.NewFile
	}
	switch output := jsonx.Lenient[string](c.rawOutput); {
	case strings.HasPrefix(output, "File created"):
		return edit.NewFile
	case strings.Contains(output, "has been updated"):
		return "Replaced the whole file, whose earlier text is not known"
	}
	return "Writes the whole file. Whether it replaces one is not known"
}

// noteOnPiece keeps a diff with no place from being taken for a single change.
func (c *call) noteOnPiece() string {
	all := func(input jsonx.Raw) bool { return jsonx.Lenient[bool](jsonx.Fields(input)["replace_all"]) }
	if all(c.RawInput) || slices.ContainsFunc(transcript.Blocks(jsonx.Fields(c.RawInput)["edits"]), all) {
		return "Every occurrence is replaced"
	}
	return ""
}

func addNote(file *messages.FileDiff, note string) {
	if note != "" && !strings.Contains(file.Note, note) {
		file.Note = jsonx.Head(strings.TrimPrefix(file.Note+". "+note, ". "), maxNote)
	}
}

func addHunk(file *messages.FileDiff, d edit.Diff) {
	addNote(file, d.Meta.Note)
	before, after, placed := "", d.NewText, d.Meta.OldLine > 0
	if d.OldText != nil {
		before = *d.OldText
	}
	if wasEnded, isEnded := before == ended(before), after == ended(after); placed && before != "" && after != "" && wasEnded != isEnded {
		addNote(file, map[bool]string{true: "A line break is added at the end", false: "The line break at the end is removed"}[isEnded])
	}
	before, after = ended(before), ended(after)
	add := func(line string, numbers messages.LineNumbers) {
		file.Lines = append(file.Lines, strings.TrimSuffix(line, "\n"))
		if placed {
			file.Numbers = append(file.Numbers, numbers)
		}
	}
	hunks, compared := compare(before, after)
	if !compared {
		add(gap+" too long to compare", messages.LineNumbers{})
		add("-"+before, messages.LineNumbers{})
		add("+"+after, messages.LineNumbers{})
	}
	grown := 0
	for _, hunk := range hunks {
		if len(file.Lines) > 0 {
			add(gap, messages.LineNumbers{})
		}
		at := messages.LineNumbers{Old: d.Meta.OldLine + hunk.FromLine - 1, New: d.Meta.NewLine + hunk.FromLine - 1 + grown}
		for _, line := range hunk.Lines {
			switch line.Kind {
			case udiff.Delete:
				add("-"+line.Content, messages.LineNumbers{Old: at.Old})
				at.Old, grown = at.Old+1, grown-1
			case udiff.Insert:
				add("+"+line.Content, messages.LineNumbers{New: at.New})
				at.New, grown = at.New+1, grown+1
			case udiff.Equal:
				add(" "+line.Content, at)
				at.Old, at.New = at.Old+1, at.New+1
			}
		}
	}
}

func compare(before, after string) (hunks []*udiff.Hunk, ok bool) {
	if strings.Count(before, "\n")+strings.Count(after, "\n") > edit.MaxCompared {
		return nil, false
	}
	unified, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	return unified.Hunks, err == nil
}

func ended(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

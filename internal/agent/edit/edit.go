// Package edit puts a change of a file as ACP diffs that know their place in it.
//
// Each diff is one hunk, so that a small change of a large file stays small.
package edit

import (
	"errors"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// NewFile is the note of a diff that makes its file.
const NewFile = "New file"

const (
	// maxKept bounds the bytes of a file's earlier text that the diffs of one change hold.
	maxKept = 256 << 10
	// MaxCompared bounds the lines of two texts that are compared, each of which costs far more than its bytes.
	MaxCompared = 400_000
)

// Diff is the content of a call that ACP has for an edit.
type Diff struct {
	Type string `json:"type"`
	Path string `json:"path"`
	// OldText is nil for a whole file whose earlier text is not given.
	OldText *string `json:"oldText"`
	NewText string  `json:"newText"`
	Meta    Meta    `json:"_meta,omitzero"`
}

// Meta is what a [Diff] says beyond ACP.
type Meta struct {
	Place `json:"acpmux"`
}

// Place has the numbers of the first lines of a diff's texts, or 0 if they are not known.
type Place struct {
	OldLine int `json:"oldLine,omitzero"`
	NewLine int `json:"newLine,omitzero"`
	// Note says what the texts cannot.
	Note string `json:"note,omitzero"`
}

// ErrMissing is a [Reader]'s error for a file that does not exist.
var ErrMissing = errors.New("no such file")

// Reader gives the text that a file has now. Its errors are worded for the person.
type Reader func(path string) (string, error)

// Piece is a change somewhere in a file.
func Piece(path, oldText, newText string) Diff {
	return Diff{Type: "diff", Path: path, OldText: &oldText, NewText: newText}
}

// Whole is all that a file is to hold, whatever it held.
func Whole(path, text string) Diff { return Diff{Type: "diff", Path: path, NewText: text} }

// At places a diff.
func (d Diff) At(oldLine, newLine int) Diff {
	d.Meta.OldLine, d.Meta.NewLine = oldLine, newLine
	return d
}

// Noted gives a diff its note.
func (d Diff) Noted(note string) Diff {
	d.Meta.Note = note
	return d
}

// Unread is the note for an error of a [Reader].
func Unread(err error) string {
	if errors.Is(err, ErrMissing) {
		return "The file does not exist"
	}
	return "The file could not be read for comparison: " + err.Error()
}

// Overwrite is the change of writing text to a file, as that is now.
func Overwrite(path, text string, read Reader) []Diff {
	before, err := read(path)
	switch {
	case errors.Is(err, ErrMissing):
		return []Diff{Whole(path, text).Noted(NewFile)}
	case err != nil:
		return []Diff{Whole(path, text).Noted("Replaces the whole file. " + Unread(err))}
	}
	hunks, ok := Compare(path, Unix(before), Unix(text))
	if !ok {
		return []Diff{Whole(path, text).Noted("Replaces an existing file. What that removes is too long to show")}
	}
	if strings.Contains(before, "\r\n") != strings.Contains(text, "\r\n") && before != "" {
		hunks[0] = hunks[0].Noted("The file's line ends change between CRLF and LF")
	}
	return hunks
}

// Unix ends each line with LF alone.
func Unix(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// Compare is [Hunks] for two whole texts.
func Compare(path, before, after string) (hunks []Diff, ok bool) {
	if strings.Count(before, "\n")+strings.Count(after, "\n") > MaxCompared {
		return nil, false
	}
	return Hunks(path, before, udiff.Lines(before, after))
}

// Hunks gives at least one diff for some edits of a text, unless they do not [Fit].
func Hunks(path, before string, edits []udiff.Edit) (hunks []Diff, ok bool) {
	unified, err := udiff.ToUnifiedDiff("", "", before, edits, udiff.DefaultContextLines)
	if err != nil {
		return nil, false
	}
	grown := 0
	for _, hunk := range unified.Hunks {
		var oldText, newText strings.Builder
		newLine := hunk.FromLine + grown
		for _, line := range hunk.Lines {
			if line.Kind != udiff.Insert {
				oldText.WriteString(line.Content)
				grown--
			}
			if line.Kind != udiff.Delete {
				newText.WriteString(line.Content)
				grown++
			}
		}
		hunks = append(hunks, Piece(path, oldText.String(), newText.String()).At(hunk.FromLine, newLine))
	}
	if hunks == nil {
		return []Diff{Piece(path, "", "").At(1, 1)}, true
	}
	return hunks, Fit(hunks)
}

// Fit reports whether some hunks hold little enough of their file to be logged.
func Fit(hunks []Diff) bool {
	kept := 0
	for _, hunk := range hunks {
		kept += len(*hunk.OldText)
	}
	return kept <= maxKept
}

// Read takes an item of a call's content. A field of another shape reads as absent.
func Read(item jsonx.Raw) (d Diff, isDiff bool) {
	fields := jsonx.Fields(item)
	if jsonx.Lenient[string](fields["type"]) != "diff" {
		return d, false
	}
	d = Whole(jsonx.Lenient[string](fields["path"]), jsonx.Lenient[string](fields["newText"]))
	d.OldText, d.Meta = jsonx.Lenient[*string](fields["oldText"]), jsonx.Lenient[Meta](fields["_meta"])
	return d, true
}

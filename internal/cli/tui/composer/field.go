package composer

import (
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/rivo/uniseg"
)

// The textarea draws all that it holds at each key, so past these the text on either side of the cursor is folded.
const crowdedLines, crowdedCharacters = 3 * foldLines, 3 * foldCharacters

// field is a textarea that gives back exactly what it was given. No edit or move ends inside a stand-in.
type field struct {
	area     textarea.Model
	standIns standIns
	width    int
	// rows are the drawn lines, or nil after a change, and top is the first that shows.
	rows []string
	top  int
}

func newField() field {
	area, usual := textarea.New(), textarea.DefaultKeyMap()
	// The clipboard's keys would run other programs, and a selection could cut a stand-in.
	area.KeyMap = textarea.KeyMap{
		CharacterBackward: usual.CharacterBackward, CharacterForward: usual.CharacterForward,
		WordBackward: usual.WordBackward, WordForward: usual.WordForward,
		LinePrevious: usual.LinePrevious, LineNext: usual.LineNext,
		LineStart: usual.LineStart, LineEnd: usual.LineEnd, InputBegin: usual.InputBegin, InputEnd: usual.InputEnd,
		DeleteCharacterBackward: usual.DeleteCharacterBackward,
		DeleteWordBackward:      usual.DeleteWordBackward, DeleteWordForward: usual.DeleteWordForward,
		DeleteBeforeCursor: usual.DeleteBeforeCursor, DeleteAfterCursor: usual.DeleteAfterCursor,
	}
	area.SetStyles(textarea.Styles{})
	area.SetVirtualCursor(false)
	area.Focus()
	// An update sizes its cache of wrapped lines to MaxHeight. Otherwise it keeps a long line as it was after each of 10,000 keys.
	area.MaxHeight = 2 * crowdedLines
	area, _ = area.Update(nil)
	area.ShowLineNumbers, area.MaxHeight, area.MaxWidth, area.DynamicHeight = false, 0, 0, true
	f := field{area: area, standIns: standIns{}}
	f.resize(80)
	return f
}

func (f *field) resize(width int) {
	// The textarea lets a wide character overhang by a column, and then cuts it off. A prompt that is never drawn reserves that column.
	f.area.Prompt = " "
	f.area.SetWidth(width)
	f.area.Prompt, f.width, f.rows = "", width, nil
}

func (f *field) text() string { return f.standIns.decode(f.area.Value()) }

func (f *field) size() int { return f.standIns.size(f.area.Value()) }

func (f *field) empty() bool { return f.area.Length() == 0 }

// around is the code on either side of the cursor.
func (f *field) around() (before, after string) {
	code, at := f.area.Value(), 0
	for range f.area.Line() {
		at += strings.IndexByte(code[at:], '\n') + 1
	}
	for range f.area.Column() {
		_, size := utf8.DecodeRuneInString(code[at:])
		at += size
	}
	return code[:at], code[at:]
}

// put replaces the code on either side of the cursor.
func (f *field) put(before, after string) {
	f.area.SetValue(after)
	f.area.MoveToBegin()
	f.area.InsertString(before)
	f.standIns.keepOnly(before + after)
	f.rows = nil
}

func (f *field) set(text string) { f.put(f.standIns.encode(text), "") }

func (f *field) insert(text string) {
	f.area.InsertString(f.standIns.encode(text))
	f.rows = nil
	if f.area.LineCount() > crowdedLines || f.area.Length() > crowdedCharacters {
		before, after := f.around()
		f.put(f.standIns.encode(f.standIns.decode(before)), f.standIns.encode(f.standIns.decode(after)))
	}
}

// press applies a key that moves or deletes, and returns what it deleted on either side of the cursor.
func (f *field) press(key tea.KeyPressMsg) (behind, ahead string) {
	before, after := f.around()
	code, was := before+after, len(before)
	if name := key.String(); name == "delete" || name == "ctrl+d" { // the textarea's takes a line's end along with its last character
		_, after, _, _ = uniseg.FirstGraphemeClusterInString(after, -1)
	} else {
		f.area, _ = f.area.Update(key)
		before, after = f.around()
	}
	from, to := len(before), len(code)-len(after)
	start, end := outOfStandIn(code, from, -1), outOfStandIn(code, to, 1)
	switch {
	case from < to:
		behind, ahead = f.standIns.decode(code[start:was]), f.standIns.decode(code[was:end])
		f.put(code[:start], code[end:])
	case start < end && from < was:
		f.put(code[:start], code[start:])
	case start < end:
		f.put(code[:end], code[end:])
	}
	return behind, ahead
}

// outOfStandIn moves a place in the code to the start (-1) or the end (1) of the stand-in that it is inside, if any.
func outOfStandIn(code string, at, direction int) int {
	switch r, _ := utf8.DecodeRuneInString(code[at:]); {
	case !isFiller(r):
		return at
	case direction > 0:
		return len(code) - len(strings.TrimLeftFunc(code[at:], isFiller))
	}
	return strings.LastIndexFunc(code[:at], func(r rune) bool { return !isFiller(r) })
}

func (f *field) onFirstRow() bool { return f.area.Cursor().Y == 0 }

func (f *field) onLastRow() bool { return f.area.Cursor().Y == f.area.Height()-1 }

// view draws at most height rows, among them the cursor's, and says whether there are more above and below.
func (f *field) view(width, height int) (rows []string, cursor tea.Position, above, below bool) {
	if width != f.width {
		f.resize(width)
	}
	if f.rows == nil {
		for row := range strings.SplitSeq(f.standIns.label(f.area.View()), "\n") {
			f.rows = append(f.rows, strings.TrimRight(row, " "))
		}
	}
	cursor = f.area.Cursor().Position
	f.top = max(min(f.top, cursor.Y, len(f.rows)-height), cursor.Y+1-height, 0)
	end := min(f.top+height, len(f.rows))
	return f.rows[f.top:end], tea.Position{X: min(cursor.X, width-1), Y: cursor.Y - f.top}, f.top > 0, end < len(f.rows)
}

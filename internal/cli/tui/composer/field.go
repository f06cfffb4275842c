package composer

import (
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/rivo/uniseg"
)

// The textarea draws all that it holds at each key, so past these the text on either side of the cursor is folded.
const crowdedLines, crowdedCharacters = 2 * foldLines, 2 * foldCharacters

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
	area.ShowLineNumbers, area.MaxHeight, area.MaxWidth = false, 0, 0
	f := field{area: area, standIns: standIns{}}
	f.resize(80)
	return f
}

// resize also makes the textarea as high as its text, which it would take long to do at each key.
func (f *field) resize(width int) {
	// The textarea lets a wide character overhang by a column, and then cuts it off. A prompt that is never drawn reserves that column.
	f.area.Prompt, f.area.DynamicHeight = " ", true
	f.area.SetWidth(width)
	f.area.Prompt, f.area.DynamicHeight, f.width = "", false, width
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
func (f *field) press(pressed tea.KeyPressMsg) (behind, ahead string) {
	before, after := f.around()
	if name := pressed.String(); name == "delete" || name == "ctrl+d" { // the textarea's takes a line's end along with its last character
		character, _, _, _ := uniseg.FirstGraphemeClusterInString(after, -1)
		return f.remove(before, after, 0, len(character))
	}
	f.area, _ = f.area.Update(pressed)
	newBefore, newAfter := f.around()
	code := newBefore + newAfter
	switch gone := len(before) + len(after) - len(code); {
	case gone == 0:
		if at := outOfStandIn(code, len(newBefore), len(newBefore) > len(before)); at != len(newBefore) {
			f.put(code[:at], code[at:])
		}
		return "", ""
	case key.Matches(pressed, f.area.KeyMap.DeleteAfterCursor, f.area.KeyMap.DeleteWordForward):
		return f.remove(before, after, 0, max(gone, 0))
	default:
		return f.remove(before, after, max(gone, 0), 0)
	}
}

// remove deletes some bytes of code on either side of the cursor, and the rest of any stand-in that they are part of.
func (f *field) remove(before, after string, back, forth int) (behind, ahead string) {
	start, end := outOfStandIn(before, len(before)-back, false), outOfStandIn(after, forth, true)
	behind, ahead = f.standIns.decode(before[start:]), f.standIns.decode(after[:end])
	f.put(before[:start], after[end:])
	return behind, ahead
}

// outOfStandIn moves a place in the code to the start or the end of the stand-in that it is inside, if any.
func outOfStandIn(code string, at int, forwards bool) int {
	switch r, _ := utf8.DecodeRuneInString(code[at:]); {
	case !isFiller(r):
		return at
	case forwards:
		return len(code) - len(strings.TrimLeftFunc(code[at:], isFiller))
	}
	return strings.LastIndexFunc(code[:at], func(r rune) bool { return !isFiller(r) })
}

func (f *field) onFirstRow() bool { return f.area.Line() == 0 && f.area.LineInfo().RowOffset == 0 }

func (f *field) onLastRow() bool {
	line := f.area.LineInfo()
	return f.area.Line() == f.area.LineCount()-1 && line.RowOffset == line.Height-1
}

// view draws at most height rows, among them the cursor's, and says whether there are more above and below.
func (f *field) view(width, height int) (rows []string, cursor tea.Position, above, below bool) {
	if f.rows == nil || width != f.width {
		f.resize(width)
		f.rows = strings.Split(f.standIns.label(f.area.View()), "\n")
		for i, row := range f.rows {
			f.rows[i] = strings.TrimRight(row, " ")
		}
	}
	cursor = f.area.Cursor().Position
	f.top = max(min(f.top, cursor.Y, len(f.rows)-height), cursor.Y+1-height, 0)
	end := min(f.top+height, len(f.rows))
	return f.rows[f.top:end], tea.Position{X: min(cursor.X, width-1), Y: cursor.Y - f.top}, f.top > 0, end < len(f.rows)
}

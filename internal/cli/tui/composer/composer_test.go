package composer

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func keyOf(name string) (key tea.KeyPressMsg) {
	for prefix, mod := range map[string]tea.KeyMod{"ctrl+": tea.ModCtrl, "alt+": tea.ModAlt, "shift+": tea.ModShift} {
		if rest, found := strings.CutPrefix(name, prefix); found {
			key = keyOf(rest)
			key.Mod |= mod
			return key
		}
	}
	code, named := map[string]rune{
		"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "home": tea.KeyHome, "end": tea.KeyEnd,
		"backspace": tea.KeyBackspace, "delete": tea.KeyDelete, "enter": tea.KeyEnter, "tab": tea.KeyTab, "esc": tea.KeyEscape,
	}[name]
	if !named {
		code = rune(name[0])
	}
	return tea.KeyPressMsg{Code: code}
}

func press(c *Composer, names string) {
	for name := range strings.FieldsSeq(names) {
		c.Update(keyOf(name))
	}
}

func typeIn(c *Composer, text string) {
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		c.Update(tea.KeyPressMsg{Code: characters.Runes()[0], Text: characters.Str()})
	}
}

func paste(c *Composer, text string) { c.Update(tea.PasteMsg{Content: text}) }

// withCursor is the text, with a bar where the cursor is.
func withCursor(c *Composer) string {
	before, after := c.field.around()
	return c.field.standIns.decode(before) + "|" + c.field.standIns.decode(after)
}

func holding(text string) *Composer {
	c := New(Options{})
	before, after, _ := strings.Cut(text, "|")
	c.field.put(c.field.standIns.encode(before), c.field.standIns.encode(after))
	return c
}

func drawn(c *Composer, width, height int) (rows []string) {
	lines, _ := c.View(width, height)
	for _, line := range lines {
		rows = append(rows, line.String())
	}
	return rows
}

func TestEditingKeys(t *testing.T) {
	const family = "👨\u200d👩\u200d👧"
	for _, test := range [][3]string{
		{"ab|c", "left", "a|bc"}, {"ab|c", "ctrl+b", "a|bc"}, {"a|bc", "right", "ab|c"}, {"a|bc", "ctrl+f", "ab|c"},
		{"a\nb|c", "home", "a\n|bc"}, {"a\nb|c", "ctrl+a", "a\n|bc"}, {"|ab\nc", "end", "ab|\nc"}, {"|ab\nc", "ctrl+e", "ab|\nc"},
		{"one two|", "alt+b", "one |two"}, {"one two|", "ctrl+left", "one |two"}, {"one\n|two", "alt+left", "|one\ntwo"},
		{"|one two", "alt+f", "one| two"}, {"one| two", "ctrl+right", "one two|"}, {"one|\ntwo", "alt+right", "one\ntwo|"},
		{"ab|", "backspace", "a|"}, {"ab|", "ctrl+h", "a|"}, {"a\n|b", "backspace", "a|b"},
		{"a|b\nc", "delete", "a|\nc"}, {"a|\nc", "ctrl+d", "a|c"}, {"a|", "delete", "a|"},
		{"one two |", "ctrl+w", "one |"}, {"one two|", "alt+backspace", "one |"}, {"one\ttwo|", "ctrl+w", "one\t|"},
		{"a\nbc|d", "ctrl+u", "a\n|d"}, {"a|bc\nd", "ctrl+k", "a|\nd"},
		{"a|b", "ctrl+j alt+enter shift+enter", "a\n\n\n|b"}, {"a|", "tab enter esc", "a|"},
		{"a" + family + "|", "left", "a|" + family}, {"a" + family + "|", "backspace", "a|"}, {"|" + family + "a", "delete", "|a"},
		{"a\t\t|b", "left", "a\t|\tb"}, {"a|\t\tb", "right", "a\t|\tb"}, {"a\t\t|b", "backspace", "a\t|b"}, {"a|\t\tb", "delete", "a|\tb"},
		{"\u202e|\u202e", "backspace", "|\u202e"}, {"\tx\nab|c", "up", "|\tx\nabc"}, {"ab|c\n\tx", "down", "abc\n\t|x"},
		{"漢字です\nabcd|", "up", "漢字|です\nabcd"},
	} {
		c := holding(test[0])
		press(c, test[1])
		assert.Equal(t, test[2], withCursor(c), "%s in %q", test[1], test[0])
	}
}

func TestNoKeyButTheEditorsStartsACommand(t *testing.T) {
	c := holding("some words|")
	for _, name := range []string{"ctrl+v", "shift+left", "ctrl+shift+c"} {
		assert.Nil(t, c.Update(keyOf(name)), name)
	}
	assert.Equal(t, "some words|", withCursor(c))
	assert.NotNil(t, c.Update(keyOf("ctrl+g")))
}

func TestUpAndDownMoveThroughWrappedRowsBeforeTheHistory(t *testing.T) {
	c := New(Options{})
	c.Remember("earlier")
	typeIn(c, "one two three four")
	require.Equal(t, []string{"> one two", "  three four", "  "}, drawn(c, 13, 5))
	press(c, "up up")
	assert.Equal(t, "|one two three four", withCursor(c))
	press(c, "up")
	assert.Equal(t, "earlier|", withCursor(c))
	press(c, "down down")
	assert.Equal(t, "one two three four|", withCursor(c))
}

func TestALongDraftScrollsWithTheCursor(t *testing.T) {
	c := holding("1\n2\n3\n4\n5|")
	assert.Equal(t, []string{"↑ 3", "  4", "  5"}, drawn(c, 20, 3))
	press(c, "up up")
	assert.Equal(t, []string{"↑ 3", "  4", "  5"}, drawn(c, 20, 3))
	press(c, "up up")
	assert.Equal(t, []string{"> 1", "  2", "↓ 3"}, drawn(c, 20, 3))
}

func TestAPasteKeepsItsTabsAndShowsItsControls(t *testing.T) {
	c := New(Options{})
	paste(c, "all:\r\n\tcc 漢\r\x1b[2J\u202e\x07\r\n")
	assert.Equal(t, "all:\n\tcc 漢\n\x1b[2J\u202e\x07\n", c.Text())
	assert.Equal(t, []string{"> all:", "      cc 漢", "  ␛[2J<U+202E>␇", "  "}, drawn(c, 40, 9))
	press(c, "up up end")
	_, cursor := c.View(40, 9)
	assert.Equal(t, tea.Position{X: 11, Y: 1}, cursor)
}

func TestALargePasteIsFoldedAndComesOutWhole(t *testing.T) {
	c, log := New(Options{}), strings.Repeat("a\tline\n", 20_000)
	typeIn(c, "see ")
	paste(c, log)
	assert.Contains(t, c.Notice(), "sent whole")
	typeIn(c, " why?")
	assert.Equal(t, []string{"> see [20000 lines] why?"}, drawn(c, 40, 5))
	assert.Equal(t, "see "+log+" why?", c.Text())

	press(c, "alt+b left backspace")
	assert.Equal(t, "see | why?", withCursor(c))
	press(c, "ctrl+y")
	assert.Equal(t, "see "+log+" why?", c.Text())
}

func TestManySmallPastesNeverCrowdTheTextarea(t *testing.T) {
	c, want := holding("|end"), ""
	for i := range 120 {
		part := strings.Repeat(fmt.Sprintln(i), 90)
		paste(c, part)
		want += part
		require.LessOrEqual(t, c.field.area.LineCount(), crowdedLines)
	}
	assert.Equal(t, want+"|end", withCursor(c), "it has more lines than the textarea can hold")
}

func TestAPastePastTheLimitIsRefusedWhole(t *testing.T) {
	c := holding("mine|")
	paste(c, strings.Repeat("x", maxDraft-3))
	assert.Equal(t, "mine", c.Text())
	assert.Contains(t, c.Notice(), "at most 16 MiB")
}

func TestClearedTextComesBack(t *testing.T) {
	c := holding("one\ntwo|three")
	press(c, "ctrl+u ctrl+u ctrl+k ctrl+u")
	require.True(t, c.Empty())
	assert.Contains(t, c.Notice(), "Ctrl-Y")
	press(c, "ctrl+y")
	assert.Equal(t, "one\ntwothree|", withCursor(c))
	assert.Empty(t, c.Notice())

	c.Clear()
	assert.Equal(t, "cleared; Ctrl-Y brings it back", c.Notice())
	typeIn(c, "x")
	c.Clear()
	press(c, "ctrl+y ctrl+y ctrl+y")
	assert.Equal(t, "xone\ntwothree", c.Text(), "a later clearing does not lose an earlier one")
	assert.Equal(t, "nothing was cleared", c.Notice())
}

func visibleOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}

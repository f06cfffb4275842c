package composer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asked records a composer's queries, so that a test can answer them in any order.
type asked struct {
	queries []Query
	answers []func([]Candidate)
}

func completing(text string) (*Composer, *asked) {
	c, a := holding(text), new(asked)
	c.complete = func(query Query, answer func([]Candidate)) {
		a.queries, a.answers = append(a.queries, query), append(a.answers, answer)
	}
	return c, a
}

// answer answers the query that is back from the last.
func (a *asked) answer(back int, names ...string) {
	var items []Candidate
	for _, name := range names {
		items = append(items, Candidate{Name: name})
	}
	a.answers[len(a.answers)-1-back](items)
}

func TestTabCompletesTheWordAtTheCursor(t *testing.T) {
	for _, test := range []struct {
		draft      string
		query      Query
		name, want string
	}{
		{"/wi|", Query{Command, "wi"}, "withdraw", "/withdraw |"},
		{"/model so|", Query{"/model", "so"}, "sonnet", "/model sonnet |"},
		{"/queue @m|", Query{File, "m"}, "main.go", "/queue @main.go |"},
		{"漢\n\t(@ma|in.c now", Query{File, "ma"}, "main.go", "漢\n\t(@main.go |now"},
		{"see @my|", Query{File, "my"}, "my notes.md", `see @"my notes.md" |`},
		{"@my|", Query{File, "my"}, "my docs/", `@"my docs/|"`},
		{`@"my docs/a|" x`, Query{File, "my docs/a"}, "my docs/a.md", `@"my docs/a.md" |x`},
		{"@e|", Query{File, "e"}, "e\x1b[2J", "@e\x1b[2J |"},
	} {
		c, a := completing(test.draft)
		require.True(t, c.Takes(keyOf("tab")), test.draft)
		press(c, "tab")
		require.Equal(t, []Query{test.query}, a.queries)
		a.answer(0, test.name)
		assert.Equal(t, test.want, withCursor(c))
	}
	for _, draft := range []string{"|", "me@host|", "/usr/bin|", "a /b|", "@a b|", "/model a b|", "@" + strings.Repeat("x", maxWord) + "|"} {
		c, _ := completing(draft)
		assert.False(t, c.Takes(keyOf("tab")), draft)
	}
}

func TestAStaleAnswerIsNeverTaken(t *testing.T) {
	c, a := completing("|")
	typeIn(c, "@m")
	a.answer(0, "Makefile", "main.go")
	typeIn(c, "ai")
	assert.Contains(t, drawn(c, 40, 9)[1], "Makefile", "the last list stands meanwhile")
	press(c, "tab")
	a.answer(1, "Makefile")
	assert.Equal(t, "@mai", c.Text())
	a.answer(0, "main.go")
	assert.Equal(t, "@main.go ", c.Text())

	typeIn(c, "@x")
	press(c, "tab")
	c.Set("")
	a.answer(0, "x.go")
	assert.Equal(t, []string{"> "}, drawn(c, 40, 9))
}

func TestTheListTakesOnlyTheKeysThatItNeeds(t *testing.T) {
	c, a := completing("|")
	c.Remember("/earlier")
	press(c, "up")
	assert.Empty(t, a.queries, "an entry of the history opens no list")
	press(c, "down")

	typeIn(c, "/")
	assert.Equal(t, []string{"> /"}, drawn(c, 40, 3))
	assert.False(t, c.Takes(keyOf("esc")), "no list is drawn yet")
	a.answer(0, "a", "b\x1b[2J", "c", "d", "e", "f")
	assert.False(t, c.Takes(keyOf("enter")), "Enter sends what was typed")
	assert.Equal(t, []string{"> /", "› /a  Tab · 1/6", "  /b␛[2J"}, drawn(c, 40, 3))
	press(c, "up")
	assert.Equal(t, []string{"> /", "  /e", "› /f  Tab · 6/6"}, drawn(c, 40, 3))
	a.answer(0, "f", "g")
	press(c, "enter")
	assert.Equal(t, "/f ", c.Text(), "a second answer keeps the choice")

	a.answer(0, "argument")
	press(c, "esc")
	assert.Equal(t, []string{"> /f"}, drawn(c, 40, 3))
	assert.False(t, c.Takes(keyOf("esc")))
}

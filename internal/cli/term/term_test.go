package term

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

func TestCleanShowsControlsAndKeepsText(t *testing.T) {
	for in, want := range map[string]string{
		"plain\n\t日本 👩‍💻":           "plain\n\t日本 👩‍💻",
		"\x1b[2Jgone":               "␛[2Jgone",
		"ls \x1b]0;; rm -rf ~\a":    "ls ␛]0;; rm -rf ~␇",
		"bad\rgood\b\r\n":           "badgood␈\n",
		"\u009b31m\x9b\x7f\u202eab": "<U+009B>31m\ufffd<U+007F><U+202E>ab",
	} {
		assert.Equal(t, want, Clean(in))
	}
	assert.Equal(t, "a b c␛", Line("a\nb\tc\x1b"))
	assert.Equal(t, "a␍b<U+200B> c", Line("a\rb\u200b\r\nc"))
}

func FuzzNothingUnsafePasses(f *testing.F) {
	f.Add("\x1b[31m\u009b\xc2\x00\x7f\u2066\n", 3)
	f.Add("\xc2\r\x9b", 1)
	f.Fuzz(func(t *testing.T, text string, cut int) {
		cut = min(max(cut, 0), len(text))
		pieces := Clean(text[:cut]) + Clean(text[cut:])
		assert.True(t, utf8.ValidString(pieces))
		assert.False(t, strings.ContainsFunc(pieces, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }))
		assert.False(t, strings.ContainsFunc(Line(text), unicode.IsControl))

		encoded := jsonx.Must(text)
		assert.False(t, bytes.ContainsFunc(CleanJSON(encoded), unicode.IsControl))
		assert.JSONEq(t, string(encoded), string(CleanJSON(encoded)))
	})
}

func TestFitCountsColumns(t *testing.T) {
	assert.Equal(t, "abcd", Fit("abcd", 4))
	assert.Equal(t, "abc…", Fit("abcde", 4))
	assert.Equal(t, "日…", Fit("日本語", 4))
	assert.Equal(t, "e\u0301e\u0301…", Fit("e\u0301e\u0301e\u0301e\u0301", 3))
}

func openTerminal(t *testing.T) (master, tty *os.File) {
	t.Helper()
	master, tty, err := pty.Open()
	require.NoError(t, err)
	t.Cleanup(func() { tty.Close(); master.Close() })
	require.NoError(t, pty.Setsize(tty, &pty.Winsize{Cols: 30, Rows: 10}))
	return master, tty
}

// onTerminal returns what draw sends to a terminal of 30 columns.
func onTerminal(t *testing.T, env map[string]string, draw func(*Console)) string {
	t.Helper()
	master, tty := openTerminal(t)
	shown := make(chan []byte)
	go func() {
		data, _ := io.ReadAll(master)
		shown <- data
	}()
	draw(NewConsole(tty, tty, func(key string) string { return env[key] }))
	tty.Close()
	return strings.ReplaceAll(string(<-shown), "\r\n", "\n")
}

func drawTable(c *Console) {
	c.Out.Table([]string{"NAME", "N", "TEXT"}, [][]Span{
		{Bold.Of("日本語"), Plain.Of(""), Plain.Of("one\ntwo three four five six")},
		{Bold.Of("a"), Plain.Of("1"), Plain.Of("")},
	})
}

func TestTableOnATerminal(t *testing.T) {
	assert.Equal(t, "NAME    N  TEXT\n日本語     one two three four…\na       1\n", onTerminal(t, map[string]string{"NO_COLOR": "1"}, drawTable))
	assert.Contains(t, onTerminal(t, nil, drawTable), "\x1b[1m日本語\x1b[0m")
}

func TestAPipeGetsNoDecoration(t *testing.T) {
	const want = "日本語\t\tone two three four five six\na\t1\t\n"
	draw := func(c *Console) {
		c.Spin("working")
		drawTable(c)
	}
	var out bytes.Buffer
	draw(NewConsole(&out, &out, func(string) string { return "" }))
	assert.Equal(t, want, out.String())
	assert.Equal(t, want, onTerminal(t, map[string]string{"TERM": "dumb"}, draw))
}

func TestStreamsAndSpinnerShareAScreen(t *testing.T) {
	assert.Equal(t, "\r⠙ a␛\x1b[K\r\x1b[Khalf\nnote\nrest", onTerminal(t, map[string]string{"NO_COLOR": "1"}, func(c *Console) {
		c.Spin("a\x1b")
		c.Out.Print(Plain.Of("half"))
		c.Err.Println(Dim.Of("note"))
		c.Out.Print(Plain.Of("rest"))
	}))
}

func TestKeyboardTakesOnlyWhatIsTypedForTheQuestion(t *testing.T) {
	master, tty := openTerminal(t)
	keyboard := NewKeyboard(tty)
	press := func(keys string) {
		_, err := master.WriteString(keys)
		require.NoError(t, err)
	}
	press("y\n")
	_, err := io.ReadFull(master, make([]byte, len("y\r\n"))) // the echo: the terminal has the line
	require.NoError(t, err)

	line, stop := keyboard.Listen()
	press(" no \n")
	assert.Equal(t, "no", <-line)
	stop()

	line, stop = keyboard.Listen()
	stop()
	_, answered := <-line
	assert.False(t, answered)

	line, stop = keyboard.Listen()
	defer stop()
	press("\x04")
	_, answered = <-line
	assert.False(t, answered)
	assert.Nil(t, NewKeyboard(strings.NewReader("y\n")))
}

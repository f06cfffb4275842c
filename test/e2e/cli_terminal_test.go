package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	ctrlC = "\x03"
	ctrlD = "\x04"
	// terminalColumns is narrow enough to cut a table.
	terminalColumns = 70
)

// ownEscapes are the only sequences that the CLI writes: its styles, and erasing its sign of life.
var ownEscapes = regexp.MustCompile("\x1b\\[(0|1|2|31|32|33|36)m|\x1b\\[K")

// terminal has short forms of a wait and the keys that follow it.
type terminal struct{ *rig.Terminal }

func onTerminal(t *testing.T, r *rig.Rig, args ...string) terminal {
	t.Helper()
	return terminal{r.Terminal(terminalColumns, 24, args...)}
}

// answer waits for output that has not been awaited before, and then types.
func (term terminal) answer(text, keys string) {
	term.Writes(text)
	term.Type(keys)
}

// sees waits until the screen or its scrollback shows text, and then types.
func (term terminal) sees(text, keys string) {
	term.Shows(text)
	term.Type(keys)
}

// end waits for an exit code, and returns every byte that the terminal got.
func (term terminal) end(code int) string {
	term.Exits(code)
	return term.Raw()
}

// screen is what a person is left looking at.
func screen(raw string) string {
	lines := strings.Split(ownEscapes.ReplaceAllString(raw, ""), "\r\n")
	for i, line := range lines {
		lines[i] = line[strings.LastIndex(line, "\r")+1:]
	}
	return strings.Join(lines, "\n")
}

func TestTerminalGetsColourAndAlignedTablesAndAPipeNeither(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	long := "SAY " + strings.Repeat("x", terminalColumns)
	c.Named("a").Say(long)
	c.Named("a-longer-name").Say("SAY short")

	coloured := onTerminal(t, r, "ls").end(0)
	assert.Contains(t, coloured, "\x1b[32mready\x1b[0m")
	rows := strings.Split(strings.TrimSpace(screen(coloured)), "\n")
	require.Len(t, rows, 3)
	for _, row := range rows[1:] {
		row = strings.ReplaceAll(row, "…", ".") // one byte for each column
		assert.Equal(t, strings.Index(rows[0], "STATUS"), strings.Index(row, "ready"), row)
		assert.Equal(t, strings.Index(rows[0], "LAST PROMPT"), strings.Index(row, "SAY"), row)
		assert.LessOrEqual(t, len(row), terminalColumns, row)
	}

	piped := r.OK("ls")
	assert.Regexp(t, "(?m)^a\tready\tdemo\t.*\t"+long+"$", piped)
	assert.NotRegexp(t, "\x1b|STATUS", piped)

	r.Env = append(r.Env, "NO_COLOR=1")
	assert.Regexp(t, "^NAME +STATUS[^\x1b]+$", onTerminal(t, r, "ls").end(0))
	r.Env = append(r.Env, "TERM=dumb")
	assert.Equal(t, piped, screen(onTerminal(t, r, "ls").end(0)))
}

func TestTerminalShowsASignOfLifeAndCtrlCCancels(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	send := onTerminal(t, r, "send", "a", "SLEEP 600")
	send.answer("⠹ sleep 600", ctrlC)
	assert.Regexp(t, `^• sleep 600\nestimated cost \$0.01, .*\nacpmux-actors: interrupted: the turn was cancelled\n$`, screen(send.end(130)))
	assert.Equal(t, []string{"cancelled"}, endings(t, chat))

	piped := r.Run("send", "a", "SLEEP 0.6")
	assert.Equal(t, "• sleep 0.6\n", piped.Stderr)
}

func TestTerminalAsksForPermissionInPlace(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a")

	send := onTerminal(t, r, "send", "a", "SAY First. THEN EDIT f.txt old new THEN BASH make")
	send.answer("[n]o: ", "maybe\n")
	send.answer("[n]o: ", "y\n")
	send.answer("[n]o: ", "n\n")
	shown := screen(send.end(0))
	assert.Regexp(t, `Permission needed: Edit f.txt\n.*f.txt\n  · The file does not exist\n  - old\n  \+ new\nAllow\?.* maybe\nAllow\?.* y\n`, shown)
	assert.Regexp(t, `Permission needed: make\nAllow\?.* n\n✗ make.*\nDone`, shown)

	send = onTerminal(t, r, "send", "a", "BASH make")
	send.answer("[n]o: ", "n\n")
	assert.Contains(t, screen(send.end(5)), "permission_denied")

	send = onTerminal(t, r, "send", "a", "ASK")
	send.answer("to decline: ", "2\n")
	assert.Contains(t, screen(send.end(0)), `"Which colour?"="Blue"`)
}

func TestTerminalQuestionCanBeAnsweredFromAnotherShell(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a")

	send := onTerminal(t, r, "send", "a", "BASH make")
	send.answer("[n]o: ", "")
	r.OK("session", "allow", "a")
	assert.Contains(t, screen(send.end(0)), "allowed by another client: make")

	send = onTerminal(t, r, "send", "a", "BASH make")
	send.answer("[n]o: ", ctrlD)
	send.answer("session allow a", "")
	r.OK("session", "deny", "a")
	send.end(5)
}

func TestTerminalNewAttachesAndLeavingKeepsTheTurn(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	attached := onTerminal(t, r, "new", "-m", "demo", "-n", "a", "BASH make THEN SAY built THEN HANG")
	attached.sees("[n]o, then Enter", "y\r")
	attached.sees("\nbuilt", ctrlC)
	assert.Contains(t, attached.Exits(0).Text(), "> BASH make")
	assert.Equal(t, messages.StatusRunning, c.Find("a").Info().Status)
}

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	// A new title, a clipboard write, a cleared screen in 7 and 8 bits, rubbing out, and reversed text.
	const text = "<\x1b]0;title\a\x1b]52;c;eA==\a\x1b[2J\u009b2J\b\x7f\r\u202e>"
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	harmless := func(raw string, args ...string) {
		t.Helper()
		assert.Contains(t, raw, "]0;", "%q does not show the text", args)
		rest := strings.NewReplacer("\r\n", "", "\r\x1b[K", "", "\r\x1b[2m", "").Replace(raw)
		assert.NotRegexp(t, `[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]`, ownEscapes.ReplaceAllString(rest, ""), args)
	}
	check := func(code int, args ...string) {
		t.Helper()
		harmless(onTerminal(t, r, args...).end(code), args...)
	}

	check(0, "send", "a", "THINK "+text+" THEN TODO "+text+" THEN SAY "+text)
	check(0, "last", "a")
	check(0, "last", "a", "--json")
	check(0, "wait", "a", "--print")
	check(1, "send", "a", "STDERR 0 "+text+" THEN EXIT 1")
	check(1, "wait", "a")

	asked := onTerminal(t, r, "send", "a", "WRITE "+text+" "+text+" THEN BASH "+text)
	asked.answer("[n]o: ", "y\n")
	asked.answer("[n]o: ", "")
	chat.Send("SAY " + text)
	r.OK("session", "set", "a", "--tag", "\u202e")
	harmless(terminal{r.Terminal(2*terminalColumns, 24, "ls")}.end(0), "ls")
	for _, args := range []string{"pending", "queue a", "history a", "session info a", "session tail a"} {
		check(0, strings.Fields(args)...)
	}
	check(0, "session", "allow", "a")
	harmless(asked.end(0), "send")

	chat.Say("SAY the end")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("\nthe end", ctrlC)
	harmless(strings.ReplaceAll(attach.Exits(0).Text(), "\n", ""), "attach")
	assert.NotRegexp(t, `\x1b\]0;title|\x1b\]52|[\x{9b}\x{202e}]`, attach.Raw())
	check(0, "show", "a", "--whole")
	check(0, "find", "a", "title")

	assert.Equal(t, text, rig.JSON[rig.Value](r, "send", "a", "SAY "+text).Str("reply"), "--json keeps the value")
}

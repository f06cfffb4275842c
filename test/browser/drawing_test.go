package browser

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const rawPane = ` [data-testid=raw] pre`

// newest waits until the turn's last row of a kind is drawn, and returns its selector.
func (p *tab) newest(chat *rig.Chat, s *site, kind string) (selector string) {
	p.t.Helper()
	for _, row := range rig.Ask[messages.Transcript](s.client, messages.ReadTranscript{SessionID: chat.ID}).Rows {
		if row.Kind == kind {
			selector = fmt.Sprintf(`[data-seq="%d"]`, row.Seq)
		}
	}
	p.await(selector)
	p.idle()
	return selector
}

// showsDiff waits for the lines of the diffs in a scope, each after its numbers.
func (p *tab) showsDiff(scope string, want ...string) {
	p.t.Helper()
	until(p, func(t assert.TestingT, got []string) { assert.Equal(t, want, got) }, `scope => [...document.querySelectorAll(scope + " [data-sign]")]
		.map(line => getComputedStyle(line, "::before").content.slice(1, -1) + "|" + line.textContent)`, scope)
}

func TestClaudeResultsAreDrawnTrulyAndCanBeSeenRaw(t *testing.T) {
	s := serve(t, rig.ClaudeWithTodos)
	chat := s.trusted("a", s.MCPServer("echo", rig.Healthy))
	chat.Say("hello")
	p := s.open(chat)
	unfold := func(script string) string {
		chat.Say(script)
		row := p.newest(chat, s, messages.RowTool)
		p.press(row, "")
		return row
	}
	returning := func(output string) string {
		return unfold("MCP echo ping " + string(jsonx.Must(jsonx.Object{"text": output})))
	}

	// What Markdown would garble.
	for _, output := range []string{
		"# note\nclass A:\n    def __init__(self): ...", "# note\nsteps:\n  - run: make\n    with: all",
		"# note\n- old\n+ new", "| a |\n|---|\n| 1 | 2 |",
	} {
		p.shows(returning(output)+" "+results+`[data-kind=markdown] > pre`, output)
	}

	const wrapped = `<ide_selection>dropped</ide_selection>{"result":"0) zero\n1) one\n\n~~~\n*code*\n~~~\na | b\n:-: | --:\n1 | 2"}`
	row := returning(wrapped)
	p.shows(row+` :is(ol[start="0"] li, .code-block pre)`, "zero", "one", "*code*")
	p.holds(`row => [...document.querySelectorAll(row + " td")].map(cell => getComputedStyle(cell).textAlign).join() === "center,right"`, row)
	p.press(row, "Raw")
	p.await(row+rawPane, "\n\n"+wrapped)
	p.lacks(row + " " + results)

	// Find goes back to what is drawn.
	p.do(chromedp.KeyEvent("f", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.write(findField, "zero")
	p.shows(findCount, "1 of 4") // the prompt, the input, the result and the reply
	p.press("search", "Next match")
	p.shows(row+" li", "zero", "one")
	p.press("search", "Close")

	row = unfold(`BASH printf '\033[31mred\033[0m \342\200\256'`)
	p.shows(row+" "+results, "red <U+202E>")
	p.press(row, "Raw")
	p.await(row+rawPane, "␛[31mred␛[0m <U+202E>")

	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 48, 32))))
	for _, script := range []string{"MCP echo picture", rig.ToolCall("Read", jsonx.Object{"file_path": s.Write(s.Path("a.png"), file.String())})} {
		p.holds(`row => document.querySelector(row + " .tool-body img")?.naturalWidth === 48`, unfold(script))
	}

	calls := len(p.texts(tools))
	chat.Say("AGENT SAY the report")
	row = p.newest(chat, s, messages.RowSubagent)
	p.press(row, "Input and result")
	p.await(row+" "+results, "the report")
	assert.Len(t, p.texts(tools), calls, "the subagent has a second row")

	todos := []jsonx.Object{{"content": "a", "status": "completed", "activeForm": "b"}}
	p.shows(unfold(rig.ToolCall("TodoWrite", jsonx.Object{"todos": todos, "odd": 1}))+" .badge", "Failed")
	p.lacks(rows + `[data-kind=plan]`)

	turn := chat.Send("SLEEP 600")
	p.await(tools, "sleep 600")
	p.press(composer, "Cancel turn")
	turn.Result()
	p.shows(p.newest(chat, s, messages.RowTool)+" .badge", "Cancelled")

	row = unfold(rig.ToolCall("Read", jsonx.Object{"file_path": "a.png", "long": strings.Repeat("word ", 14_000) + "the end"}))
	assert.NotContains(t, p.texts(row + " [data-testid=tool-input]")[0], "the end")
	p.press(row, "Load the rest")
	p.await(row+" [data-testid=tool-input]", "the end")
}

func TestClaudeRequestsShowAllThatWouldBeAllowed(t *testing.T) {
	s := serve(t, rig.Claude)
	chat := s.client.Named("a")
	p := s.open(chat)
	path := s.Write(s.Path("five.txt"), "one\ntwo\nthree\nfour\ntwo\n")
	answer := func(sent *rig.Sent, option string) {
		p.press(askingCard, option)
		sent.Reply()
	}

	sent := chat.Send(rig.ToolCall("Read", jsonx.Object{"file_path": path}) + " THEN " +
		rig.ToolCall("Edit", jsonx.Object{"file_path": path, "old_string": "two", "new_string": "2", "replace_all": true}))
	replaced := []string{"1 1| one", "2  |-two", "  2|+2", "3 3| three", "4 4| four", "5  |-two", "  5|+2"}
	p.showsDiff(askingCard, replaced...)
	answer(sent, "Allow")
	row := p.newest(chat, s, messages.RowTool)
	p.press(row, "")
	p.showsDiff(row, replaced...)

	sent = chat.Send(rig.ToolCall("Write", jsonx.Object{"file_path": path, "content": "one\nnew\u200b\n"}))
	p.showsDiff(askingCard, "1 1| one", "2  |-2", "3  |-three", "4  |-four", "5  |-2", "  2|+new<U+200B>")
	answer(sent, "Reject")
	p.await(p.newest(chat, s, messages.RowPermission), "Rejected: Write")

	sent = chat.Send("WRITE " + s.Path("a\u202etxt.sh") + " x")
	p.await(askingCard+" figcaption", "a<U+202E>txt.sh", "New file")
	answer(sent, "Reject")

	sent = chat.Send("BASH touch a\u202etxt.sh")
	p.shows(askingCard+" [data-testid=tool-input]", "touch a<U+202E>txt.sh")
	assert.NotContains(t, p.texts(`[data-testid=transcript]`)[0], "\u202e")
	answer(sent, "Reject")

	long := "touch " + strings.Repeat("a", 70<<10) + "z"
	sent = chat.Send("BASH " + long)
	p.shows(askingCard+" [data-testid=tool-input]", long)
	answer(sent, "Reject")

	chat.Say("TOOL EnterPlanMode {}")
	requests := s.Model.Requests()
	planFile := regexp.MustCompile(regexp.QuoteMeta(s.UserHome) + `/\.claude/plans/[\w-]+\.md`).FindString(requests[len(requests)-1].Messages)
	plan := "# Caching\n\n" + strings.Repeat("- a **step**\n", 12) + "\nThat is all."
	sent = chat.Send(rig.ToolCall("Write", jsonx.Object{"file_path": planFile, "content": plan}) + " THEN TOOL ExitPlanMode {}")
	p.shows(askingCard+" [data-testid=proposal] :is(h1, .markdown > p)", "Caching", "That is all.")
	p.shows(askingCard+" footer button", "Yes", "Yes, auto-accept edits", "No, keep planning")
	p.lacks(askingCard + " [data-testid=tool-input]")
	p.press(rows+":has("+askingCard+")", "Raw")
	p.await(askingCard+rawPane, `"plan":"# Caching\n\n- a **step**`)
	answer(sent, "No, keep planning")
}

func TestWordsAreMarkdownAndCanBeSeenRawAndCopiedOnAPhone(t *testing.T) {
	const body = "look\n\n0. zero\n1. **one**\n\n~~~\nmake all\n~~~\na | b\n--- | --:\n1 | 2 | extra"
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	p := s.open(chat)
	s.OK("send", "a", "[docs-bot] "+body)
	reply, card := p.newest(chat, s, messages.RowReply), p.newest(chat, s, messages.RowPrompt)
	chat.Say("THINK hm")
	for _, row := range []string{reply, card} {
		p.shows(row+` :is(ol[start="0"] li, pre, td)`, "zero", "one", "make all", "1", "2", "extra")
	}
	for row, want := range map[string]string{reply: body, card: "[docs-bot] " + body, p.newest(chat, s, messages.RowThought): "Let me think."} {
		p.press(row, "Raw")
		p.await(row+rawPane, want)
		p.press(row, "Raw")
		p.lacks(row + rawPane)
	}

	p.do(chromedp.EmulateViewport(390, 700, chromedp.EmulateMobile, chromedp.EmulateTouch))
	p.holds(`row => {
		const button = document.querySelector(row + " .code-block button"), box = button.getBoundingClientRect();
		return getComputedStyle(button).opacity === "1" && box.width >= 40 && box.right <= innerWidth &&
			box.left >= button.previousSibling.getBoundingClientRect().right;
	}`, reply)
	// A phone that reaches the daemon over plain HTTP has no clipboard API.
	eval[chromedp.Void](p, `() => {
		Object.defineProperty(window, "isSecureContext", {value: false});
		addEventListener("copy", () => { window.copied = String(getSelection()) });
	}`)
	p.press(reply, "Copy code")
	p.holds(`() => window.copied === "make all"`)
}

package browser

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const offered = composer + ` [role=listbox] [role=option]`

// centre is where an element is on the screen.
func (p *tab) centre(selector string) (x, y float64) {
	p.t.Helper()
	p.inView(selector)
	at := eval[[]float64](p, `selector => {
		const box = [...document.querySelectorAll(selector)].at(-1).getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`, selector)
	return at[0], at[1]
}

func (p *tab) dragFiles(stage input.DispatchDragEventType, over string, paths ...string) {
	p.t.Helper()
	x, y := p.centre(over)
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	_, err := chromedp.Call(p.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: stage, X: x, Y: y, Data: data})
	require.NoError(p.t, err)
}

// pastes reports whether the page lets the browser put in the text that comes with a picture.
func (p *tab) pastes(text, picture string) bool {
	p.t.Helper()
	return eval[bool](p, `(field, text, name) => {
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", text);
		clipboardData.items.add(new File(["x"], name, {type: "image/png"}));
		return document.querySelector(field).dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}));
	}`, draft, text, picture)
}

func TestClaudeComposer(t *testing.T) {
	s := serve(t, rig.Claude)
	for name, content := range map[string]string{
		".claude/commands/greet.md": "---\ndescription: Says hello\nargument-hint: [who]\n---\nSAY hello $ARGUMENTS\n",
		"my docs/road map.md":       "the way ahead", "src/main.go": "", "src/main_test.go": "",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(s.Path(name)), 0o700))
		s.Write(s.Path(name), content)
	}
	chat := s.trusted("a")
	p := s.open(chat)

	// Commands are offered before the first prompt, and with no agent running.
	p.write(draft, "/")
	p.await(offered, "/compact")
	s.client.Do(messages.Kill{SessionID: chat.ID})
	p.write(draft, "")
	p.do(chromedp.Reload())
	p.write(draft, "/gree")
	p.await(offered+"[aria-selected=true]", "/greet", "who", "Says hello")
	p.do(chromedp.KeyEvent(kb.Tab + "you"))
	p.enter(false)
	p.shows(replies, "hello you")
	p.idle()

	// Files are chosen with the keys, and Escape leaves the word as it is.
	p.write(draft, "see @main")
	p.shows(offered+" strong", "main.go", "main_test.go")
	p.do(chromedp.KeyEvent(kb.ArrowDown))
	p.holds(`field => document.getElementById(document.querySelector(field).getAttribute("aria-activedescendant"))
		.matches(":nth-child(2)[aria-selected=true]")`, draft)
	p.enter(false)
	p.enter(true)
	p.do(chromedp.KeyEvent("and me@main @mai"))
	p.await(offered)
	p.do(chromedp.KeyEvent(kb.Escape))
	p.lacks(offered)
	p.shows(draft, "see @src/main_test.go and me@main @mai")

	// A folder leads on to its files, and the agent reads a path with spaces.
	p.write(draft, "read @mydocs")
	p.shows(offered+" strong", "my docs/", "road map.md")
	p.do(chromedp.MouseClickXY(p.centre(offered + ":first-child")))
	p.shows(offered+" strong", "road map.md")
	p.do(chromedp.KeyEvent(kb.Tab))
	p.shows(draft, `read @"my docs/road map.md"`)
	p.enter(false)
	p.await(replies, "Echo:")
	assert.True(t, s.Model.Saw("the way ahead"))
	p.idle()

	// A file is dropped on the header. Another is sent before the page has read it. Neither is text.
	archive, table := "PK\x03\x04\x00"+strings.Repeat("\xff", 1<<20), "caf\xe9,1\n"
	dropped := s.Write(filepath.Join(s.Dir, "menu.csv"), table)
	p.dragFiles(input.DispatchDragEventTypeDragEnter, status, dropped)
	p.await(`[data-testid=drop-zone]`)
	p.dragFiles(input.DispatchDragEventTypeDrop, status, dropped)
	p.lacks(`[data-testid=drop-zone]`)
	p.shows(draftedFiles, "menu.csv")
	eval[chromedp.Void](p, `() => {
		const text = Blob.prototype.text, released = new Promise(release => window.release = release);
		File.prototype.text = function () { return released.then(() => text.call(this)) };
	}`)
	p.pickFiles(s.Write(filepath.Join(s.Dir, "my code.zip"), archive))
	p.send("here they are")
	p.shows(unsent+" [data-testid=attachment]", "menu.csv", "my code.zip")
	eval[chromedp.Void](p, `() => release()`)
	p.await(replies, "my_code.zip")
	asked, _ := s.Model.Await(s.Context(), func(r modelserver.Request) bool { return r.Turn && r.Contains("here they are") })
	paths := regexp.MustCompile(`stored at ([^"\\\s]+)`).FindAllStringSubmatch(asked.Messages, -1)
	require.Len(t, paths, 2)
	assert.Equal(t, sha256.Sum256([]byte(archive)), sha256.Sum256([]byte(s.Read(paths[1][1]))))
	assert.Contains(t, chat.Say("BASH wc -c < "+paths[0][1]), fmt.Sprint("Result: ", len(table)))

	// A choice shows its preview.
	turn := chat.Send(`TOOL AskUserQuestion {"questions":[{"question":"Which layout?","header":"Layout","multiSelect":false,"options":[` +
		`{"label":"Rows","description":"Stacked","preview":"+---+\n+---+"},{"label":"Columns","description":"Side by side","preview":"| | |"}]}]}`)
	p.shows(`[data-testid=choice-preview]`, "+---+\n+---+", "| | |")
	p.press(askingCard, "Columns")
	p.enter(false)
	assert.Contains(t, turn.Reply(), "Columns")

	// Typing on in a long draft leaves the end of the chat in view.
	p.idle()
	p.write(draft, strings.Repeat("a line\n", 8))
	p.do(chromedp.KeyEvent("more"))
	p.inView(replies)

	// Cells are pasted as text, and a copied picture as a file.
	assert.True(t, p.pastes("a\tb\n1\t2", "image.png"))
	assert.False(t, p.pastes("plot.png", "plot.png"))
	p.await(composer + ` li:only-child [aria-label="Remove plot.png"]`)

	// A phone keeps Send in reach, also below a queue, and a tap completes.
	chat.Send("GATE never")
	for range 5 {
		chat.Send("later")
	}
	p.await(queueHeader, "5 queued")
	p.do(chromedp.EmulateViewport(360, 560, chromedp.EmulateMobile, chromedp.EmulateTouch))
	var many []string
	for i := range 13 {
		many = append(many, s.Write(filepath.Join(s.Dir, fmt.Sprintf("the minutes of meeting %d.txt", i)), "words"))
	}
	p.pickFiles(many...)
	p.await(draftedFiles + ":nth-child(14)")
	p.write(draft, strings.Repeat("a line\n", 20)+"@")
	p.await(offered + ":nth-child(5)")
	p.inView(composer + ` [aria-label=Send]`)
	p.do(chromedp.KeyEvent("main"))
	p.shows(offered+" strong", "main.go", "main_test.go")
	p.tap(offered+":first-child", time.Now())
	p.await(draft, "@src/main.go")
	p.inView(composer + ` [aria-label=Send]`)
	p.holds(`() => { const row = document.querySelector(".settings"); return row.scrollWidth <= row.clientWidth }`)
}

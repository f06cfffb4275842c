package browser

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	cards     = `[data-testid=agent-card]`
	results   = `[data-testid=tool-result]`
	findField = `input[aria-label=Find]`
	findCount = `[data-testid=find-count]`
)

func TestClaudeToolResultsOfEachKind(t *testing.T) {
	s := serve(t, rig.Claude)
	chat := s.trusted("a", s.MCPServer("echo", rig.Healthy))
	chat.Say("hello")
	p := s.open(chat)
	// unfold runs a tool, opens its row and returns the row's selector.
	unfold := func(script string) string {
		chat.Say(script)
		row := fmt.Sprintf(`[data-seq="%s"]`, lastToolRow(s, chat))
		p.await(row + " " + tools)
		p.idle()
		p.lacks(row + " .tool-body")
		p.press(row, "")
		return row + " "
	}
	returning := func(output string) string {
		return unfold("MCP echo ping "+string(jsonx.Must(jsonx.Object{"text": output}))) + results
	}

	p.shows(returning(`{"result":"plain **words**"}`)+`[data-kind=text][data-error=false]`, "plain **words**")
	p.shows(returning(`{"error":{"code":7,"message":"no such ticket"}}`)+`[data-error=true]`, "no such ticket")
	p.shows(returning(`{"id":18014398509481985}`)+`[data-kind=verbatim] pre`, `{"id":18014398509481985}`)
	p.shows(returning(`{"content":[{"type":"text","text":"# Report\n- one\n- two"}]}`)+`[data-kind=markdown] :is(h1, li)`, "Report", "one", "two")

	list := returning(`[1,2,3,4,5,6,7,8,9]`) + `[data-kind=json]`
	const eightLines = "[\n  1,\n  2,\n  3,\n  4,\n  5,\n  6,\n  7,"
	p.shows(list+" pre", eightLines)
	p.press(list, "Show all 11 lines")
	p.shows(list+" pre", eightLines+"\n  8,\n  9\n]")

	p.shows(unfold(`BASH echo '{"result":"# as printed"}'`)+results+`[data-kind=verbatim] pre`, `{"result":"# as printed"}`)
	p.await(unfold(`BASH echo broken; exit 3`)+results+`[data-error=true]`, "broken")

	path := s.Path("notes.txt")
	chat.Say("WRITE " + path + " before")
	edit := unfold("TOOL Edit " + string(jsonx.Must(jsonx.Object{"file_path": path, "old_string": "before", "new_string": "after"})))
	p.shows(edit+`[data-testid=diff] :is(figcaption, [data-sign="-"], [data-sign="+"])`, "notes.txt", "-before", "+after")
}

func lastToolRow(s *site, chat *rig.Chat) (seq string) {
	for _, row := range rig.JSON[rig.Value](s.Rig, "show", chat.ID).List("rows") {
		if row.Is("kind", "tool") {
			seq = fmt.Sprint(row.At("seq"))
		}
	}
	return seq
}

// marks waits until Find's current match is this text, on screen in a row that holds around.
func (p *tab) marks(text, around string) {
	p.t.Helper()
	p.holds(`(text, around) => {
		const [range] = CSS.highlights.get("current-match") ?? [], box = range?.getBoundingClientRect();
		return String(range) === text &&
			!!document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)?.closest("[data-found=true]")?.textContent.includes(around);
	}`, text, around)
}

func TestFindSearchesTheWholeChatAsDrawn(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	chat.Say("SAY the disk is **nearly** full")
	chat.Say(strings.Repeat("BIG 1 THEN ", 150) + "BASH echo cache Nearly Full THEN SAY the end")
	p := s.open(chat)
	p.shows(replies, "the end")

	p.do(chromedp.KeyEvent("f", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.await(findField + ":focus")
	p.write(findField, "disk is NEARLY full")
	p.shows(findCount, "1 of 1") // not the prompt, which shows its asterisks
	p.marks("disk is nearly full", "the disk")

	p.write(findField, "nearly full")
	p.shows(findCount, "1 of 4") // the reply, a prompt, the command and its output
	p.do(chromedp.KeyEvent(kb.Enter))
	p.shows(findCount, "2 of 4")
	p.marks("Nearly Full", "BIG 1 THEN")
	p.press("search", "Previous match")
	p.shows(findCount, "1 of 4")
	p.press("search", "Previous match")
	p.shows(findCount, "4 of 4")
	p.await(`[data-found=true] `+results, "cache Nearly Full")
	p.marks("Nearly Full", "echo cache")

	p.write(findField, "tool_use_id")
	p.shows(findCount, "No matches")
	p.do(chromedp.KeyEvent(kb.Escape))
	p.lacks(findField)
	p.holds(`() => CSS.highlights.size === 0`)
}

func TestHostileTextStaysText(t *testing.T) {
	const (
		markup  = `<script>window.ran=1</script><img src=x onerror="window.ran=1"><iframe src=/frame></iframe><style>*{color:red}</style>`
		hostile = `look ` + markup + ` [one](javascript:window.ran=1) [two](JaVa&#115;cript:window.ran=1) <javascript:window.ran=1>` +
			` [three](data:text/html,x) ![four](http://127.0.0.1:%[1]s/remote.png) [safe](http://127.0.0.1:%[1]s/safe)`
	)
	s := serve(t, rig.Demo)
	_, port, _ := strings.Cut(s.access.Listen, ":")
	text := fmt.Sprintf(hostile, port)
	chat := s.client.Named("a")
	p := s.open(chat)
	s.OK("send", "a", "[some-bot] SAY "+text)
	chat.Say("THINK " + text)
	chat.Say("TODO " + markup + " THEN AGENT 0.01 " + markup)
	chat.Send("BASH echo " + markup)
	p.await(`[data-testid=permission]`, markup)
	p.press(`[data-testid=permission]`, "Allow")
	p.await(replies, "Pretended")
	p.idle()
	eval[chromedp.Void](p, `rows => document.querySelectorAll(rows + " [aria-expanded=false]").forEach(fold => fold.click())`, rows)
	p.lacks(rows + ` [aria-expanded=false]`)

	for _, place := range []string{replies, bubbles, cards, tools, ".plan", `[data-testid=chat]`} {
		p.await(place, "<script>window.ran=1</script>")
	}
	assert.Empty(t, p.texts(`:is(main, [data-testid=chat]) :is(script, img, iframe, style, [onerror])`))
	links := eval[[]string](p, `rows => [...document.querySelectorAll(rows + " a")].map(a => a.href + " " + a.rel)`, rows)
	assert.Contains(t, links, p.origin+"safe noopener noreferrer")
	for _, link := range links {
		assert.Regexp(t, `^http://.* noopener noreferrer$`, link)
	}
	assert.False(t, eval[bool](p, `() => "ran" in window || performance.getEntriesByType("resource").some(e => e.name.includes("remote.png"))`))
}

func TestPolicyStopsMarkupThatGotIn(t *testing.T) {
	s := serve(t, rig.Demo)
	p := s.open(s.client.Named("a"))
	p.provoked.Store(true)
	stopped := eval[string](p, `() => new Promise(resolve => {
		document.addEventListener("securitypolicyviolation", event => resolve(event.effectiveDirective));
		try {
			document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"}));
		} catch {}
		if (window.ran) resolve("nothing");
	})`)
	assert.Contains(t, stopped, "script")
	assert.NotEmpty(t, p.faults.All(), "every other test would notice a breach")
}

// inflate repeats the agent's output in a stopped daemon's log up to a number of records, faster than an agent could.
func inflate(s *site, chatID string, sample rig.Records, records int64) {
	path := filepath.Join(s.Home, "chats", chatID, "events.ndjson")
	log := []byte(s.Read(path))
	for seq, round := int64(bytes.Count(log, []byte("\n"))), 0; seq <= records; round++ {
		for _, r := range sample {
			msg := strings.ReplaceAll(string(r.Msg), "toolu_", fmt.Sprint("toolu_", round))
			log = fmt.Appendf(log, `{"seq":%d,"at":%d,"dir":"in","kind":%q,"msg":%s}`+"\n", seq, r.At, r.Kind, msg)
			seq++
		}
	}
	s.Write(path, string(log))
}

func TestHugeChatOpensAtItsEnd(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	chat.Say("COUNT 20 THEN BIG 1")
	sample := chat.Log(record.KindMessageChunk, "tool_call", "tool_call_update")
	s.SignalDaemon(syscall.SIGTERM)
	inflate(s, chat.ID, sample, 100_000)
	s.start(s.access.Listen)
	s.visit(s.access.AppURL).await(`[data-testid=chat]`) // it is listed once the longer log has been replayed
	chat = s.client.Find("a")
	chat.Say("SAY the end")
	assert.Greater(t, chat.Info().LastSeq, int64(100_000))

	p := s.open(chat)
	p.await(replies, "the end")
	p.inView(replies)
	drawn := len(p.texts(rows))
	assert.LessOrEqual(t, drawn, 200)
	assert.Less(t, p.received.Load(), int64(250_000), "bytes loaded")
	assert.Positive(t, p.received.Load())

	eval[chromedp.Void](p, `() => document.querySelector(".transcript .scroller").scrollTo(0, 0)`)
	p.holds(`(rows, drawn) => document.querySelectorAll(rows).length > drawn`, rows, drawn)
	p.press("main", "Jump to latest")
	p.await(replies, "the end")
	p.inView(replies)
}

package browser

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	absence     = `[data-testid=absence]`
	draftKept   = `[data-testid=kept-draft]`
	refusedPage = `[data-testid=refused]`
	rightsLine  = `[data-testid=rights]`
	stillLive   = working + `, main [data-state=running], main .spin, ` + askingCard
)

func (p *tab) choose(field, value string) {
	p.t.Helper()
	p.holds(`(field, value) => {
		const select = document.querySelector(field);
		select.value = value;
		select.dispatchEvent(new Event("change", {bubbles: true}));
		return select.value === value;
	}`, field, value)
}

func TestACancelledChatIsNotMadeAndADeletedOneSaysSo(t *testing.T) {
	s := serve(t, rig.Demo)
	s.Configure(jsonx.Object{"harnesses": jsonx.Object{"mute": jsonx.Object{"argv": []string{"sleep", "6001"}}}})
	require.NoError(t, os.Mkdir(filepath.Join(s.UserHome, "x"), 0o700))
	p := s.visit(s.access.AppURL)
	create := func(harness string) {
		p.press("nav", "New chat")
		p.write(`input[name=cwd]`, "~/x")
		p.choose(`select[name=harness]`, harness)
		p.press("dialog", "Create")
		p.await(listedChat("x"))
	}

	create("mute")
	s.AwaitProcess("sleep 6001")
	p.press("dialog", "Cancel")
	p.lacks(`dialog, [data-testid=chat]`)
	s.AssertGone("sleep 6001")
	assert.Empty(t, p.texts(toast))

	create("demo")
	p.shows("main h1", "x")
	chat := s.client.Find("x")
	assert.Equal(t, filepath.Join(s.UserHome, "x"), chat.Info().Cwd)
	chat.Say("WORKFLOW audit secs=600")
	chat.Send("BASH make")
	p.await(askingCard)
	p.write(draft, "my words")
	s.client.Do(messages.Kill{SessionID: chat.ID, Purge: true})
	p.shows(status, "Deleted")
	p.await(absence, "This chat was deleted")
	p.await(draftKept, "my words")
	p.await(`main [data-testid=work]`, "audit")
	p.lacks(stillLive)

	p.do(chromedp.Reload())
	p.shows(status, "Not found")
	p.await(draftKept, "my words")
	assert.NotContains(t, p.texts("main")[0], chat.ID)
}

func TestAChatWhoseHostGoesSaysSo(t *testing.T) {
	s, far := serve(t, rig.Demo), rig.Machine(t)
	far.Configure(jsonx.Object{"harnesses": jsonx.Object{"only-there": jsonx.Object{"argv": []string{"sleep", "1"}}}})
	far.StartDaemon()
	s.OK("fleet", "serve", "--name", "desk", "--listen", "127.0.0.1:0")
	far.OK("fleet", "join", s.OK("fleet", "invite", "box"))
	chat := far.Dial().Named("far")
	p := s.visit(s.access.AppURL)
	p.press(listedChat("box/far"), "box/far")

	p.press("nav", "New chat")
	p.choose(`select[name=host]`, "box")
	p.await(`select[name=harness]`, "only-there")
	p.choose(`select[name=host]`, "")
	p.lacks(`option[value=only-there]`)
	p.press("dialog", "Cancel")
	s.OK("new", "--host", "box", "--cwd", "~", "-m", "demo", "-n", "home")
	assert.Equal(t, far.UserHome, far.Dial().Find("home").Info().Cwd)

	startWork := func(workflow string) {
		chat.Say("WORKFLOW " + workflow + " secs=600")
		chat.Send("SLEEP 600")
		p.await(working)
		p.await(`main [data-state=running]`, workflow)
	}
	startWork("survey")
	p.write(draft, "my first words")
	far.SignalDaemon(syscall.SIGTERM)
	p.shows(status, "Unreachable")
	p.await(absence, "box has stopped")
	p.await(`main [data-testid=work]`, "survey")
	p.lacks(stillLive)
	p.shows(draft, "my first words")
	p.write(draft, "my words")

	chat = far.Up().Find(chat.ID)
	startWork("audit")
	p.lacks(absence)
	p.shows(draft, "my words")

	chat.Send("SAY queued")
	p.press(queuedRows, "Edit")
	p.write(queueEditor, "my edit")
	eval[chromedp.Void](p, `() => { document.hasFocus = () => false }`) // the person is in a terminal

	s.OK("fleet", "revoke", "box")
	p.shows(status, "Host removed")
	p.await(absence, "box was revoked")
	eval[chromedp.Void](p, `() => { delete document.hasFocus; dispatchEvent(new Event("focus")) }`)
	p.await(draftKept, "my edit", "my words")
	p.await(`main [data-testid=work]`, "audit")
	p.lacks(stillLive)
}

func TestEachTabKeepsItsOwnRights(t *testing.T) {
	s := serve(t, rig.Demo)
	old := s.access
	web, full := s.visit(old.URL), s.visit(old.AppURL)
	web.outage.Store(true)
	full.outage.Store(true)
	fresh := rig.Ask[messages.WebAccess](s.client, messages.GetWebAccess{Rotate: true})
	web.await(refusedPage)
	full.await(refusedPage)

	third := s.visit(fresh.AppURL)
	web.shows(rightsLine, "Connected with web rights")
	full.shows(rightsLine, "Connected")

	third.outage.Store(true)
	eval[chromedp.Void](third, `link => void (location.href = link)`, old.AppURL)
	third.await(refusedPage)
	full.do(chromedp.Reload())
	full.shows(rightsLine, "Connected")
	web.shows(rightsLine, "Connected with web rights")
	s.visit(web.origin).shows(rightsLine, "Connected")
	third.await(refusedPage)
}

// holdClock keeps the page's long timers from running, and returns a function that moves their clock on.
func (p *tab) holdClock() (advance func(ms int)) {
	p.t.Helper()
	eval[chromedp.Void](p, `() => {
		const set = setTimeout, clear = clearTimeout;
		window.held = new Map();
		window.setTimeout = (run, ms) => {
			const long = ms > 5000, id = set(long ? () => {} : run, ms);
			if (long) held.set(id, {run, ms});
			return id;
		};
		window.clearTimeout = id => { held.delete(id); clear(id) };
	}`)
	return func(ms int) {
		eval[chromedp.Void](p, `ms => { for (const [id, timer] of [...held]) if ((timer.ms -= ms) <= 0 && held.delete(id)) timer.run() }`, ms)
	}
}

func TestASilentDropIsNoticedWithinTwentySeconds(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	p := s.open(chat)
	p.outage.Store(true)
	advance := p.holdClock()
	chat.Send("SAY é THEN FLOOD 40000 THEN BASH make") // the long reply comes in pieces
	p.await(askingCard)

	daemon := s.Daemon().PID()
	s.Signal(daemon, syscall.SIGSTOP)
	defer s.Signal(daemon, syscall.SIGCONT)
	advance(20_000)
	p.await(offline)
	p.shows(status, "Not connected")

	s.Signal(daemon, syscall.SIGCONT)
	p.shows(status, "Waiting for you")

	// A daemon that knows no pulse is quiet for as long as it likes.
	eval[chromedp.Void](p, `() => {
		window.WebSocket = class extends WebSocket {
			constructor(url, protocols) { window.quiet = super(url, protocols.filter(name => !name.includes("pulse"))) }
		};
	}`)
	advance(20_000)
	p.holds(`() => window.quiet?.protocol === "acpmux.v1"`)
	p.shows(status, "Waiting for you")
	assert.True(t, eval[bool](p, `() => held.size === 0`), "the page waits for a pulse")
}

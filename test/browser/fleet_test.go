package browser

import (
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestPageMakesAChatOnAnotherHostAndOutlastsItsRestart(t *testing.T) {
	s, far := serveInsiders(t), rig.Machine(t)
	far.StartDaemon()
	s.OK("fleet", "serve", "--name", "desk", "--listen", "127.0.0.1:0")
	far.OK("fleet", "join", s.OK("fleet", "invite", "box"))
	repository := rig.NewRepository(t, far.Work)
	repository.Commit("Begin")
	far.Dial().Named("old")
	own, inOwn := s.insider(s.client, messages.ChatOptions{Name: "own"})
	p := s.open(own)
	p.await(`[data-testid=chat][data-name="box/old"]`)

	p.press("body", "New chat")
	p.shows(`select[name=host] option`, "desk (this one)", "box")
	p.choose(`select[name=host]`, "box")
	p.holds(`(folder) => document.querySelector("input[name=cwd]").value === folder`, far.Work)
	p.choose(`select[name=harness]`, "demo")
	p.write(`input[name=name]`, "x")
	p.await(`[data-testid=shared-checkout]`, "box/old")
	p.press("dialog", "Own worktree")
	p.press("dialog", "Create")
	p.lacks("dialog")
	p.holds(`() => decodeURIComponent(location.hash).includes("chat=box/")`)
	p.await(status)
	p.send("SAY before")
	p.shows(replies, "before")
	p.idle()
	made := far.Dial().Find("x").Info()
	assert.Equal(t, far.Work, made.Worktree.Repository)
	repository.In(made.Cwd).Write("far.txt", "from afar\n")
	p.press("main", "Changes")
	p.press(changed("far.txt"), "Comment on line 1")
	p.do(chromedp.KeyEvent("Half"))

	far.SignalDaemon(syscall.SIGTERM)
	p.await(`[data-testid=unreachable]`, "box")
	p.await(`[data-testid=absence]`, "box")
	p.do(chromedp.KeyEvent(" said"))
	p.shows(comment+" textarea", "Half said")
	p.press("main", "Changes")
	p.lacks(`[data-testid=chat][data-name="box/old"]`)
	usage := s.visit(s.access.AppURL + "&usage")
	usage.await(`[data-testid=out-of-reach]`, "box")
	far.Up().Find("x").Say("SAY meanwhile")
	usage.shows(`[aria-label="Dearest chats"] tbody :is(a, td:last-child)`, "box/x", "$0.02")
	p.shows(replies, "before", "meanwhile")
	p.lacks(`[data-testid=unreachable]`)
	p.send("SAY after")
	p.shows(replies, "before", "meanwhile", "after")
	p.shows(bubbles, "SAY before", "SAY meanwhile", "SAY after")
	p.idle()

	p.press("main", "Changes")
	p.shows(changed("far.txt")+" .line", "from afar")
	p.press(".toolbar", "Land")
	p.press("dialog", "Land")
	p.await(landing, "Landed 1 file on main")
	assert.Equal(t, "from afar\n", repository.Read("far.txt"))
	p.press(comments, "1 comment")
	p.await(comments, "Outdated")

	// A helper there stands under its lead here, and outlasts it while its host is away.
	inOwn.Do(messages.NewChat{Cwd: far.Work, Options: messages.ChatOptions{Name: "aide", Harness: "demo", Host: "box", Worktree: true}})
	for _, name := range []string{"x", "aide"} {
		chat := far.Dial().Find(name)
		repository.In(chat.Info().Cwd).Write("far.txt", name)
		chat.Say("SAY written")
	}
	p.await(listedChat("box/aide") + `[data-depth="1"]` + flag)
	p.shows(conflicts+" a", "box/aide")
	p.search("meanwhile")
	p.shows(hits+" .name", "box/x", "box/x")
	p.enter(false)
	p.marks("meanwhile", "meanwhile")
	p.press("nav", "Clear the search")
	p.press(listedChat("own"), "Actions for")
	p.press(chatMenu, "Delete")
	p.press("dialog", "Also delete its 1 helper")
	far.SignalDaemon(syscall.SIGTERM)
	p.await(`[data-testid=unreachable]`, "box")
	p.press("dialog", "Delete all")
	p.await("dialog .failure", "box/aide remains: ", "The rest is deleted.")
	p.press("dialog", "Cancel")
	p.lacks("dialog")
	p.search("written")
	p.await(`[data-testid=not-searched]`, "Out of reach", "box")
}

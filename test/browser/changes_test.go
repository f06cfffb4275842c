package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	totals    = `[data-testid=totals]`
	files     = `[data-testid=file]`
	comment   = files + ` [data-testid=comment]`
	comments  = `[data-testid=comments]`
	landing   = `[data-testid=landing]`
	conflicts = `[data-testid=conflicts]`
	savedWork = `[data-testid=saved]`
	flag      = ` [data-testid=conflict-flag]`
)

func changed(path string) string { return fmt.Sprintf(`%s[aria-label=%q]`, files, path) }

// repository makes the folder in which chats begin one, with these files in its first commit.
func (s *site) repository(content map[string]string) rig.Repository {
	s.t.Helper()
	repository := rig.NewRepository(s.t, s.Work)
	for name, text := range content {
		repository.Write(name, text)
	}
	repository.Commit("Begin")
	return repository
}

// branched makes a chat in a worktree, and returns that too.
func (s *site) branched(repository rig.Repository, name string) (*rig.Chat, rig.Repository) {
	s.t.Helper()
	chat := s.client.Create(messages.ChatOptions{Name: name, Worktree: true})
	return chat, repository.In(chat.Info().Cwd)
}

func (p *tab) delete(name string) {
	p.t.Helper()
	p.press(listedChat(name), "Actions for")
	p.press(chatMenu, "Delete")
	p.press("dialog", "Delete")
}

func TestCommentsOnChangesOutlastTurnsAndReloadsAndGoAsOnePrompt(t *testing.T) {
	const odd = `-a "b" <img src=x> 日本.txt`
	s := serve(t, rig.Demo)
	repository := s.repository(map[string]string{"cart.go": "one\ntwo\nthree\n", "old.md": "kept as it is\n"})
	chat, tree := s.branched(repository, "cart")
	tree.Git("mv", "old.md", "new.md")
	tree.Commit("Rename")
	tree.Write("cart.go", "one\n<b>2</b>\nthree\n")
	tree.Write(odd, "odd\n")
	tree.Write("logo.png", "\x00\x01")
	tree.Write("long.txt", strings.Repeat("again\n", 500))

	p := s.open(chat)
	p.await(`[data-testid=ties]`, "acpmux/cart")
	p.press("main", "Changes")
	p.await(totals, "5 files", "+502", "−1", "main")
	p.shows(changed("cart.go")+" .line", "one", "two", "<b>2</b>", "three")
	p.await(changed("logo.png"), "Binary")
	p.press(changed("long.txt"), "Show more")
	p.holds(`selector => document.querySelectorAll(selector).length === 500`, changed("long.txt")+" .line")
	p.press(".index", "new.md")
	p.await(changed("new.md"), "old.md → new.md", "Renamed")
	p.press(".index", "-a")
	p.press(changed(odd), "Comment on line 1")
	p.do(chromedp.KeyEvent("Why?"))
	p.press(changed("cart.go"), "Comment on removed line 2")
	p.do(chromedp.KeyEvent("Keep it." + kb.Escape + kb.ArrowDown + kb.Enter))
	p.holds(`() => document.activeElement.ariaLabel === "Comment on line 2 of cart.go"`)
	p.do(chromedp.KeyEvent("No"))

	// A comment follows its line.
	tree.Write("cart.go", "zero\none\n<b>2</b>\nthree\n")
	chat.Say("SAY moved")
	p.shows(comment+" header", "Line 1", "Removed line 2", "Line 3")
	p.do(chromedp.KeyEvent(" markup."))
	p.do(chromedp.Reload())
	p.shows(comment+" textarea", "Why?", "Keep it.", "No markup.")
	p.shows(`[data-testid=unsent-comments]`, "3")

	p.outage.Store(true)
	s.Crash()
	p.await(offline)
	p.press(comments, "Send to the agent")
	p.await(`[data-testid=unsent]`, "Why?")
	s.start(s.access.Listen)
	p.shows(bubbles, "SAY moved", `Please address these comments on the changes. Paths start at the top of the repository.

"-a \"b\" <img src=x> 日本.txt", line 1:
> odd
Why?

cart.go, removed line 2 (numbered as before the changes):
> two
Keep it.

cart.go, line 3:
> <b>2</b>
No markup.`)
	p.idle()
	assert.Equal(t, 2, s.client.Find("cart").Info().TurnCount)
	p.press("main", "Changes")
	p.await(changed("cart.go"), "zero")
	p.lacks(comments)

	// It does not pass to another line that reads the same.
	tree.Write("cart.go", "first\n}\nsecond\n}\n")
	p.press(".toolbar", "Refresh")
	p.await(changed("cart.go"), "second")
	p.press(changed("cart.go"), "Comment on line 4")
	tree.Write("cart.go", "first\n}\n")
	p.press(".toolbar", "Refresh")
	p.await(comment, "Line 4", "Outdated")
}

func TestChangesOfThousandsOfFilesAreDrawnAsTheyAreSeenAndKeepTheirPlace(t *testing.T) {
	const atTop = `async () => {
		const still = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
		do await still(); while (document.querySelector(".files [aria-busy=true]"));
		await still();
		const view = document.querySelector(".files > .scroller").getBoundingClientRect();
		const file = document.elementFromPoint(view.x + 200, view.y + 1).closest("section");
		return file?.querySelector(".line") ? file.ariaLabel + " " + (file.getBoundingClientRect().y - view.y) : "";
	}`
	s := serve(t, rig.Demo)
	repository := s.repository(map[string]string{"seed": "a\nb\n"})
	// Files that are committed and never written count as deleted, and spare the disk.
	blob, enter := repository.Git("rev-parse", "HEAD:seed"), []string{"update-index", "--add"}
	for i := range 5000 {
		enter = append(enter, "--cacheinfo", fmt.Sprintf("100644,%s,src/%04d.txt", blob, i))
	}
	repository.Git(enter...)
	repository.Git("commit", "-qm", "Many")
	chat := s.client.Named("many")
	p := s.visit(s.access.AppURL + "&changes&chat=" + chat.ID)
	p.await(totals, "5,000 files")
	p.await(changed("src/0000.txt") + " .line")
	eval[chromedp.Void](p, `() => { const view = document.querySelector(".files > .scroller"); view.scrollTop = view.scrollHeight / 2 }`)
	place := until(p, func(t assert.TestingT, got string) { assert.Regexp(t, `^src/2\d{3}`, got) }, atTop)
	assert.Less(t, eval[int](p, `() => document.querySelectorAll("*").length`), 2000)

	repository.Write("first.txt", "new\n")
	repository.Write("src/0001.txt", "a\nb\n")
	repository.Write("src/0002.txt", strings.Repeat("longer\n", 20))
	chat.Say("SAY more")
	p.await(totals, "+21", "−9,998")
	assert.Equal(t, place, eval[string](p, atTop))

	// Within a file, the line at the top stays there.
	const lineAtTop = `() => {
		const view = document.querySelector(".files > .scroller").getBoundingClientRect();
		return document.elementFromPoint(view.x + 200, view.y + 50).textContent;
	}`
	var numbered string
	for i := range 200 {
		numbered += fmt.Sprintln("line", i)
	}
	repository.Write("first.txt", numbered)
	p.write(`[aria-label="Filter files"]`, "first")
	p.press(".toolbar", "Refresh")
	p.await(".line", "line 199")
	eval[chromedp.Void](p, `async () => { document.querySelector(".files > .scroller").scrollTop = 1000; await new Promise(requestAnimationFrame) }`)
	line := eval[string](p, lineAtTop)
	repository.Write("first.txt", "three\nmore\nabove\n"+numbered)
	p.press(".toolbar", "Refresh")
	p.await(".line", "above")
	assert.Equal(t, line, eval[string](p, lineAtTop))

	// The daemon forgets what it has listed, as it does after an hour.
	spans, _ := filepath.Glob(filepath.Join(s.Home, "*", chat.ID, "looks", "*.span"))
	require.NotEmpty(t, spans)
	for _, span := range spans {
		require.NoError(t, os.Remove(span))
	}
	eval[chromedp.Void](p, `() => { const now = Date.now; Date.now = () => now() + 3_600_000 }`)
	p.write(`[aria-label="Filter files"]`, "SRC 4999")
	p.await(totals, "1 of 5,000 files")
	p.shows(files+" .line", "a", "b")
}

func TestAConflictIsFlaggedALandIsRefusedOrDoneAndDeletedWorkIsNamed(t *testing.T) {
	s := serve(t, rig.Demo)
	repository := s.repository(map[string]string{"price.txt": "1\n", ".gitignore": "notes\n"})
	rival, rivalTree := s.branched(repository, "rival")
	s.client.Named("plain")

	p := s.visit(s.access.AppURL)
	p.press("nav", "New chat")
	p.await(`[data-testid=shared-checkout]`, "plain works in this checkout too")
	p.write(`input[name=name]`, "mine")
	p.choose(`select[name=harness]`, "demo")
	p.press("dialog", "Own worktree")
	p.lacks(`[data-testid=shared-checkout]`)
	p.write(`input[name=base]`, "main")
	p.press("dialog", "Create")
	p.await(`[data-testid=ties]`, "acpmux/mine")
	mine := s.client.Find("mine")
	mineTree := repository.In(mine.Info().Cwd)
	mineTree.Commit("Think")
	mineTree.Write("price.txt", "2\n")
	rivalTree.Write("price.txt", "3\n")
	rivalTree.Write("notes", "mine\n")
	rival.Say("SAY three")
	mine.Say("SAY two")
	p.await(listedChat("mine") + flag)
	p.await(listedChat("rival") + flag)
	p.lacks(listedChat("plain") + flag)
	p.shows(conflicts, "Would conflict with rival in price.txt.")

	land := func(check string, ticks ...string) {
		p.press(".toolbar", "Land")
		p.write(`input[name=check]`, check)
		for _, tick := range ticks {
			p.press("dialog", tick)
		}
		p.press("dialog", "Land")
	}
	p.press("main", "Changes")
	p.await(changed("price.txt"), "Would conflict")
	land("echo costs $(cat price.txt); exit 1")
	p.await(landing, "the check failed", "costs 2")
	assert.Equal(t, "1\n", repository.Read("price.txt"))
	repository.Git("config", "commit.gpgSign", "true")
	repository.Git("config", "gpg.program", "no-such-signer")
	land("grep 2 price.txt", "Squash")
	p.await(landing, "Landed 1 file on main", "unsigned")
	repository.Git("config", "commit.gpgSign", "false")
	p.await(".empty", "No changes")
	assert.Equal(t, "2\n", repository.Read("price.txt"))
	assert.Equal(t, "2", repository.Git("rev-list", "--count", "main"))

	p.press(listedChat("rival"), "")
	p.press("main", "Changes")
	land(" ")
	p.await(landing, "conflict", "price.txt")
	p.press(changed("price.txt"), "Comment on line 1")
	p.do(chromedp.KeyEvent("Too dear."))
	p.press(landing, "Hand it to the agent")
	p.await(bubbles, "price.txt")
	p.idle()

	p.delete("rival")
	p.await(savedWork, "Deleted rival")
	p.do(chromedp.Reload())
	p.await(`[data-testid=kept-draft]`, "price.txt, line 1:\n> 3\nToo dear.")
	p.press(`[data-testid=kept-draft]`, "Discard")
	p.lacks(`[data-testid=kept-draft]`)
	p.await(savedWork, "Deleted rival")
	assert.Equal(t, "3", repository.Git("show", p.texts(savedWork + " code")[0]+":price.txt"))
	assert.FileExists(t, filepath.Join(p.texts(savedWork + " code")[1], "notes"))
	p.press(savedWork, "Dismiss")
	p.lacks(savedWork)
}

func TestAChatIsForkedIntoAWorktreeAndMovedOnceThatHasGone(t *testing.T) {
	s := serve(t, rig.Demo)
	repository := s.repository(map[string]string{"a": "a\n", ".gitignore": "out\n"})
	chat := s.client.Named("plan")
	chat.Say("SAY planned")
	p := s.open(chat)
	p.press(listedChat("plan"), "Actions for")
	p.press(chatMenu, "Fork into a worktree")
	p.press("dialog", "Lead")
	p.write(`input[name=base]`, repository.Git("rev-parse", "HEAD"))
	p.press("dialog", "Fork")
	p.await(`[data-testid=ties]`, "acpmux/plan-fork")
	p.await(toast, "it has none to land on")
	fork := s.client.Find("plan-fork")
	assert.True(t, fork.Info().Lead)

	require.NoError(t, os.RemoveAll(fork.Info().Cwd))
	p.do(chromedp.Reload())
	p.press(holdup, "Move the chat")
	p.press("dialog", "Move")
	p.lacks("dialog, " + holdup)
	assert.Equal(t, s.Work, fork.Info().Cwd)

	// A worktree stays for as long as a chat works in it.
	first, _ := s.branched(repository, "first")
	s.client.Do(messages.Fork{SessionID: first.ID, Options: messages.ForkOptions{Name: "second"}})
	p.delete("first")
	p.await(savedWork, "Deleted first", "stays, since another chat works in it")
	p.delete("second")
	p.lacks(savedWork)

	repository.Write("out/built", "")
	s.client.Do(messages.SetCwd{SessionID: fork.ID, Cwd: repository.Path("out")})
	p.press("main", "Changes")
	p.await(`[data-testid=unseen]`, "the files in out")
}

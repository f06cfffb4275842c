package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeConversationsAreAdoptedFromAListAndHandedBack(t *testing.T) {
	const (
		resting, running = "0b7e6c1a-52f4-4d0b-8a53-9c1d2e3f4a5b", "7c1f0d2b-52f4-4d0b-8a53-9c1d2e3f4a5b"
		options, filter  = `dialog [role=option]`, `dialog [role=combobox]`
		chosen           = options + `[aria-selected=true]`
	)
	s := serve(t, rig.Claude)
	claude := filepath.Join(s.UserHome, ".claude")
	for _, folder := range []string{"projects/p", "sessions"} {
		require.NoError(t, os.MkdirAll(filepath.Join(claude, folder), 0o700))
	}
	s.Write(filepath.Join(claude, "sessions/1.json"), string(jsonx.Must(jsonx.Object{"pid": os.Getpid(), "sessionId": running})))
	(&stored{s: s, path: filepath.Join(claude, "projects/p", resting+".jsonl")}).turn(0, "mend the <b>parser</b>", "Mended.")
	(&stored{s: s, path: filepath.Join(claude, "projects/p", running+".jsonl"), count: 10}).turn(0, "write the docs", "Written.")
	p := s.visit(s.access.AppURL)

	p.press("nav", "Adopt a conversation")
	p.shows(options+" .words", "write the docs", "mend the <b>parser</b>")
	p.await(chosen, s.Work, "Running")
	p.await("dialog fieldset", "still has this conversation open", "Go on with a copy", "Share it")
	p.write(`input[name=name]`, "docs")
	p.press("dialog footer", "Watch")
	p.shows(status, "Watching")
	p.shows(replies, "Written.")

	p.press("nav", "Adopt a conversation")
	p.await(chosen, "Chat docs")
	p.shows(`dialog [type=submit]`, "Open its chat")
	p.await(filter + ":focus")
	p.do(chromedp.KeyEvent(kb.ArrowDown))
	p.await(chosen, "mend the")
	p.write(filter, "nothing like it")
	p.await("dialog", "No conversation fits")
	p.write(filter, "PARSER mend")
	p.shows(options+" .words", "mend the <b>parser</b>")
	p.write(`input[name=name]`, "parser")
	p.enter(false)
	p.shows(replies, "Mended.")
	p.await(draft)

	p.act("parser", "Hand off")
	p.press("dialog", "Hand off")
	p.await("dialog code", "claude --resume "+resting)
	eval[chromedp.Void](p, `() => { navigator.clipboard.writeText = async text => { window.copied = text } }`)
	p.press("dialog", "Copy")
	assert.Equal(t, p.texts("dialog code")[0], eval[string](p, `() => window.copied`))
	p.press("dialog", "Close")
	p.shows(status, "Watching")

	remote := s.visit(s.access.URL)
	remote.press("nav", "Adopt a conversation")
	remote.await(`dialog [data-testid=unavailable]`)
}

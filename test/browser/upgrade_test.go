package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// startAnotherBuild starts a copy of the program whose page is in British English, which spares a compilation.
func (s *site) startAnotherBuild() {
	s.t.Helper()
	const ours, theirs = "<html lang=\"en\">\n  <head>", "<html lang=\"en-GB\"><head>"
	path, program := filepath.Join(s.Dir, "another"), strings.Replace(s.Read(rig.Binary()), ours, theirs, 1)
	syscall.ForkLock.RLock() // a child of another test would hold it open, and so keep it from running
	err := os.WriteFile(path, []byte(program), 0o700)
	syscall.ForkLock.RUnlock()
	require.NoError(s.t, err)
	if runtime.GOOS == "darwin" {
		require.NoError(s.t, exec.CommandContext(s.Context(), "codesign", "-f", "-s", "-", path).Run())
	}
	start := exec.CommandContext(s.Context(), path, "daemon", "start")
	start.Env = s.Env
	said, err := start.CombinedOutput()
	require.NoError(s.t, err, "%s", said)
}

func TestStalePageReloadsOnceThatLosesNothing(t *testing.T) {
	const asking, reloaded = `[data-testid=permission]`, `html[lang=en-GB] ` + status
	s := serveWithGrace(t, rig.Demo, longGraceMs)
	chat, other := s.client.Named("a"), s.client.Named("b")
	chat.Send("SAY before THEN ASK THEN SAY after")
	free, inDialog, cramped := s.open(chat), s.open(chat), s.open(other)
	free.press(asking, "Blue")
	inDialog.press("body", "New chat")
	inDialog.await("dialog[open]")
	cramped.refuseStorage()
	cramped.write(draft, "SAY in memory only")
	free.write(draft, "a draft")
	for _, p := range []*tab{free, inDialog, cramped} {
		p.mark()
		p.outage.Store(true)
	}

	s.SignalDaemon(syscall.SIGKILL)
	s.startAnotherBuild()
	free.await(reloaded)
	free.shows(draft, "a draft")
	free.shows(replies, "before")

	for name, p := range map[string]*tab{"inDialog": inDialog, "cramped": cramped} {
		s.backAfter(p, other.ID, name)
		assert.True(t, eval[bool](p, marked), "the %s tab was reloaded", name)
	}
	free.press(asking, "Answer")
	inDialog.press("dialog", "Cancel")
	cramped.press(composer, "Send")
	inDialog.await(reloaded)
	inDialog.shows(replies, "before", "after")
	inDialog.shows(`[data-testid=answered] dd`, "Blue")
	cramped.await(reloaded)
	cramped.shows(replies, "in memory only")
}

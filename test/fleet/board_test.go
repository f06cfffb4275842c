package fleet

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestBoardWorksWithAChatOfAHostThatGoesAndComesBack(t *testing.T) {
	t.Parallel()
	a := serve(t, "a")
	b := a.add("b")
	meet(a, b)
	repo := rig.NewRepository(t, b.Work)
	repo.Write("a.txt", "old\n")
	repo.Commit("first")
	far := b.Dial().Named("far")
	repo.Write("a.txt", "new\n")
	far.Send("SAY a needle THEN BASH make THEN SLEEP 600")
	board := a.Terminal(100, 24, "attach")
	board.Shows("╭─ b/far ─", "y allow")
	board.Type("y")
	board.Shows("✓ make")

	a.OK("daemon", "restart")
	b.OK("session", "rename", "far", "near") // which shows once the view is back
	board.Shows("╭─ b/near ─", "Enter steers it")
	board.Lacks("waiting for the")
	board.Type(rig.Enter, "SAY steered", rig.Enter, rig.Esc)
	board.Shows("not read yet", "Ctrl-X withdraw")
	board.Type(rig.Ctrl('x'))
	board.Shows("taken back")
	assert.Len(t, far.Log(record.KindSteerWithdrawn), 1)
	board.Type("/needle", rig.Enter)
	board.Shows("┃a needle")

	b.SignalDaemon(syscall.SIGTERM)
	board.Shows("unreachable: b", "host away", "waiting for the host b")
	board.Type("xy")
	board.Shows("not done: the host b is away")
	board.Type("d")
	board.Shows("Changes of b/near", "b is unreachable")
	b.StartDaemon()
	board.Shows("- old", "+ new")
	board.Type("qq")
	assert.Contains(t, board.Exits(0).Text(), "the draft is kept")
	assert.Zero(t, strings.Count(board.Raw(), "is gone"))

	again := a.Terminal(100, 24, "attach", "b/near")
	again.Shows("Ctrl-Y brings back the draft")
	again.Type(rig.Up)
	again.Shows("> SAY steered\n")
}

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestPanelOfWorkflowsIsLiveAndStopsTheOneThatItAskedAbout(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	a, b := c.Named("a"), c.Named("b")
	board := openBoard(t, r)
	board.Type("w")
	board.Shows("No workflow has run")
	a.Say("WORKFLOW audit secs=600")
	board.Shows("audit", "x stop")
	board.Type("x", rig.Esc, "y", rig.Down, "x")
	board.Shows("Stop audit in a?", "1 workflow running")
	b.Say("WORKFLOW lint secs=600") // which is listed above it
	board.Shows("2 workflows running")
	board.Type("y")
	board.Shows("cancelled", "1 workflow running")
	assert.Equal(t, "audit", awaitWorkflow(c, a, ended).Name)

	r.OK("daemon", "restart")
	r.OK("send", "b", "WORKFLOW later secs=600")
	board.Shows("later", "2 workflows running")
	board.Type("g", rig.Enter)
	board.Shows(chatBox("b"), inList)

	board.Type("u")
	board.Shows("Usage by chat", "total", "not a bill")
	board.Type("bbbt")
	board.Shows("Usage today, by harness", "HARNESS", "│ demo ")
	board.Type("qq")
	board.Exits(0)
}

func TestPanelOfChangesScrollsALargePatchAndFollowsTheChat(t *testing.T) {
	r := rig.Demo(t)
	repo := rig.NewRepository(t, r.Work)
	repo.Write("a.txt", "old\n")
	repo.Commit("first")
	chat := r.Up().Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	board := openBoard(t, r, chatBox("a"))
	board.Type("d")
	board.Shows("a has no changes")

	var long strings.Builder
	for i := range 12_000 {
		fmt.Fprintf(&long, "n%d\n", i+1)
	}
	repo.Write("long.txt", long.String())
	repo.Write("picture", "\x00\x01")
	chat.Say("SAVE a.txt new")
	board.Shows("3 files changed, 12001 lines added, 1 deleted")
	board.Type("g") // it keeps to the file that it showed first
	board.Shows("- old", "+ new")
	board.Type(rig.Down, rig.Enter)
	board.Shows("long.txt  file 2 of 3", "+ n1 ", "lines 1-18 of")
	board.Type(rig.PageDown)
	board.Shows("lines 18-35 of", "+ n35 ")
	board.Type("G")
	board.Shows("cut, since it is too large")
	board.Type(rig.Right)
	board.Shows("a binary file")
	board.Type(rig.Esc)
	board.Shows("3 files changed")

	r.OK("rm", "a")
	board.Shows("No chats yet")
}

func TestPanelOfSearchOpensAHitAtItsRow(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	old := c.Named("old")
	old.Say("SAY call parseConfig first")
	old.Say("FLOOD 6400 THEN SAY the end")
	r.OK("archive", "old")
	c.Named("recent").Say("SAY 設定を読む")
	board := openBoard(t, r, chatBox("recent"))

	board.Type("/seconf", rig.Enter) // before there is an answer
	board.Shows(chatBox("old"), "┃call parseConfig first", "↓ more")
	board.Type("/")
	board.Shows("/ seconf", "2 hits", "(archived)")
	board.Type(rig.Down, rig.Enter)
	board.Shows("┃> SAY call parseConfig")

	board.Type("/設定x")
	board.Shows("/ 設定x", "nothing matches")
	board.Type(rig.Backspace)
	board.Shows("2 hits", "recent")
	r.SignalDaemon(syscall.SIGKILL)
	board.Type(rig.Ctrl('u'), "the end", rig.Enter)
	board.Shows("│ waiting for the daemon")
	r.StartDaemon()
	board.Shows(chatBox("old"), "┃the end")
}

func TestPanelMakesAChatAsNewDoesAndKeepsWhatWasTyped(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"defaultHarness": "demo"})
	repo := rig.NewRepository(t, r.Work)
	repo.Write("a.txt", "old\n")
	repo.Commit("first")
	c := r.Up()
	c.Named("taken")
	board := openBoard(t, r)

	board.Type("c", "SAY one", rig.Ctrl('j'), "two", rig.Esc)
	board.Shows("Esc again closes the form", "demo; or")
	board.Type(rig.ShiftTab, " ", rig.Up, "taken", rig.Enter)
	board.Shows("not made: ", "Name      taken", "[x]", "> SAY one")
	r.SignalDaemon(syscall.SIGKILL)
	board.Shows("waiting for the daemon")
	board.Type(rig.Ctrl('u'), "fresh", rig.Enter)
	board.Shows("not made: the daemon is away")
	c = r.Up()
	board.Lacks("waiting for the daemon")
	board.Type(rig.Enter, rig.Enter)
	board.Shows(chatBox("fresh"), "│ one", inComposer)

	fresh := c.Find("fresh")
	require.NotNil(t, fresh.Info().Worktree)
	prompts := fresh.Log(record.KindUserMessage)
	require.Len(t, prompts, 1)
	assert.Contains(t, string(prompts[0].Msg), `"SAY one\ntwo"`)

	board.Type(rig.Esc, "c", rig.Enter)
	board.Shows(chatBox("work"), inComposer)
	assert.Equal(t, r.Work, c.Find("work").Info().Cwd)
	assert.Len(t, rig.Ask[messages.ChatList](c, messages.ListChats{}).Sessions, 3)
}

func TestPanelGivesUpOnAnAgentThatNeverStarts(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"mute": jsonx.Object{"argv": []string{"sleep", "601"}}}})
	c := r.Up()
	board := openBoard(t, r)
	board.Type("c", "SAY hello", rig.Tab, rig.Tab, "mute", rig.Enter)
	board.Shows("starting the agent")
	require.Eventually(t, func() bool { return len(r.Processes("sleep 601")) > 0 }, rig.Patience, rig.Poll)
	board.Type(rig.Esc)
	board.Shows("given up", "> SAY hello")
	r.AssertGone("sleep 601")
	board.Type(rig.Ctrl('u'), "demo", rig.Enter)
	board.Shows("│ hello", inComposer)
	assert.Len(t, rig.Ask[messages.ChatList](c, messages.ListChats{}).Sessions, 1)
}

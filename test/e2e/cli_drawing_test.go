package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestShowRawPrintsEachRowAsItCame(t *testing.T) {
	const prompt = "[docs-bot] BASH echo \x1b[31mred\x1b[0m THEN SAY **done**"
	r := rig.Demo(t)
	r.Up().Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	r.OK("send", "a", prompt)

	assert.Regexp(t, `✓ echo ␛\[31mred␛\[0m\n  red\n[^␛]*\ndone\b`, r.OK("show", "a"))
	assert.Regexp(t, `(?s)── \d+ prompt\n\[docs-bot\] BASH.* tool\n\{"command":.*\n\n.*␛\[31mred.* reply\s+\*\*done\*\*`, r.OK("show", "a", "--raw"))
	for _, row := range rig.JSON[rig.Value](r, "show", "a", "--raw").List("rows") {
		assert.Equal(t, row.Is("kind", "prompt"), row.Is("raw", prompt))
	}
}

func TestATerminalShowsAllOfARequestAndADoubledAnswerIsNotForTheNext(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	var long strings.Builder
	for n := range 60 {
		fmt.Fprintf(&long, "line%d\n", n+1)
	}
	path := r.Write(r.Path("long.txt"), long.String())
	script := "WRITE " + path + " new THEN BASH deploy\u202e"
	check := func(shown string) {
		t.Helper()
		assert.Regexp(t, `60 +- line60\n +1 \+ new\n`, shown)
		assert.Contains(t, shown, "Permission needed: deploy<U+202E>")
		decisions := chat.Log(record.KindPermissionDecision)
		assert.Contains(t, string(decisions[len(decisions)-1].Msg), "reject")
	}

	// Both lines are typed at once, so the second cannot have been meant for a request that comes of the first.
	send := onTerminal(t, r, "send", "a", script)
	send.answer("[n]o: ", "y\ny\n")
	send.answer("[n]o: ", "n\n")
	check(screen(send.end(0)))

	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Enter sends", script+"\r")
	attach.sees("[n]o, then Enter", "y\ry\r")
	attach.sees("Allow deploy", "n\r")
	attach.sees("── a ready", ctrlC)
	shown := attach.Exits(0).Text()
	check(shown[strings.LastIndex(shown, "> WRITE"):])
}

func TestATerminalShowsAHugeInputWholeBeforeItAsks(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	attach := onTerminal(t, r, "attach", "a")
	attach.sees("Enter sends", "")
	chat.Send("BASH deploy " + strings.Repeat("x", 70<<10) + " the very end")
	attach.answer("[n]o, then Enter", ctrlC) // emulating the screen at each frame would take long
	_, request, _ := strings.Cut(screen(attach.end(0)), "Permission needed")
	request, _, _ = strings.Cut(request, "[n]o, then Enter")
	assert.GreaterOrEqual(t, strings.Count(request, "x"), 70<<10)
	assert.Contains(t, request, "the very end")
}

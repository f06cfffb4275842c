package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestTheComposerSendsExactlyWhatWasTypedPastedAndEdited(t *testing.T) {
	r := rig.Demo(t)
	editor := r.Write(r.Path("editor.sh"), `[ -t 0 ] && [ -t 1 ] && echo "$1?" && read -r line && echo "$line" >> "$2"`)
	r.Env = append(r.Env, "EDITOR=/bin/sh "+editor+" more")
	r.Write(r.Path("my notes.md"), "notes")
	chat := r.Up().Named("a")
	attach := r.Terminal(80, 24, "attach", "a")
	attach.Shows("Enter sends")

	attach.Type("see @notes", rig.Tab)
	attach.Shows(`> see @"my notes.md"`)
	attach.Type(rig.Ctrl('j'))
	attach.Paste("all:\n\tcc 漢\a\n\x1b[1m\uFFFD 5% \x1b]no end")
	attach.Shows("      cc 漢␇")
	attach.Type(rig.Ctrl('g'))
	attach.Shows("more?")
	attach.Type("edited", rig.Enter)
	attach.Shows("no end\n  edited\n")
	long := strings.Repeat("a\tline\n", 101)
	attach.Paste(long)
	attach.Shows("edited[101 lines]")
	attach.Type(rig.Enter)
	attach.Shows("ready · est.")

	prompts := chat.Log(record.KindUserMessage)
	require.Len(t, prompts, 1)
	assert.Contains(t, string(prompts[0].Msg), string(jsonx.Must("see @\"my notes.md\" \nall:\n\tcc 漢\a\n\x1b[1m\uFFFD 5% \x1b]no end\nedited"+long)))
}

func TestTheComposersHistoryAndDraftOutlastTheRun(t *testing.T) {
	r := rig.Demo(t)
	client := r.Up()
	client.Named("a").Say("SAY hello")
	client.Named("b")
	first := r.Terminal(80, 24, "attach", "a")
	first.Shows("Enter sends")
	first.Type("/compa", rig.Tab)
	first.Shows("> /compact\n")
	first.Type(rig.Ctrl('w'), "/model", rig.Tab, "son", rig.Tab, rig.Enter)
	first.Shows("sonnet · default")
	first.Type("half a thought", rig.Ctrl('c'))
	first.Shows("Ctrl-Y brings it back")
	first.Type(rig.Ctrl('c'))
	assert.Contains(t, first.Exits(0).Text(), "the draft is kept")

	again := r.Terminal(80, 24, "attach", "a")
	again.Shows("Ctrl-Y brings back the draft")
	again.Type(rig.Ctrl('y'))
	again.Shows("> half a thought")

	other := r.Terminal(80, 24, "attach", "b")
	other.Shows("Enter sends")
	other.Type(rig.Up)
	other.Shows("> /model sonnet", "from another chat")
}

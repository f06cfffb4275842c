package rig

import (
	"os"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// SetHooks gives the work folder hooks of Claude Code. A command with the word "halting" or a reply with "finishing" stops
// its turn with "tools down", and a prompt with "blocking" is blocked with "no secrets". One with "warnme" gets the
// message "careful", and for one with "failme" the hook fails with "oops".
func (r *Rig) SetHooks() {
	hook := func(cases string) []jsonx.Object {
		return []jsonx.Object{{"hooks": []jsonx.Object{{"type": "command", "command": `read -r given; case "$given" in ` + cases + ` esac`}}}}
	}
	const stop = `echo '{"continue":false,"stopReason":"tools down"}';;`
	require.NoError(r.t, os.Mkdir(r.Path(".claude"), 0o700))
	r.Write(r.Path(".claude/settings.json"), string(jsonx.Must(jsonx.Object{"hooks": jsonx.Object{
		"PostToolUse": hook(`*halting*) ` + stop),
		"Stop":        hook(`*finishing*) ` + stop),
		"UserPromptSubmit": hook(`*blocking*) echo no secrets >&2; exit 2;; *warnme*) echo '{"systemMessage":"careful"}';; ` +
			`*failme*) echo oops >&2; exit 1;;`),
	}})))
}

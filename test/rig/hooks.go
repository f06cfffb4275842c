package rig

import (
	"os"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// SetHooks gives the work folder hooks of Claude Code. A command with the word "halting" or a reply with "finishing" stops
// its turn with "tools down", and a prompt with "blocking" is blocked with "no secrets".
func (r *Rig) SetHooks() {
	on := func(word, command string) []jsonx.Object {
		return []jsonx.Object{{"hooks": []jsonx.Object{{"type": "command", "command": `read -r given; case "$given" in *` + word + `*) ` + command + `;; esac`}}}}
	}
	const stop = `echo '{"continue":false,"stopReason":"tools down"}'`
	require.NoError(r.t, os.Mkdir(r.Path(".claude"), 0o700))
	r.Write(r.Path(".claude/settings.json"), string(jsonx.Must(jsonx.Object{"hooks": jsonx.Object{
		"PostToolUse":      on("halting", stop),
		"Stop":             on("finishing", stop),
		"UserPromptSubmit": on("blocking", "echo no secrets >&2; exit 2"),
	}})))
}

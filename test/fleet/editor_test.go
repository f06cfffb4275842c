package fleet

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestEditorKeepsARemoteChatWhileItsHostIsAway(t *testing.T) {
	a, _, c := trio(t)
	local := c.Dial().Named("x")
	cmd := exec.CommandContext(a.Context(), rig.Binary(), "acp")
	cmd.Env = a.Env
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	send := func(format string, args ...any) {
		_, err := fmt.Fprintf(in, `{"jsonrpc":"2.0",`+format+"}\n", args...)
		require.NoError(t, err)
	}
	var shown strings.Builder
	lines := bufio.NewScanner(out)
	await := func(path string, value any) rig.Value {
		t.Helper()
		for lines.Scan() {
			frame := rig.Decode[rig.Value](t, lines.Bytes())
			if shown.WriteString(frame.Str("params.update.content.text")); frame.Is(path, value) {
				return frame
			}
		}
		t.Fatalf("the editor never got %s = %v; it shows %q", path, value, &shown)
		return rig.Value{}
	}
	allow := func(request rig.Value) {
		send(`"id":%s,"result":{"outcome":{"outcome":"selected","optionId":"allow_once"}}`, request.At("id"))
	}
	const prompt = `"id":%d,"method":"session/prompt","params":{"sessionId":"c/x","prompt":[{"type":"text","text":%q}]}`

	send(`"id":1,"method":"session/load","params":{"sessionId":"c/x"}`)
	await("id", 1)
	send(prompt, 2, "BASH make THEN SAY one")
	request := await("method", "session/request_permission")
	c.link.cut()
	a.lacks("c", "silent")
	allow(request)
	send(prompt, 3, "SAY never")
	assert.Equal(t, "fleet.unreachable", await("id", 3).Str("error.data.reason"))
	c.link.heal()
	allow(await("method", "session/request_permission"))
	assert.Equal(t, "end_turn", await("id", 2).Str("result.stopReason"))

	// Its own daemon comes back before the chat's host does.
	c.link.cut()
	a.SignalDaemon(syscall.SIGTERM)
	local.Say("SAY two")
	a.StartDaemon()
	send(prompt, 4, "SAY never")
	assert.Equal(t, "fleet.unreachable", await("id", 4).Str("error.data.reason"))
	c.link.heal()
	await("params.update.content.text", "two")
	assert.Equal(t, "oneSAY twotwo", shown.String())
	require.NoError(t, in.Close())
	assert.NoError(t, cmd.Wait())
}

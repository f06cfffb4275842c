package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestANameThatAChatOnceHadIsNoPrefix(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	for _, name := range []string{"job1", "job10", "old", "older"} {
		c.Named(name)
	}
	assert.Equal(t, "deleted job1\n", r.OK("session", "stop", "job1", "--purge"))
	r.OK("session", "rename", "old", "new")
	for range 2 {
		assert.Equal(t, 4, r.Run("session", "stop", "job1", "--purge").Code)
		assert.Equal(t, 4, r.Run("send", "old", "hello").Code)
		r.Crash()
		c = r.Up()
	}
	assert.Equal(t, "stopped job10\n", r.OK("session", "stop", "jo"), "other prefixes work, and the output names the chat")

	again := c.Named("job1")
	assert.Equal(t, again.ID, c.Find("job1").ID)
}

func TestEnsuresAtOnceAllGetOneChat(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("x0-longer")
	for round := range 5 {
		var commands []*rig.Command
		for range 4 {
			commands = append(commands, r.Start("ensure", fmt.Sprint("x", round), "-m", "demo", "--json"))
		}
		ids, created := map[string]bool{}, 0
		for _, command := range commands {
			result := command.Wait()
			require.Zero(t, result.Code, "%+v", result)
			assert.Empty(t, result.Stderr)
			chat := rig.Decode[rig.Value](t, []byte(result.Stdout))
			ids[chat.Str("sessionId")] = true
			if chat.Is("created", true) {
				created++
			}
		}
		assert.Len(t, ids, 1)
		assert.Equal(t, 1, created)
	}

	other := r.Run("ensure", "x0", "-m", "demo", "--policy", "approve-all", "--cwd", r.Dir)
	assert.Equal(t, rig.Result{Stdout: "x0\n", Stderr: "x0 exists already, so this is not applied: --policy approve-all (it has ask), --cwd " + r.Dir + " (it has " + r.Work + ")\n"}, other)
}

// A name is claimed before its chat is listed, and meanwhile must not pass for the beginning of another.
func TestANameBeingGivenIsNoPrefix(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a0-longer")
	other := r.Wire()
	made := w.Send("session/new", `{"cwd":%q,"_meta":{"acpmux":{"name":"a0","harness":"demo"}}}`, r.Work)
	if second := other.Await("id", other.Send("session/new", `{"cwd":%q,"_meta":{"acpmux":{"name":"a0","harness":"demo"}}}`, r.Work)); second.Has("error") {
		assert.Equal(t, "name_taken", second.Str("error.data.reason"))
	}
	assert.Equal(t, "a0", other.Call("_acpmux/info", `{"sessionId":"a0"}`).Str("name"))
	w.Await("id", made)
}

// restarting stands between a command and the daemon. It lets the first prompts through, but says that their chat restarted.
func restarting(t *testing.T, r *rig.Rig, prompts int) (socket string) {
	socket = filepath.Join(r.Dir, "between.sock")
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	aside, daemon := r.Wire(), r.Socket
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, _ := net.Dial("unix", daemon)
			go func() { _, _ = io.Copy(client, server) }()
			for lines := bufio.NewScanner(client); lines.Scan(); {
				request := jsonx.Lenient[rig.Value](lines.Bytes())
				if prompts == 0 || !request.Is("method", "session/prompt") {
					_, _ = fmt.Fprintln(server, lines.Text())
					continue
				}
				prompts--
				_, _ = fmt.Fprintln(aside, lines.Text())
				_, _ = fmt.Fprintf(client, `{"id":%s,"error":%s}`+"\n", request.At("id"), jsonx.Must(rpcerr.ChatRestarted("restarted")))
			}
			_ = server.Close()
		}
	}()
	return socket
}

func TestAttachRunsAPromptOnceWhoseChatRestarts(t *testing.T) {
	for restarts, shown := range map[int]string{1: "\nfirst\n", 3: "it may have arrived"} {
		t.Run(fmt.Sprint(restarts), func(t *testing.T) {
			r := rig.Demo(t)
			chat := r.Up().Named("a")
			r.Env = append(r.Env, "ACPMUX_SOCKET="+restarting(t, r, restarts))
			attach := onTerminal(t, r, "attach", "a")
			attach.sees("Enter sends", "SAY first\r")
			attach.sees(shown, "\r/queue SAY second\r")
			attach.sees("\nsecond\n\n── a ready", ctrlD)
			attach.end(0)
			assert.Equal(t, "firstsecond", chat.Log().Text())
		})
	}
}

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func descriptors(t *testing.T, pid int, kind string) (count int) {
	t.Helper()
	paths, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	require.NoError(t, err)
	for _, path := range paths {
		if target, _ := os.Readlink(path); strings.Contains(target, kind) {
			count++
		}
	}
	return count
}

func TestAChatThatWakesWithoutDescriptorsKeepsItsName(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("a").Say("SAY before")
	r.SignalDaemon(syscall.SIGTERM)
	c := r.Up()
	c.Do(messages.WatchChats{})

	var usual unix.Rlimit
	require.NoError(t, unix.Prlimit(r.Daemon().PID(), unix.RLIMIT_NOFILE, nil, &usual))
	require.NoError(t, unix.Prlimit(r.Daemon().PID(), unix.RLIMIT_NOFILE, &unix.Rlimit{Max: usual.Max}, nil))
	refusal := c.Refused(messages.Prompt{SessionID: "a", Blocks: messages.Text("SAY lost")})
	listed := rig.Ask[messages.ChatList](c, messages.ListChats{}).Sessions
	require.NoError(t, unix.Prlimit(r.Daemon().PID(), unix.RLIMIT_NOFILE, &usual, nil))

	assert.Equal(t, "storage_failed", refusal.Reason())
	assert.Equal(t, "a", listed[0].Name)
	assert.Contains(t, listed[0].Fault, "too many open files")
	assert.Equal(t, "name_taken", c.Refused(messages.NewChat{Cwd: r.Work, Options: messages.ChatOptions{Name: "a", Harness: "demo"}}).Reason())
	assert.Equal(t, "History: SAY before | HISTORY", c.Find("a").Say("HISTORY"), "it recovers as soon as it is asked")
}

func TestWatchedChatsShareOneNotifier(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"claude": messages.Harness{Kind: messages.KindClaude, Argv: []string{"claude"}}}})
	c := r.Up()
	before := descriptors(t, r.Daemon().PID(), "inotify")
	project := filepath.Join(r.UserHome, ".claude", "projects", "p")
	require.NoError(t, os.MkdirAll(project, 0o700))
	say := func(id, text string) {
		file, err := os.OpenFile(filepath.Join(project, id+".jsonl"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		require.NoError(t, err)
		_, err = fmt.Fprintf(file, `{"type":"user","uuid":%q,"cwd":%q,"message":{"content":%q}}`+"\n", uuid.NewString(), r.Work, text)
		require.NoError(t, errors.Join(err, file.Close()))
	}
	var chats []*rig.Chat
	for i := range 150 { // more than the 128 instances that a user has by default
		id := fmt.Sprint("c", i)
		say(id, "first")
		c.Do(adoption(id, messages.Adoption{AgentSessionID: id, Watch: true}))
		chats = append(chats, c.Find(id))
	}
	assert.Equal(t, before+1, descriptors(t, r.Daemon().PID(), "inotify"))
	for _, i := range []int{0, 149} {
		say(fmt.Sprint("c", i), "second")
		chats[i].Await(record.KindUserMessage, "second")
	}
}

func TestTheOwnerCanStopADaemonWhoseClientsWantAllItsDescriptors(t *testing.T) {
	r := rig.Demo(t)
	limited := exec.Command("/bin/sh", "-c", `ulimit -n 80; exec "$0" daemon start`, rig.Binary())
	limited.Env, limited.Dir = r.Env, r.Work
	require.NoError(t, limited.Run())
	for range 100 {
		w := r.Wire()
		w.Await("id", w.Send("_acpmux/harnesses", `{}`))
	}
	assert.Contains(t, r.OK("daemon", "shutdown"), "stopped the daemon")
}

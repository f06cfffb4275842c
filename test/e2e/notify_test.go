package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// hook is a URL that takes notifications, if they come with its header.
type hook struct {
	rig    *rig.Rig
	target jsonx.Object
	posts  journal.Journal[alert.Message]
}

func newHook(t *testing.T, r *rig.Rig) *hook {
	t.Helper()
	h := &hook{rig: r}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if request.Method != http.MethodPost || request.Header.Get("Authorization") != "SECRET" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		h.posts.Add(jsonx.Lenient[alert.Message](body))
	}))
	t.Cleanup(server.Close)
	h.target = jsonx.Object{"url": server.URL + "/SECRET", "headers": jsonx.Object{"Authorization": "SECRET"}}
	return h
}

// until waits for an event, and returns the texts of all so far.
func (h *hook) until(event string) (texts []string) {
	h.posts.Await(h.rig.Context(), func(m alert.Message) bool { return m.Event == event })
	for _, m := range h.posts.All() {
		texts = append(texts, m.Text)
	}
	return texts
}

func TestNotificationsPassAHungTargetAndNoRestartRepeatsThem(t *testing.T) {
	r := rig.Demo(t)
	h := newHook(t, r)
	r.Configure(jsonx.Object{"notify": []jsonx.Object{
		{"command": []string{"sh", "-c", "sleep 601 & wait"}},
		{"command": []string{"sh", "-c", `cat >> "$0"; env >> "$0.env"; sleep 602`, r.Path("told")}, "on": []string{"permission"}},
		h.target,
	}})
	r.StartDaemon()
	const words = "echo $(touch pwned) `touch pwned`"
	r.OK("new", "-d", "-m", "demo", "-n", "seen")
	onTerminal(t, r, "send", "seen", "COUNT 1").end(0)
	r.OK("new", "-d", "-m", "demo", "-n", "asks", "BASH "+words)
	asked := "asks needs permission: " + words
	require.Equal(t, []string{asked}, h.until("permission"))

	r.AwaitProcess("sleep 601")
	r.AwaitProcess("sleep 602")
	r.SignalDaemon(syscall.SIGKILL)
	r.StartDaemon()
	r.AssertGone("sleep 60")
	r.OK("daemon", "restart")
	r.OK("send", "seen", "COUNT 2")
	assert.Equal(t, []string{asked, "seen finished: 1 2"}, h.until("done"))

	told := rig.Decode[rig.Value](t, []byte(r.Read(r.Path("told"))))
	assert.Equal(t, []string{"permission", "asks", asked}, []string{told.Str("event"), told.Str("name"), told.Str("text")})
	assert.True(t, told.Has("sessionId") && told.Has("at"))
	assert.NotContains(t, r.Read(r.Path("told.env")), "pwned")
}

func TestNotifyTestAndDoctorTellHowEachTargetFaresAndNoSecret(t *testing.T) {
	r := rig.Demo(t)
	r.StartDaemon()
	none := r.Run("notify", "test")
	assert.Equal(t, 1, none.Code)
	assert.Contains(t, none.Stderr, "no target is configured")

	h := newHook(t, r)
	r.Configure(jsonx.Object{"notify": []jsonx.Object{h.target}})
	assert.Contains(t, r.OK("notify", "test"), "sent")
	assert.Len(t, h.until("test"), 1)

	r.Configure(jsonx.Object{
		"notify":         []jsonx.Object{h.target, {"url": h.target["url"]}, {"command": []string{"sh", "-c", "echo no display >&2; exit 2"}}},
		"dailyBudgetUsd": 5, "harnesses": jsonx.Object{"other": jsonx.Object{"argv": []string{"absent"}}},
	})
	tried, doctor := r.Run("notify", "test"), r.Run("doctor")
	assert.Equal(t, 1, tried.Code)
	assert.Contains(t, doctor.Stdout, "these may report none: other")
	for _, output := range []string{tried.Stdout, doctor.Stdout} {
		lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return !strings.Contains(line, "notify[") })
		require.Len(t, lines, 3)
		assert.True(t, strings.HasPrefix(lines[0], "ok"), lines[0])
		assert.Contains(t, lines[1], "it answered 403 Forbidden")
		assert.Contains(t, lines[2], "it exited with status 2: no display")
	}
	assert.Contains(t, r.Daemon().Stderr(), "a notification failed")
	assert.NotContains(t, tried.Stdout+doctor.Stdout+r.Daemon().Stderr()+r.Read(r.Home+"/alerts.ndjson"), "SECRET")
}

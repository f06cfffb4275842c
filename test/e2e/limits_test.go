package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func awaitStatus(t *testing.T, c *rig.Client, holds func(*messages.DaemonStatus) bool) {
	t.Helper()
	require.Eventually(t, func() bool {
		status, err := c.GetStatus(t.Context(), messages.GetStatus{})
		return err == nil && holds(status)
	}, rig.Patience, rig.Poll)
}

func TestEachListenerRefusesConnectionsPastItsLimit(t *testing.T) {
	s := startSite(t, jsonx.Object{"maxConnections": 2, "metrics": true}) // which holds one connection
	s.open("").prove("")
	s.open("").prove("")
	assert.Equal(t, "too_many_connections", s.open("").call("initialize", `{}`).Str("error.data.reason"))

	last := s.r.Dial()
	assert.Equal(t, "too_many_connections", s.r.Wire().Refused("initialize", `{}`).Str("data.reason"))
	assert.Equal(t, "too_many_connections", s.r.Wire().Await("id", nil).Str("error.data.reason"), "a client that says nothing")
	result := s.r.Run("ls")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "maxConnections")
	s.awaitMetric("acpmux_connections 4")

	require.NoError(t, last.Close())
	s.awaitMetric("acpmux_connections 3")
	assert.Regexp(t, `connections\W+4\nslow clients\W+0\nrestarts\W+none\n`, s.r.OK("daemon", "status"))
}

func deep(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }

func TestARequestThatNestsTooDeeplyIsRefusedByItsID(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Named("one")
	w := r.Wire()
	const params, around = `{"sessionId":"one","prompt":[{"type":"text","text":"SAY hi","x":%s}]}`, 4
	for _, levels := range []int{jsonx.MaxDepth - around + 1, 9995, 1_000_000} {
		assert.Equal(t, "message.too_deep", w.Refused("session/prompt", params, deep(levels)).Str("data.reason"))
	}
	assert.Equal(t, "end_turn", w.Call("session/prompt", params, deep(jsonx.MaxDepth-around)).Str("stopReason"))
}

func TestWhatAnAgentNestsTooDeeplyIsCutAndCanBeReadAgain(t *testing.T) {
	r := rig.Demo(t)
	var calls string
	for _, levels := range []int{9990, 9995, 100_000} {
		calls += fmt.Sprintf(`{"type":"assistant","message":{"id":"m","content":[{"type":"tool_use","id":"t%d","name":"X","input":{"a":%s}}]}}`+"\n", levels, deep(levels))
	}
	c := r.Up()
	const insert = `"$@" | while read -r line; do [[ $line == *'"type":"result"'* ]] && printf '%s\n' "$(<"$0")"; printf '%s\n' "$line"; done`
	demo := rig.Ask[messages.HarnessList](c, messages.ListHarnesses{}).Harnesses["demo"]
	demo.Argv = append([]string{"bash", "-c", insert, r.Write(r.Path("calls"), calls)}, demo.Argv...)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"demo": demo}})
	c.Named("one").Say("SAY hi")
	r.Crash()

	log := r.Up().Find("one").Log()
	assertGapless(t, log)
	assert.Equal(t, 3, strings.Count(r.Wire().Call("_acpmux/events", `{"sessionId":"one","kinds":["tool_call"]}`).String(), jsonx.Pruned))
	r.Wire().Call("session/load", `{"sessionId":"one"}`)
	assert.Contains(t, r.OK("show", "one"), "hi")
}

func TestStatusCountsAClientThatDoesNotRead(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	c.Named("one")
	stalled, err := net.Dial("unix", r.Socket)
	require.NoError(t, err)
	defer stalled.Close()
	_, err = io.WriteString(stalled, `{"id":1,"method":"session/prompt","params":{"sessionId":"one","prompt":[{"type":"text","text":"FLOOD 4000000"}]}}`+"\n")
	require.NoError(t, err)
	awaitStatus(t, c, func(s *messages.DaemonStatus) bool { return s.SlowClients == 1 && s.Connections == 2 })
	go func() { _, _ = io.Copy(io.Discard, stalled) }()
	awaitStatus(t, c, func(s *messages.DaemonStatus) bool { return s.SlowClients == 0 && s.Connections == 2 })
}

func (s site) inside(path, token string) (int, string) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, "http://"+s.listen+path, nil)
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(body)
}

func (s site) awaitMetric(line string) {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		_, body := s.inside("/metrics", s.token)
		return strings.Contains(body, "\n"+line+"\n")
	}, rig.Patience, rig.Poll, line)
}

func TestMetricsAndProfilesNeedTheToken(t *testing.T) {
	s := startSite(t, jsonx.Object{"metrics": true})
	s.r.Dial().Named("one")
	for _, line := range []string{"acpmux_chats 1", "acpmux_live_agents 1", "acpmux_slow_clients 0", `acpmux_actor_restarts_total{kind="harness"} 0`} {
		s.awaitMetric(line)
	}
	const gzip = "\x1f\x8b"
	for path, want := range map[string]string{
		"/metrics": "go_goroutines", "/debug/pprof/": "heap\n", "/debug/pprof/heap": gzip, "/debug/pprof/profile?seconds=1": gzip,
		"/debug/pprof/goroutine?debug=1": "goroutine profile", "/debug/pprof/nope": "no such profile", "/debug/pprof/profile?seconds=0": "seconds must",
	} {
		status, _ := s.inside(path, "wrong")
		assert.Equal(t, http.StatusUnauthorized, status, path)
		_, body := s.inside(path, s.token)
		assert.Contains(t, body, want, path)
	}
}

func TestMetricsAndProfilesAreOffByDefault(t *testing.T) {
	s := startSite(t, jsonx.Object{})
	for _, path := range []string{"/metrics", "/debug/pprof/heap"} {
		status, body := s.inside(path, s.token)
		assert.Equal(t, http.StatusNotFound, status)
		assert.Contains(t, body, `"metrics": true`)
	}
}

func TestTheDaemonsLogIsStructuredAndBounded(t *testing.T) {
	r := rig.Demo(t)
	const bound = 5 << 20
	noisy := jsonx.Object{}
	for i := range 120 { // each is a warning, and together they fill the log twice over
		noisy[fmt.Sprint(i, strings.Repeat("k", 100<<10))] = 1
	}
	r.Configure(noisy)
	r.StartDaemon()
	var logs []string
	require.Eventually(t, func() bool {
		logs, _ = filepath.Glob(filepath.Join(r.Home, "daemon*.log"))
		return len(logs) == 2
	}, rig.Patience, rig.Poll)
	r.SignalDaemon(syscall.SIGTERM)
	require.Greater(t, len(r.Daemon().Stderr()), 2*bound)
	for _, path := range logs {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.LessOrEqual(t, info.Size(), int64(bound))
		for line := range strings.Lines(r.Read(path)) {
			entry := rig.Decode[rig.Value](t, []byte(line))
			require.True(t, entry.Has("level") && entry.Has("time") && entry.Has("message"), "%.200s", line)
		}
	}
}

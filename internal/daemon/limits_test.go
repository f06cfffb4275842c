package daemon_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/actors/steerqueue"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (t *tree) status() (status messages.DaemonStatus) {
	synctest.Wait()
	t.do(messages.GetStatus{}, &status)
	return status
}

func (t *tree) refusal(request messages.Request) string {
	var refusal *messages.Error
	require.ErrorAs(t, t.Call(t.Context(), request, nil), &refusal)
	return refusal.Reason()
}

func (t *tree) configure(config string) {
	require.NoError(t, os.WriteFile(filepath.Join(t.status().Home, "config.json"), []byte(config), 0o600))
}

func TestAnAgentPastTheLimitIsRefusedAtOnceUntilAnotherEnds(t *testing.T) {
	for name, end := range map[string]func(*tree){
		"killed": func(t *tree) { t.do(messages.Kill{SessionID: "two"}, nil) },
		"died":   func(t *tree) { t.refusal(messages.Prompt{SessionID: "two", Blocks: messages.Text("EXIT 1")}) },
		"harness failed": func(t *tree) {
			once[*mail.Tell](t, "harness", crash)
			t.refusal(messages.Prompt{SessionID: "two", Blocks: messages.Text("SAY hi")})
			synctest.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			withTree(t, func(t *tree) {
				t.configure(`{"maxAgents": 1}`)
				two := messages.NewChat{Cwd: t.TempDir(), Options: messages.ChatOptions{Name: "two"}}
				assert.Equal(t, "too_many_agents", t.refusal(two))
				assert.Equal(t, 1, t.status().Sessions)
				t.refusal(prompt("EXIT 1"))
				t.do(two, nil)
				began := time.Now()
				for range 5 {
					assert.Equal(t, "too_many_agents", t.refusal(prompt("SAY hi")))
				}
				assert.Zero(t, time.Since(began))
				end(t)
				t.do(prompt("SAY hi"), nil)
				assert.Equal(t, 1, t.status().LiveAgents)
			})
		})
	}
}

func TestAnAgentThatFailsAtEveryStartBacksOff(t *testing.T) {
	withTree(t, func(t *tree) {
		t.refusal(prompt("EXIT 1"))
		t.configure(`{"harnesses": {"demo": {"kind": "claude-stdio", "argv": ["/no/such/agent"]}}}`)
		for _, want := range []int64{0, 100, 200, 400, 800, 1600, 3200, 6400, 10_000, 10_000} {
			began := time.Now()
			assert.Equal(t, "agent_spawn_failed", t.refusal(prompt("SAY hi")))
			assert.Equal(t, want, time.Since(began).Milliseconds())
		}
		t.configure(`{}`)
		t.do(prompt("SAY hi"), nil)
	})
}

func TestStatusCountsRestartsByKind(t *testing.T) {
	for kind, fail := range map[string]func(*tree){
		"harness":    func(t *tree) { once[*mail.Tell](t, "harness", crash); t.start(prompt("SAY hi")) },
		"session":    func(t *tree) { once[*mail.Call](t, "session", crash); t.start(prompt("SAY hi")) },
		"router":     func(t *tree) { once[*mail.Call](t, "router", crash); t.status() },
		"workflows":  func(t *tree) { once[*mail.Call](t, "workflows", crash); t.start(messages.ListWorkflows{}) },
		"steerqueue": func(t *tree) { t.steer(); once[*steerqueue.Withdraw](t, "steerqueue", crash); t.withdraw() },
	} {
		withTree(t, func(t *tree) {
			want := t.status().Restarts
			require.Zero(t, want[kind])
			want[kind] = 1
			fail(t)
			assert.Equal(t, want, t.status().Restarts)
		})
	}
}

func TestAnIdleDaemonWakesForNothing(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("SAY hi"), nil)
		<-time.After(time.Hour) // the agent is stopped for idleness
		require.Zero(t, t.status().LiveAgents)
		synctest.Wait()
		var heard atomic.Int64
		t.fault.Store(new(func(*actor.PID, any) bool { heard.Add(1); return false }))
		<-time.After(7 * 24 * time.Hour)
		assert.Zero(t, heard.Load())
	})
}

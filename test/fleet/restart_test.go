package fleet

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// replacements are the ways in which a daemon gives way to the next while its agents go on.
var replacements = map[string]func(*host){
	"restarts": func(h *host) { h.OK("daemon", "restart") },
	"is killed": func(h *host) {
		h.SignalDaemon(syscall.SIGKILL)
		h.StartDaemon()
	},
}

// pair is a fleet of two, whose agents wait long for a daemon.
func pair(t *testing.T) (server, member *host) {
	t.Helper()
	t.Parallel()
	server = configured(t, "a", jsonx.Object{"agentGraceMs": 60_000})
	server.OK("fleet", "serve", "--name", "a", "--listen", "127.0.0.1:0")
	member = server.add("b")
	meet(server, member)
	return server, member
}

func TestClientsRideOutTheReplacementOfEitherDaemon(t *testing.T) {
	for way, replace := range replacements {
		for _, role := range []string{"server", "member"} {
			for _, end := range []string{"client", "chat"} {
				t.Run(fmt.Sprintf("the %s with the %s %s", role, end, way), func(t *testing.T) {
					replaced, other := pair(t)
					if role == "member" {
						replaced, other = other, replaced
					}
					near, far := replaced, other
					if end == "chat" {
						near, far = far, near
					}
					rideOut(t, near, far, func() { replace(replaced) })
				})
			}
		}
	}
}

func TestClientsWaitForAHostThatTheirNewDaemonHasYetToHear(t *testing.T) {
	far, near := pair(t)
	outages := 0
	rideOut(t, near, far, func() {
		if outages++; outages > 1 {
			return
		}
		near.link.cut()
		near.OK("daemon", "restart")
		fails(t, near.Run("last", "a/x"), 1, "the host a is unreachable")
		near.link.heal()
	})
}

func TestClientsDoNotWaitForADaemonThatWasShutDown(t *testing.T) {
	far, near := pair(t)
	far.Dial().Named("x").Say("SAY before")
	attach := near.Start("attach", "a/x")
	attach.AwaitStdout("\nbefore")
	near.OK("daemon", "shutdown")
	stopped := time.Now()
	fails(t, attach.Wait(), 1, "the daemon")
	assert.Less(t, time.Since(stopped), 30*time.Second, "it waited out the grace")
}

// rideOut follows a turn on far from near, with an outage while it streams and another while it asks.
func rideOut(t *testing.T, near, far *host, outage func()) {
	t.Helper()
	agent, name := far.Dial().Named("x").Info().AgentPID, far.name+"/x"
	attach, send := near.Start("attach", name), near.Start("send", name, "SLOW 2 THEN BASH make THEN SAY built")
	attach.AwaitStdout("tick0")
	send.AwaitStdout("tick0")
	outage()
	attach.AwaitStderr("session allow")
	send.AwaitStderr("session allow")
	outage()
	far.OK("session", "allow", "x")

	sent := send.Wait()
	require.Zero(t, sent.Code, "%+v", sent)
	attach.AwaitStdout("\nbuilt")
	attach.Interrupt()
	for _, result := range []rig.Result{sent, attach.Wait()} {
		assert.Equal(t, 1, strings.Count(result.Stdout, ticks(4)), result.Stdout)
		assert.Equal(t, 4, strings.Count(result.Stdout, "tick"), result.Stdout)
		assert.Equal(t, 1, strings.Count(result.Stdout, "\nbuilt"), result.Stdout)
		assert.Equal(t, 1, strings.Count(result.Stderr, "session allow"), result.Stderr)
		assert.NotContains(t, result.Stderr, "sent before")
	}
	chat := far.Dial().Find("x")
	assert.Len(t, chat.Log(record.KindTurnStarted), 1)
	assert.Equal(t, agent, chat.Info().AgentPID)
}

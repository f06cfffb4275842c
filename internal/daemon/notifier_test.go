package daemon_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// notified is a tree with a target. That lies outside the bubble, whose clock stands still while it is asked.
type notified struct {
	*tree
	posts chan alert.Message
}

func withTarget(t *testing.T, test func(notified)) {
	posts := make(chan alert.Message, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- jsonx.Lenient[alert.Message](body)
	}))
	defer server.Close()
	withTree(t, func(t *tree) {
		n := notified{t, posts}
		n.writeConfig(`{"stallTimeoutMs": 60000, "notify": [{"url": "` + server.URL + `"}]}`)
		test(n)
	})
}

func (n notified) path(name string) string {
	var status messages.DaemonStatus
	n.do(messages.GetStatus{}, &status)
	return filepath.Join(status.Home, name)
}

func (n notified) writeConfig(text string) {
	require.NoError(n, os.WriteFile(n.path("config.json"), []byte(text), 0o600))
}

// sentWithin lets time pass, and takes the events that the target has got.
func (n notified) sentWithin(d time.Duration) (events []string) {
	<-time.After(d)
	for len(n.posts) > 0 {
		events = append(events, (<-n.posts).Event)
	}
	return events
}

const promised = 5 * time.Second

func TestANotifierThatFailsLosesAndRepeatsNothing(t *testing.T) {
	for _, arm := range []func(*tree){
		func(t *tree) { once[*mail.Scene](t, "notifier", crash) },
		func(t *tree) { once[*supervision.Timeout](t, "notifier", crash) },
	} {
		withTarget(t, func(n notified) {
			arm(n.tree)
			n.start(prompt("ASK"))
			assert.Equal(n, []string{messages.AlertQuestion}, n.sentWithin(promised))
			assert.Nil(n, n.fault.Load(), "the fault was injected")

			once[*mail.Scene](n.tree, "notifier", crash)
			n.do(messages.Attach{SessionID: chat}, nil)
			n.do(messages.Detach{SessionID: chat}, nil)
			assert.Empty(n, n.sentWithin(time.Hour))
		})
	}
}

func TestWhatASleepingChatToldALostNotifierIsToldByTheNext(t *testing.T) {
	withTarget(t, func(n notified) {
		n.fault.Store(new(func(_ *actor.PID, message any) bool {
			_, scene := message.(*mail.Scene)
			return scene
		}))
		require.Error(n, n.Call(n.Context(), prompt("EXIT 3"), nil))
		n.do(messages.Detach{SessionID: chat}, nil)
		assert.Empty(n, n.sentWithin(time.Minute))
		for _, want := range [][]string{{messages.AlertFailed}, nil} {
			once[*mail.Call](n.tree, "notifier", crash)
			n.do(messages.GetAway{}, nil)
			assert.Equal(n, want, n.sentWithin(promised))
		}
	})
}

func TestAShutdownWaitsForAMessageOnItsWay(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body) // so that the server notices a client that leaves
		close(arrived)
		select {
		case <-release:
		case <-r.Context().Done():
			t.Error("the message was given up")
		}
	}))
	defer server.Close()
	withTree(t, func(t *tree) {
		notified{tree: t}.writeConfig(`{"notify": [{"url": "` + server.URL + `"}]}`)
		t.do(prompt("SAY hi"), nil)
		<-time.After(2 * time.Second) // when it leaves, and the clock stops
		<-arrived
		once[*mail.Drain](t, "notifier", func(*actor.PID) bool { close(release); return false })
	})
}

func TestAParkedChatIsToldOf(t *testing.T) {
	withTarget(t, func(n notified) {
		n.fault.Store(new(func(self *actor.PID, message any) bool {
			call, ok := message.(*mail.Call)
			if ok {
				_, ok = call.Request.(*mail.Look)
			}
			return ok && crash(self)
		}))
		n.start(messages.Attach{SessionID: chat})
		assert.Equal(n, []string{messages.AlertFailed}, n.sentWithin(time.Minute))
		n.fault.Store(nil)
	})
}

func TestADeletedChatIsToldOfButLeavesNoWordsBehind(t *testing.T) {
	withTarget(t, func(n notified) {
		n.do(prompt("SAY private"), nil)
		n.do(messages.Kill{SessionID: chat, Purge: true}, nil)
		<-time.After(promised)
		require.Len(n, n.posts, 1)
		assert.Equal(n, "one finished: private", (<-n.posts).Text)
		stored, err := os.ReadFile(n.path("alerts.ndjson"))
		require.NoError(n, err)
		assert.Regexp(n, `^{"format":"acpmux-actors-alerts","version":1}\n(?s).*"text":"finished"`, string(stored))
		assert.NotContains(n, string(stored), "private")
	})
}

func TestTheAlertsOfANewerReleaseAreLeftAlone(t *testing.T) {
	const newer = `{"format":"acpmux-actors-alerts","version":2}` + "\n"
	withTarget(t, func(n notified) {
		require.NoError(n, os.WriteFile(n.path("alerts.ndjson"), []byte(newer), 0o600))
		once[*mail.Call](n.tree, "notifier", crash)
		n.do(messages.GetNotify{}, nil)
		n.do(prompt("SAY hi"), nil)
		assert.Equal(n, []string{messages.AlertDone}, n.sentWithin(promised))
		stored, _ := os.ReadFile(n.path("alerts.ndjson"))
		assert.JSONEq(n, newer, string(stored))
	})
}

func TestAwayCallsNoChatFinishedWhoseWorkWasCutShort(t *testing.T) {
	for name, c := range map[string]struct {
		cut  func(*tree)
		want []int
	}{
		"it runs":     {func(*tree) {}, []int{1, 0, 0, 0}},
		"it ends":     {func(*tree) { <-time.After(time.Hour) }, []int{0, 0, 0, 1}},
		"it is ended": {func(t *tree) { t.do(messages.Kill{SessionID: chat}, nil) }, []int{0, 0, 0, 0}},
		"a budget":    {func(t *tree) { t.do(messages.SetBudget{SessionID: chat, BudgetUSD: 0.001}, nil) }, []int{0, 1, 0, 0}},
		"a crash":     {func(t *tree) { once[*mail.AgentSaid](t, "session", crash) }, []int{0, 0, 1, 0}},
	} {
		withTree(t, func(t *tree) {
			t.do(prompt("WORKFLOW audit secs=300"), nil)
			c.cut(t)
			<-time.After(200 * time.Second)
			var away messages.Away
			t.do(messages.GetAway{}, &away)
			assert.Equal(t, c.want, []int{away.Working, len(away.Waiting), len(away.Failed), len(away.Finished)}, name)
		})
	}
}

func TestOnlyAClientThatHasAskedToSeeAChatLooksAtIt(t *testing.T) {
	withTarget(t, func(n notified) {
		n.do(prompt("for a script"), nil)
		assert.Equal(n, []string{messages.AlertDone}, n.sentWithin(promised))

		n.do(messages.Attach{SessionID: chat}, nil)
		n.do(prompt("for a person"), nil)
		n.start(prompt("BASH make"))
		assert.Empty(n, n.sentWithin(time.Minute))
		n.do(messages.Attach{SessionID: chat, Visible: new(false)}, nil)
		assert.Equal(n, []string{messages.AlertPermission}, n.sentWithin(promised))
	})
}

func TestAScriptThatIsPartedFromItsChatStillReadsItAndDoesNotLook(t *testing.T) {
	withTarget(t, func(n notified) {
		for _, part := range []func(){
			func() {
				once[*mail.Call](n.tree, "session", crash)
				require.Error(n, n.Call(n.Context(), messages.Rename{SessionID: chat, NewName: "never"}, nil))
			},
			func() {
				n.do(messages.Detach{SessionID: chat}, nil)
				n.do(new(wire.Place).Resume(chat), nil)
			},
		} {
			part()
			synctest.Wait() // a failed chat refuses its request before the connection has heard of its end
			n.do(prompt("SAY hi"), nil)
			assert.Equal(n, []string{messages.AlertDone}, n.sentWithin(promised))
			var detail messages.Detail
			n.do(messages.GetInfo{SessionID: chat}, &detail)
			assert.False(n, detail.Unread)
		}
	})
}

func TestWorkInTheBackgroundAndSilenceAreToldThroughABrokenConfig(t *testing.T) {
	withTarget(t, func(n notified) {
		n.do(prompt("WORKFLOW audit secs=20"), nil)
		assert.Empty(n, n.sentWithin(15*time.Second))
		n.writeConfig(`{"notify": [`)
		assert.Equal(n, []string{messages.AlertDone}, n.sentWithin(time.Minute))

		n.start(prompt("HANG"))
		assert.Empty(n, n.sentWithin(time.Minute))
		assert.Equal(n, []string{messages.AlertStalled}, n.sentWithin(promised))
		n.do(messages.Cancel{SessionID: chat}, nil)
		assert.Empty(n, n.sentWithin(time.Hour))
	})
}

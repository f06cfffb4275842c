package daemon_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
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

func (n notified) writeConfig(text string) {
	var status messages.DaemonStatus
	n.do(messages.GetStatus{}, &status)
	require.NoError(n, os.WriteFile(filepath.Join(status.Home, "config.json"), []byte(text), 0o600))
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

package daemon_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// subscribe gives the events of a new subscriber to alerts, which stops reading while room of them are untaken.
func (t *tree) subscribe(room int) <-chan messages.Event {
	events := make(chan messages.Event, room)
	c, err := t.daemon.Connect(t.Context(), client.Options{OnEvent: func(event messages.Event) { events <- event }})
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	_, err = c.WatchAlerts(t.Context(), messages.WatchAlerts{})
	require.NoError(t, err)
	return events
}

func TestASubscriberHearsEachAlertOnceThoughTheNotifierIsReplaced(t *testing.T) {
	withTree(t, func(t *tree) {
		once[*mail.Call](t, "notifier", crash)
		events := t.subscribe(10)
		say := func(text string) {
			t.do(prompt("SAY "+text), nil)
			<-time.After(5 * time.Second)
		}
		say("heard")
		once[*mail.Alerted](t, "conn", lose)
		say("caught up with")
		require.Len(t, events, 1)
		once[*mail.Call](t, "notifier", crash)
		t.do(messages.GetNotify{}, nil)
		say("heard again")

		require.Len(t, events, 3)
		for _, text := range []string{"heard", "caught up with", "heard again"} {
			assert.Equal(t, "finished: "+text, (<-events).(*messages.Alert).Text)
		}
	})
}

func TestASlowSubscriberIsToldHowManyAlertsItHasMissed(t *testing.T) {
	withTree(t, func(t *tree) {
		var notifier *actor.PID
		once[*mail.Call](t, "notifier", func(self *actor.PID) bool { notifier = self; return false })
		events := t.subscribe(0)
		const long, short = 9, 5000
		tell := func(first, count int, text string) {
			news := &mail.HostAlerts{}
			for i := range count {
				news.Alerts = append(news.Alerts, messages.Alert{ID: fmt.Sprint(first + i), Text: text})
			}
			t.root.Send(notifier, news)
			synctest.Wait()
		}
		tell(0, 1, "the reader stops at this")
		tell(1, long, strings.Repeat("x", 1<<20))
		tell(1+long, short, "")

		next, missed := 0, 0
		for next < 1+long+short {
			switch event := (<-events).(type) {
			case *messages.Lagged:
				assert.Equal(t, messages.LaggedAlerts, event.Reason)
				next, missed = next+event.Dropped, event.Dropped
			case *messages.Alert:
				require.Equal(t, fmt.Sprint(next), event.ID)
				next++
			}
		}
		assert.Positive(t, missed)
	})
}

func TestASummaryOutlivesTheActorsThatItAsks(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("COST 0.5"), nil)
		t.start(prompt("ASK"))
		<-time.After(time.Second)
		var whole messages.Away
		t.do(messages.GetAway{Since: 1}, &whole)
		require.Len(t, whole.Waiting, 1)
		assert.Equal(t, messages.AlertQuestion, whole.Waiting[0].Event)
		assert.GreaterOrEqual(t, *whole.TotalUSD, 0.5)

		for _, arm := range []func(){
			func() { once[*mail.Call](t, "ledger", crash) },
			func() { once[*mail.Call](t, "router", crash) },
			func() { once[*mail.Answer](t, "router", crash) },
		} {
			arm()
			var again messages.Away
			t.do(messages.GetAway{Since: 1}, &again)
			assert.Nil(t, t.fault.Load(), "the fault was injected")
			assert.Equal(t, whole, again)
		}
	})
}

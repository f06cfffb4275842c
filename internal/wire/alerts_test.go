package wire

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestASubscriberThatComesBackHearsWhatItMissedAndNoMore(t *testing.T) {
	var place AlertPlace
	_, subscribed := place.Resume()
	assert.False(t, subscribed)
	place.Subscribed(messages.WatchAlerts{}, messages.Alerts{Now: 100})

	var kept []messages.Alert
	for i := range maxTold + 50 {
		kept = append(kept, messages.Alert{ID: strconv.Itoa(i), At: int64(100 + i/3)})
	}
	assert.Len(t, place.Pass(kept[:len(kept)-1]...), len(kept)-1)

	request, _ := place.Resume()
	var answer messages.Alerts
	for _, alert := range kept {
		if alert.At >= request.Since {
			answer.Alerts = append(answer.Alerts, alert)
		}
	}
	assert.Equal(t, kept[len(kept)-1:], place.Subscribed(request, answer))
}

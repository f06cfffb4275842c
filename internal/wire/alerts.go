package wire

import "github.com/acpmux-actors/acpmux-actors/messages"

// maxTold is how many alerts an [AlertPlace] remembers.
const maxTold = 8192

// AlertPlace is how far a subscriber has got, so that it can ask again and hear nothing twice. The zero value has not subscribed.
type AlertPlace struct {
	// since is later than all that it has forgotten.
	since int64
	told  map[string]bool
	order []toldAlert
}

type toldAlert struct {
	id string
	at int64
}

// Subscribed takes in the answer to a request, and returns those of its alerts that are new.
func (p *AlertPlace) Subscribed(request messages.WatchAlerts, answer messages.Alerts) []messages.Alert {
	switch {
	case p.since != 0:
	case request.Since != 0:
		p.since = min(request.Since, answer.Now)
	default:
		p.since = answer.Now
	}
	return p.Pass(answer.Alerts...)
}

// Resume is the request that goes on from here. ok is false before the first subscription.
func (p *AlertPlace) Resume() (request messages.WatchAlerts, ok bool) {
	return messages.WatchAlerts{Since: p.since}, p.since != 0
}

// Pass returns those of the alerts that the subscriber has not had.
func (p *AlertPlace) Pass(alerts ...messages.Alert) (fresh []messages.Alert) {
	if p.told == nil {
		p.told = map[string]bool{}
	}
	for _, alert := range alerts {
		if !p.told[alert.ID] {
			p.told[alert.ID], p.order = true, append(p.order, toldAlert{alert.ID, alert.At})
			fresh = append(fresh, alert)
		}
	}
	for ; len(p.order) > maxTold; p.order = p.order[1:] {
		delete(p.told, p.order[0].id)
		p.since = max(p.since, p.order[0].at+1)
	}
	return fresh
}

package modelserver

import (
	"fmt"
	"net/http"
	"time"
)

// Account is the subscription that pays for every call. Only a subscriber's agent heeds what the server says of it.
type Account struct{ FiveHour, Week Window }

// Window is one allowance of an [Account].
type Window struct {
	// Used is from 0 to 1.
	Used float64
	// Reset is told in whole seconds. Once it has passed, the window is empty. Unless given, it lies an hour or three days ahead.
	Reset time.Time
	// Spent rejects every call until Reset, or until the test sets another account.
	Spent bool
}

const (
	allowed  = "allowed"
	warning  = "allowed_warning"
	rejected = "rejected"
	// warnAt is the share from which the API warns.
	warnAt = 0.9
)

// SetAccount holds for the calls to come. Until it is called, the server says nothing of an account.
func (s *Server) SetAccount(a Account) {
	now := time.Now()
	a.FiveHour.Reset, a.Week.Reset = wholeOr(a.FiveHour.Reset, now.Add(time.Hour)), wholeOr(a.Week.Reset, now.Add(72*time.Hour))
	s.accounts.Add(a)
}

func wholeOr(given, fallback time.Time) time.Time {
	if given.IsZero() {
		given = fallback
	}
	return given.Truncate(time.Second)
}

// admit tells of the account, if there is one, and reports whether that takes a call.
func (s *Server) admit(header http.Header) bool {
	all := s.accounts.All()
	return len(all) == 0 || all[len(all)-1].tell(header)
}

// tell sets the headers of a subscription's limits, and reports whether a call is allowed.
func (a Account) tell(header http.Header) bool {
	set := func(name string, value any) { header.Set("anthropic-ratelimit-unified-"+name, fmt.Sprint(value)) }
	now, worst := time.Now(), ""
	for _, w := range []struct {
		Window
		prefix, claim string
		length        time.Duration
	}{{a.FiveHour, "5h-", "five_hour", 5 * time.Hour}, {a.Week, "7d-", "seven_day", 7 * 24 * time.Hour}} {
		status := allowed
		switch {
		case w.Reset.IsZero():
			continue
		case !now.Before(w.Reset):
			w.Used, w.Reset = 0, w.Reset.Add(w.length)
		case w.Spent:
			status, w.Used = rejected, 1
		case w.Used >= warnAt:
			status = warning
			set(w.prefix+"surpassed-threshold", warnAt)
		}
		set(w.prefix+"status", status)
		set(w.prefix+"utilization", w.Used)
		set(w.prefix+"reset", w.Reset.Unix())
		if status > worst { // the words sort from the mildest to the worst
			worst = status
			set("status", status)
			set("reset", w.Reset.Unix())
			set("representative-claim", w.claim)
		}
	}
	return worst != rejected
}

package cli

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

const (
	frameTime = 100 * time.Millisecond
	// A pause is shown once it has lasted this long, or for longer if that breaks a line of the reply.
	shortPause = 300 * time.Millisecond
	longPause  = 3 * time.Second
)

// pulse paces the sign of life. In a pipe it never ticks.
type pulse struct {
	console *term.Console
	ticker  *time.Ticker
	ticks   <-chan time.Time
	// since is when something last happened.
	since time.Time
}

func (a *app) newPulse() *pulse {
	p := &pulse{console: a.Console, since: time.Now()}
	if a.Err.IsTerminal() && !a.json {
		p.ticker = time.NewTicker(frameTime)
		p.ticks = p.ticker.C
	}
	return p
}

func (p *pulse) show(activity string) {
	pause := time.Since(p.since)
	switch {
	case activity == "" || pause < shortPause || p.console.MidLine() && pause < longPause:
	case pause < 2*time.Second:
		p.console.Spin(activity)
	default:
		p.console.Spin(activity + " " + draw.Lapse(pause))
	}
}

func (p *pulse) stop() {
	if p.ticker != nil {
		p.ticker.Stop()
	}
	p.console.Rest()
}

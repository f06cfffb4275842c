package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// After does something later, on the goroutine of Update.
func (p *Program) After(wait time.Duration, do func()) {
	p.Do(tea.Tick(wait, func(time.Time) tea.Msg { return workMsg(do) }))
}

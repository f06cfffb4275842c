package claude

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// greeting is the initialize request. Without perTaskStopAffordance, cancelling a turn would end background work too.
func greeting() jsonx.Object {
	return jsonx.Object{"subtype": "initialize", "perTaskStopAffordance": true}
}

// countTimers greets Claude Code again, since no other frame tells of its timers.
func (t *translator) countTimers(out *agent.Output) {
	if t.reported.schedules {
		t.request(greeting(), t.reportTimers, out)
	}
}

func (t *translator) reportTimers(greeted reply, out *agent.Output) {
	if greeted.failed() {
		return
	}
	count := lenient[struct {
		Work struct {
			Timers int `json:"session_crons"`
		} `json:"work_in_flight"`
	}](greeted.Response).Work.Timers
	t.reported.schedules = count > 0 || t.reported.schedules && t.busy()
	out.Emit(agent.Timers{Count: count})
}

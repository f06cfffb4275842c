package claude

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// greeting is the initialize request. Without perTaskStopAffordance, cancelling a turn would end background work too.
func (t *translator) greeting() jsonx.Object {
	greeting := jsonx.Object{"subtype": "initialize", "perTaskStopAffordance": true}
	if t.launch.Lead {
		greeting["sdkMcpServers"] = []string{agent.ToolServer}
	}
	return greeting
}

// noteScheduling has the timers counted as soon as a call has made one, since its turn may never end.
func (t *translator) noteScheduling(call *block) {
	if call.Name == "CronCreate" || call.Name == "ScheduleWakeup" {
		t.reported.scheduledBy = call.ID
	}
}

// countTimers greets Claude Code again, since no other frame tells of its timers.
func (t *translator) countTimers(out *agent.Output) {
	if t.reported.scheduledBy != "" || t.reported.restoredTimers {
		t.request(t.greeting(), func(r reply, out *agent.Output) { t.reportTimers(r, false, out) }, out)
	}
}

func (t *translator) reportTimers(greeted reply, restored bool, out *agent.Output) {
	if greeted.failed() {
		return
	}
	count := lenient[struct {
		Work struct {
			Timers int `json:"session_crons"`
		} `json:"work_in_flight"`
	}](greeted.Response).Work.Timers
	conversation := t.reported.conversation.AgentSessionID
	if restored {
		t.reported.restoredTimers = count+t.launch.Timers > 0
		if !t.launch.Fork {
			conversation = t.launch.Resume
		}
	}
	out.Emit(agent.Timers{Count: count, Conversation: conversation, Restored: restored})
}

package chat

import (
	"slices"
	"time"
)

// The kinds of alarm.
const (
	alarmStart    = "start"
	alarmBackoff  = "backoff"
	alarmCancel   = "cancel"
	alarmIdle     = "idle"
	alarmSetting  = "setting"
	alarmAsk      = "ask"
	alarmEdit     = "edit"
	alarmPause    = "pause"
	alarmDelivery = "delivery"
)

// Alarm names a bound in time.
type Alarm struct {
	Kind string `json:"kind"`
	Key  string `json:"key"`
}

// SetAlarm asks for [Chat.Ring] after a while. An After of 0 cancels the alarm.
type SetAlarm struct {
	Alarm Alarm
	After time.Duration
}

// Ring handles an alarm that was not cancelled.
func (c *Chat) Ring(alarm Alarm) Step {
	c.forgetAlarm(alarm)
	switch alarm.Kind {
	case alarmStart:
		c.startTimedOut()
	case alarmBackoff:
		c.Process.BackingOff = false
		if c.needsAgent() {
			c.launch()
		}
	case alarmCancel:
		c.stopAgent(stopCancel)
	case alarmIdle:
		c.idledOut()
	case alarmSetting:
		c.settingTimedOut(alarm.Key)
	case alarmAsk:
		c.askTimedOut(alarm.Key)
	case alarmPause:
		c.Turn.Paused = true
	case alarmDelivery:
		c.giveUpDelivery()
	case alarmEdit:
		c.setEditing(alarm.Key, false)
	}
	return c.finish()
}

// deadline is an alarm that is set, with its Unix time and its whole length, in milliseconds. An earlier build left out the length.
type deadline struct {
	Alarm
	At     int64 `json:"at"`
	Length int64 `json:"length"`
}

func (c *Chat) setAlarm(kind, key string, after time.Duration) {
	alarm := Alarm{kind, key}
	c.step.Alarms = append(c.step.Alarms, SetAlarm{alarm, after})
	c.forgetAlarm(alarm)
	if after > 0 {
		c.Deadlines = append(c.Deadlines, deadline{alarm, c.now() + after.Milliseconds(), after.Milliseconds()})
	}
}

func (c *Chat) forgetAlarm(alarm Alarm) {
	c.Deadlines = slices.DeleteFunc(c.Deadlines, func(d deadline) bool { return d.Alarm == alarm })
}

// catchingUp is the least that is left to an agent after a time with no daemon: its answer may be waiting.
const catchingUp = 500 * time.Millisecond

// resumeAlarms sets again the alarms of an earlier daemon, for what is left of their time.
// One that is past, or further off than it was at first, begins anew: the machine may have slept, or its clock been set.
func (c *Chat) resumeAlarms() {
	now := c.now()
	for i := range c.Deadlines {
		d := &c.Deadlines[i]
		if d.Length > 0 && (d.At < now || d.At > now+d.Length) {
			d.At = now + d.Length
		}
		c.step.Alarms = append(c.step.Alarms, SetAlarm{d.Alarm, max(time.Duration(d.At-now)*time.Millisecond, catchingUp)})
	}
}

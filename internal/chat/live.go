package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
)

// live is what a chat knows beyond its log, and needs for as long as its agent runs. As JSON it is part of
// the chat's bookmark, which a daemon of a later build reads: add to it, and change nothing.
// The requests that wait for any of this are left out, since their connections end with the daemon.
type live struct {
	Process process `json:"process"`
	Turn    turn    `json:"turn"`
	// Cancelling lasts until the agent has ended the turn and let go of its steers.
	Cancelling  bool `json:"cancelling"`
	CancelTimed bool `json:"cancelTimed"`
	// SteersSent are the unread steers that the process has, and Returned the queued prompts that stay ahead of any which comes back.
	SteersSent map[string]bool `json:"steersSent,omitempty"`
	Returned   map[string]bool `json:"returned,omitempty"`
	// Taken holds the request that has taken each queued result, by prompt id, until it is known whether the model got it.
	Taken map[string]string `json:"taken,omitempty"`
	Asks  []ask             `json:"asks,omitempty"`
	// Reconnected is the last reconnect that ended, for a client that asks again.
	Reconnected *reconnected `json:"reconnected"`
	// Asked holds the agent's side of the pending permissions, by permission id.
	Asked map[string]asked `json:"asked,omitempty"`
	// Unconfirmed are the changes of a setting that wait for the agent.
	Unconfirmed []setting `json:"unconfirmed,omitempty"`
	// Opening is the request that made the chat, until its agent is up.
	Opening   *opening   `json:"opening"`
	Purging   bool       `json:"purging"`
	Deadlines []deadline `json:"deadlines,omitempty"`
	Budget    liveBudget `json:"budget"`
}

func newLive() live {
	return live{SteersSent: map[string]bool{}, Returned: map[string]bool{}, Taken: map[string]string{}, Asked: map[string]asked{}}
}

// Busy reports whether the chat has an agent or wants one, and so has something to pass on to the next daemon.
func (c *Chat) Busy() bool { return c.Source == nil && !c.AtRest() }

// Bookmark is what [Chat.Rejoin] needs beside the log as it is now.
func (c *Chat) Bookmark() jsonx.Raw {
	data, err := jsonx.MarshalSparse(&c.live)
	if err != nil {
		panic(err)
	}
	return data
}

// Survival says what has become of the process that a bookmark tells of.
type Survival int

// The survivals.
const (
	Gone Survival = iota
	Kept
	// KeptByAnotherBuild is stopped once that loses nothing, so that the next process gets a keeper of this build.
	KeptByAnotherBuild
)

// Rejoin goes on where an earlier daemon left off. If that is not possible it changes nothing, and [Chat.Recover] is due.
func (c *Chat) Rejoin(bookmark jsonx.Raw, survival Survival) (Step, bool) {
	was := newLive()
	if jsonx.Unmarshal(bookmark, &was) != nil || !c.fits(&was, survival) {
		return Step{}, false
	}
	c.live = was
	c.Process.moving = survival == KeptByAnotherBuild
	if c.Purging {
		c.closing = rpcerr.NoSession(c.Row.Name)
	}
	if survival == Gone && c.Process.Phase == starting { // it was told nothing, if it ever ran
		c.Process.Phase = absent
		c.forgetAlarm(Alarm{Kind: alarmStart})
	}
	if c.Process.Idling && c.canMove() { // the wait begins anew, and is shorter
		c.Process.Idling = false
		c.forgetAlarm(Alarm{Kind: alarmIdle})
	}
	c.resumeAlarms()
	c.step.StopAgent, c.step.Workflows = c.Process.Phase == stopping, c.Workflows()
	return c.finish(), true
}

func (s *State) fits(was *live, survival Survival) bool {
	phase := was.Process.Phase
	switch {
	case s.Row.LastSeq == 0, was.Turn.WithAgent && s.Row.Turn == nil:
		return false
	case survival == Gone:
		return phase == absent || phase == starting
	default:
		return phase != absent && (phase != up || s.Row.AgentPID != 0)
	}
}

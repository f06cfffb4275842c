package chat

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

type phase string

const (
	absent   phase = ""
	starting phase = "starting"
	up       phase = "up"
	stopping phase = "stopping"
)

// Why a process is stopped. The "stopped" record gives it as its reason.
const (
	stopIdle     = "idle"
	stopCancel   = "cancel_timeout"
	stopKill     = "killed"
	stopRestart  = "restart"
	stopFailed   = "start_failed"
	stopShutdown = "shutdown"
	stopMove     = "upgrade"
)

const reasonExited = "agent_exited"

// An agent that dies again and again is started ever less eagerly.
const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 10 * time.Second
)

// process is what the chat knows of its agent's process.
type process struct {
	Phase phase `json:"phase"`
	// Why says what a stopping process is stopped for.
	Why string `json:"why"`
	// Leaves is the chat's status while no process is up. Empty keeps the logged one.
	Leaves     messages.Status `json:"leaves"`
	Background int             `json:"background"`
	BackingOff bool            `json:"backingOff"`
	Idling     bool            `json:"idling"`
	// Replaced is set while the process of a harness that the chat has left is ending.
	Replaced bool `json:"replaced"`
	// Outdated is set once the process may do something that has been revoked, or has other tools than it should.
	Outdated bool `json:"outdated"`
	// Revivals counts the starts since the last turn that only the timers asked for.
	Revivals int `json:"revivals"`
	// moving is set while its keeper is of another build than the daemon.
	moving bool
}

func (c *Chat) needsAgent() bool {
	return c.Opening != nil || len(c.Unconfirmed) > 0 || c.unsent() && !c.heldBack() || c.needsRevival()
}

// occupied reports whether the process has work that would end with it.
func (c *Chat) occupied() bool {
	asked := slices.ContainsFunc(c.Asks, func(a ask) bool { return a.Key != listingKey }) // a look is no work
	return c.Turn.WithAgent || c.Turn.Aside || asked || len(c.SteersSent)+len(c.Pending)+len(c.Subagents)+c.Process.Background > 0
}

// driveAgent starts a process if one is needed, and gives one that is up what waits for it.
func (c *Chat) driveAgent() {
	p := &c.Process
	if p.Phase == up && p.Outdated && !c.occupied() && len(c.Unconfirmed) == 0 {
		c.stopAgent(stopRestart)
	}
	if p.Phase == absent && c.needsAgent() && !p.BackingOff {
		if wait := c.backoff(); wait > 0 {
			p.BackingOff = true
			c.setAlarm(alarmBackoff, "", wait)
		} else {
			c.launch()
		}
	}
	if p.Phase == up {
		c.sendSettings()
		// A mode or model asked for earlier applies to this prompt, or fails first.
		if c.unsent() && !c.heldBack() && len(c.Unconfirmed) == 0 && c.mayPay() {
			c.sendPrompt()
		}
		c.sendSteers()
	}
	idle := p.Phase == up && (!c.working() || c.waiting()) && !c.occupied() && c.Row.Timers == 0 && !c.needsAgent()
	if idle && c.Row.Archived {
		c.stopAgent(stopIdle)
		idle = false
	}
	if idle != p.Idling {
		p.Idling = idle
		if idle {
			c.setAlarm(alarmIdle, "", c.idleTimeout())
		} else {
			c.setAlarm(alarmIdle, "", 0)
		}
	}
}

// beforeMoving is how long an agent must be idle before it is stopped for its keeper's sake. One that has
// just ended some background work is about to open a turn on that.
const beforeMoving = 5 * time.Second

func (c *Chat) canMove() bool { return c.Process.moving && (!c.Agent.Forgets || c.Resume.ID == "") }

func (c *Chat) idleTimeout() time.Duration {
	if c.canMove() {
		return beforeMoving
	}
	if c.waiting() && !c.Agent.Forgets {
		return min(cmp.Or(c.Rules.IdleTimeout, waitingIdle), waitingIdle)
	}
	return c.Rules.IdleTimeout
}

func (c *Chat) idledOut() {
	if c.canMove() {
		c.stopAgent(stopMove)
	} else {
		c.stopAgent(stopIdle)
	}
}

func (c *Chat) backoff() time.Duration {
	if c.Deaths < 2 {
		return 0
	}
	delay := min(firstBackoff<<min(c.Deaths-2, 16), maxBackoff)
	return min(delay, delay-time.Duration(c.now()-c.DiedAt)*time.Millisecond)
}

func (c *Chat) launch() {
	c.Process.Phase, c.Process.Outdated, c.Process.moving, c.Turn.briefing = starting, false, false, briefing{}
	c.Process.Revivals++
	c.step.StartAgent = &agent.Launch{
		Chat: c.id, Cwd: c.Row.Cwd, Resume: c.Resume.ID, Fork: c.Resume.Copy, ForkAt: c.Resume.At, Settings: c.chosen(), Grants: c.Grants,
		Timers: c.Row.Timers, Name: c.Row.Name,
	}
	c.setAlarm(alarmStart, "", c.Rules.StartTimeout)
}

func (c *Chat) ready(ready agent.Ready) {
	if c.Process.Phase != starting {
		return
	}
	c.Process.Phase = up
	c.setAlarm(alarmStart, "", 0)
	kind := record.KindStarted
	if c.Resume.ID != "" {
		kind = record.KindResumed
	}
	c.log(kind, record.AgentUp(ready))
	if c.Row.Timers > 0 && c.Resume.ID == "" { // they went with the conversation
		c.timersAre(agent.Timers{Restored: true})
	}
	c.renewLeave()
	c.reinAtStart()
	c.opened()
}

// stopAgent ends the process. What depends on that happens at its exit, after its last output.
func (c *Chat) stopAgent(why string) {
	p := &c.Process
	if p.Phase == stopping && why != stopKill && why != stopShutdown {
		return
	}
	p.Leaves = messages.StatusIdle
	switch why {
	case stopKill:
		p.Leaves = messages.StatusClosed
	case stopFailed:
		p.Leaves = messages.StatusDisconnected
	}
	if p.Phase != absent {
		p.Phase, p.Why, c.step.StopAgent = stopping, why, true
		c.setAlarm(alarmStart, "", 0)
	}
}

func (c *Chat) resumeFailed(failed agent.ResumeFailed) {
	f := c.Turn.Failover
	foreign := f != nil && f.Back.Family != c.Row.Family
	switch {
	case c.Process.Phase != starting:
	case c.Resume.ID == "": // nothing to give up, so another start would end the same way
		c.startFailed(agent.StartFailed{Err: rpcerr.Refused("agent_spawn_failed", "the agent did not start: %s", failed.Reason)})
	case failed.MayExist && !foreign && c.command() != clearCommand:
		c.startFailed(agent.StartFailed{Err: rpcerr.Retryable(rpcerr.Refused("resume_failed",
			"the agent did not open the conversation (%.1000s); it is kept, so try again, or send /clear to give it up", failed.Reason))})
	default:
		c.log(record.KindContextLost, record.ContextLost{Reason: failed.Reason})
		c.stopAgent(stopRestart)
	}
}

func (c *Chat) startTimedOut() {
	timeout := c.Rules.StartTimeout
	c.startFailed(agent.StartFailed{Err: rpcerr.With(rpcerr.Refused("deadline_exceeded", "the agent did not start within %s", timeout),
		jsonx.Object{"wait": "agent_start", "timeoutMs": timeout.Milliseconds(), "retryable": true})})
}

func (c *Chat) startFailed(failed agent.StartFailed) {
	if c.Process.Phase == starting && (!failed.OutOfService || c.heldBack() || !c.failOver(failed.Err)) {
		c.stopAgent(stopFailed)
		c.failWaitingForAgent(failed.Err)
	}
}

// failWaitingForAgent fails all that needed a process which will not come.
func (c *Chat) failWaitingForAgent(err *messages.Error) {
	c.failSettings(err, false)
	if c.Row.Turn != nil && !c.heldBack() { // or it was started for something else
		cause := c.failBack(err)
		if !c.sitOut(cause) {
			c.failTurn(cause, sourceProcess, cause.Reason())
		}
	}
	c.failOpening(err)
}

func (c *Chat) exited(exit agent.Exited) {
	was := c.Process
	if was.Phase == absent {
		return
	}
	c.Process.Phase, c.Process.Background, c.Process.Replaced, c.Turn.Aside = absent, 0, false, false
	c.setAlarm(alarmStart, "", 0)
	err := exitError(&exit, was.Phase)
	switch {
	case was.Phase == stopping:
		exit.Reason = was.Why
		c.log(record.KindStopped, exit.Exit)
	case err.Reason() == rpcerr.ReasonTooManyAgents: // no death, so the next try is not delayed
		c.Process.Leaves, exit.Reason = messages.StatusIdle, err.Reason()
		c.log(record.KindStopped, exit.Exit)
	default:
		c.Process.Leaves = messages.StatusDisconnected
		exit.Reason = clip(err.Message, errorLength)
		c.log(record.KindExited, exit.Exit)
	}
	// Its last words are no evidence, so only a death before it could have done anything is tried again.
	diedUnderPrompt := exit.Err == nil && !c.Turn.Acted && (was.Phase == starting && !c.heldBack() || was.Phase == up && c.Turn.WithAgent)
	c.dropPermissions(true)
	c.disconnectSubagents()
	if exit.Err != nil && len(c.SteersSent) > 0 { // the harness or the keeper failed
		c.doubtSteers()
		c.holdQueue("") // or it would pass them
	}
	c.dropSteers(true)
	c.failSettings(err, true)
	c.failAsks(err)

	switch {
	case diedUnderPrompt && c.failOver(err):
	case was.Phase == starting:
		c.failWaitingForAgent(err)
	case c.Row.Turn == nil || !c.Turn.WithAgent:
	case was.Phase == up && !c.Cancelling:
		c.failTurn(err, sourceProcess, err.Reason())
	case c.endedByBudget(agent.TurnEnded{StopReason: stopCancelled}):
	case was.Why == stopShutdown && !c.Cancelling:
		c.failTurn(c.closing, sourceDaemon, detailUnknown)
	default:
		c.endTurn(agent.TurnEnded{StopReason: stopCancelled}, was.Why)
	}
	c.Process.Why = ""
	c.noteStalledTimers()
	c.ended()
}

// exitError says how a process ended, with its last words.
func exitError(exit *agent.Exited, during phase) *messages.Error {
	if exit.Err != nil {
		return exit.Err
	}
	how, words := exit.How(), strings.TrimSpace(exit.Stderr)
	if words != "" {
		words = ": " + words
	}
	if during == starting {
		return rpcerr.Refused("agent_spawn_failed", "the agent %s before it was ready%s", how, words)
	}
	return rpcerr.Internal(reasonExited, "the agent %s%s", how, words)
}

func (s *State) applyProcess(at int64, kind string, payload any) {
	switch p := payload.(type) {
	case record.AgentUp:
		s.Agent = p
		s.resetServers(messages.ServerUnknown)
		s.Row.AgentSessionID, s.Row.AgentPID, s.Row.Steering = p.AgentSessionID, p.PID, p.Steering
		if p.Modes != nil {
			s.Row.CurrentModeID = p.Modes.CurrentModeID
		}
	case record.Conversation:
		s.Resume, s.Forgot = Conversation{ID: p.AgentSessionID}, s.Forgot && s.passesRecapBy()
		s.Row.AgentSessionID, s.Row.Model = p.AgentSessionID, cmp.Or(s.Model, p.Model, s.Row.Model)
	case record.ContextLost:
		s.Resume, s.ForkFrom, s.Forgot = Conversation{}, Conversation{}, true
	case record.Exit:
		s.Row.AgentPID = 0
		s.resetServers(messages.ServerStopped)
		if kind == record.KindExited {
			s.Deaths, s.DiedAt = s.Deaths+1, at
		}
	case record.Tools:
		s.Row.MCPServers = p.MCPServers
	case record.Timers:
		s.Row.Timers = p.Count
	case record.Status:
		s.Row.Status = p.Status
		s.Row.StateSeq++
	}
}

package main

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

// fault is one kind. It counts only once it has found a victim, and calls [world.struck].
type fault struct {
	name   string
	weight int
	// harms is set if it may cost a chat its turn or its agent.
	harms  bool
	strike func(w *world, name string)
}

const powerCut = "power cut"

// These faults lie in wait for the next thing of their kind.
const (
	lateActor       = "late actor"
	repeatedAnswer  = "repeated answer"
	reorderedAnswer = "reordered answer"
	keeperActor     = "death of a keeper's actor"
)

var faults = []fault{
	{powerCut, 12, true, (*world).cutPower},
	{"failing writes", 30, true, failDisk(machine.Write)},
	{"failing fsyncs", 20, true, failDisk(machine.Fsync)},
	{"failing disk", 20, true, failDisk(machine.Write, machine.Fsync, machine.Cut, machine.Name)},

	{"death of an agent", 40, true, kill(cast.DemoProgram, cast.ACPProgram)},
	{"death of a keeper", 8, true, kill(keeper.Command)},
	{keeperActor, 10, true, (*world).arm},
	{"death of the daemon", 16, false, kill(daemonProgram)},
	{"death of the daemon, past the grace", 3, true, (*world).killDaemonForLong},
	{"shutdown", 3, true, (*world).shutDown},
	{"restart", 4, false, (*world).restart},
	{"upgrade", 6, false, (*world).upgrade},

	{"death of a chat's actor", 70, true, endActor(messages.RoleSession, messages.RoleHarness)},
	{"death of an actor above all agents", 6, true, endActor(messages.RoleRoot, messages.RoleSessions, messages.RoleKeepers)},
	{"death of a steer queue", 30, false, endActor(messages.RoleSteerQueue)},
	{"death of a connection's actor", 20, false, endActor(messages.RoleConn, messages.RoleConns)},
	{"death of another standing actor", 70, false, endActor(messages.RoleRouter, messages.RoleLedger, messages.RolePlanner, messages.RoleWorkflows,
		messages.RoleNotifier, messages.RoleSearcher, messages.RoleRepos, messages.RoleForecaster, messages.RoleFleet)},

	{machine.LateMessage, 150, false, (*world).arm},
	{machine.LateFsync, 80, false, (*world).arm},
	{lateActor, 150, false, (*world).arm},
	{repeatedAnswer, 50, false, (*world).arm},
	{reorderedAnswer, 50, false, (*world).arm},
	{"repeated prompt", 50, false, (*world).repeatPrompt},
	{"lost client", 20, false, (*world).loseClient},
	{"jump of the clock", 50, false, (*world).jumpClock},
}

func (w *world) cutPower(name string) {
	w.struck(name, "")
	w.readKeepersLog()
	machine.CutPower()
	for _, u := range w.users {
		u.forgetUnpromised()
	}
}

func kill(programs ...string) func(*world, string) {
	return func(w *world, name string) {
		if victims := running(programs...); victims != nil {
			p := oneOf(victims...)
			w.struck(name, "pid %d %s", p.PID, chatOf(p))
			p.Kill()
		}
	}
}

func (w *world) killDaemonForLong(name string) {
	kill(daemonProgram)(w, name)
	w.host.downFor = grace - time.Second + rand.N(4*time.Second) // so that it may come while the keeper gives up
}

func (w *world) shutDown(name string) {
	for _, p := range running(daemonProgram) {
		w.struck(name, "")
		p.Terminate()
	}
}

func (w *world) restart(name string) {
	if c := oneOf(w.users...).client; c != nil {
		go func() {
			if call(c, messages.Restart{}, nil) == nil {
				w.struck(name, "")
			}
		}()
	}
}

// upgrade installs the same code as another build, to whose keeper the agents must then move.
func (w *world) upgrade(name string) {
	machine.Build = strconv.Itoa(rand.Int())
	w.restart(name)
}

func (w *world) repeatPrompt(name string) {
	if u := oneOf(w.users...); len(u.sent) > 0 && u.client != nil {
		prompt := oneOf(u.sent[max(len(u.sent)-8, 0):]...)
		w.struck(name, "%s", prompt.Options.PromptID)
		go u.sendAgain(prompt)
	}
}

func (w *world) loseClient(name string) {
	if u := oneOf(w.users...); u.client != nil {
		w.struck(name, "%s", u.name)
		u.hangUp()
	}
}

func (w *world) jumpClock(name string) {
	by := oneOf(upTo(10*time.Hour), -upTo(10*time.Hour))
	w.struck(name, "by %s", by)
	machine.MoveClock(by)
	w.storm.clockBehind = max(w.storm.clockBehind-by, 0)
}

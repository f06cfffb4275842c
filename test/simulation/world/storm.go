package main

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

// faultsPerSeed keeps a run short enough to read, and its logs short enough to replay quickly.
const faultsPerSeed = 1000

// storm is the faults of one run. Each run leaves out some kinds, since a bug that needs a quiet moment would hide behind the others.
type storm struct {
	// gentle is set for a run of only those faults after which nothing may be lost.
	gentle bool
	deck   []*fault
	// pace is the most steps between two faults.
	pace int

	// countdown is the number of steps until the next, when due gets a value.
	countdown int
	due       chan struct{}
	// armed are the faults that lie in wait, by name.
	armed  map[string]bool
	outage outage
	// clockBehind is how far the wall clock is behind the latest time that it has shown.
	clockBehind time.Duration
	// endedAt is in Unix milliseconds.
	endedAt int64
}

// outage makes the daemon's next changes to the disk fail.
type outage struct {
	// fault is its name, until the first has failed.
	fault   string
	changes []machine.Change
	left    int
}

func drawStorm() storm {
	s := storm{gentle: rand.N(4) == 0, pace: oneOf(10, 20, 40, 80), due: make(chan struct{}, 1), armed: map[string]bool{}}
	for i := range faults {
		if f := &faults[i]; (!s.gentle || !f.harms) && (rand.N(4) > 0 || f.name == lateActor) { // one kind always finds a victim
			s.deck = append(s.deck, slices.Repeat([]*fault{f}, f.weight)...)
		}
	}
	return s
}

// rage strikes until the run has had its faults, and then takes back those that still lie in wait.
func (w *world) rage() {
	s := &w.storm
	for w.report.Struck() < faultsPerSeed {
		s.countdown = 1 + rand.N(s.pace)
		<-s.due
		f := oneOf(s.deck...)
		f.strike(w, f.name)
	}
	clear(s.armed)
	s.outage = outage{}
	w.host.life.defuse()
	machine.MoveClock(s.clockBehind) // or a limit's reset might be hours away
	s.endedAt = time.Now().UnixMilli()
	w.story.tell("the faults end")
}

// struck counts a fault.
func (w *world) struck(name, format string, args ...any) {
	w.report.Faults[name]++
	w.story.tell("FAULT "+name+" "+format, args...)
}

func (w *world) arm(name string) { w.storm.armed[name] = true }

// goesOff reports whether a fault lay in wait, and has now struck.
func (w *world) goesOff(name, victim string) bool {
	if !w.storm.armed[name] {
		return false
	}
	delete(w.storm.armed, name)
	w.struck(name, "%s", victim)
	return true
}

// Step implements [machine.Weather].
func (w *world) Step(what, subject string) {
	w.story.step(what, subject)
	w.storm.countdown--
	if w.storm.countdown == 0 {
		w.storm.due <- struct{}{}
	}
	if what == "handles" && machine.Current().Name() == keeper.Command && w.goesOff(keeperActor, subject) {
		panic(injected)
	}
}

// Delay implements [machine.Weather].
func (w *world) Delay(what, subject string) time.Duration {
	switch {
	case !w.goesOff(what, subject):
		return 0
	case w.storm.gentle || rand.N(20) > 0:
		return upTo(time.Second)
	}
	return rand.N(time.Minute) // past most of the daemon's bounds
}

func failDisk(changes ...machine.Change) func(*world, string) {
	return func(w *world, name string) { w.storm.outage = outage{name, changes, oneOf(1, 1, 2, 3, 10)} }
}

// Fails implements [machine.Weather].
func (w *world) Fails(change machine.Change, path string) error {
	o := &w.storm.outage
	if o.left == 0 || !slices.Contains(o.changes, change) || machine.Current().Name() != daemonProgram {
		return nil
	}
	if o.fault != "" {
		w.struck(o.fault, "from when it %s %s", change, path)
	}
	o.fault, o.left = "", o.left-1
	return oneOf(syscall.ENOSPC, syscall.EIO)
}

// Package machine is a simulated computer: processes, a disk that can lose power, sockets and a wall clock.
//
// Package overlay compiles the product against it, so its exported names mostly stand for those of os, net and proc.
// There is one machine in a program. One goroutine runs at a time and gives way only where it waits, so nothing needs a lock.
package machine

import (
	cryptorand "crypto/rand"
	"errors"
	"math/rand/v2"
	"runtime"
	"time"
	_ "unsafe" // for linkname

	"github.com/google/uuid"
)

// simulation is shared with the runtime that package overlay has edited. In any other it is zero.
//
//go:linkname simulation runtime.simulation
var simulation struct {
	bubble    func(func())
	dice      uint64
	wallAhead int64
}

// Weather decides what goes wrong.
type Weather interface {
	// Step hears of each thing that a process is about to do.
	Step(what, subject string)
	// Fails gives the error of a change to the disk, or nil.
	Fails(change Change, path string) error
	// Delay is how late an fsync or the bytes of a pipe are, beyond the usual.
	Delay(what, subject string) time.Duration
}

// What can be late.
const (
	LateMessage = "late message"
	LateFsync   = "late fsync"
)

var (
	weather Weather
	steps   int
)

// collectEvery is the number of steps between two garbage collections. One that the runtime began would come at a step that no seed decides.
const collectEvery = 20_000

// Run switches the machine on, and calls main outside of any process. main must end the program.
// It needs GOMAXPROCS=1 and GOGC=off.
func Run(seed uint64, w Weather, main func()) error {
	if simulation.bubble == nil || runtime.GOMAXPROCS(0) != 1 {
		return errors.New("this program is built and run by make simulate")
	}
	simulation.dice, weather = seed, w
	simulation.bubble(func() {
		cryptorand.Reader = dice{} // secrets and ids follow the seed too
		uuid.SetRand(dice{})
		enter(outside)
		main()
	})
	return nil
}

type dice struct{}

func (dice) Read(into []byte) (int, error) {
	for i := range into {
		into[i] = byte(rand.Uint32())
	}
	return len(into), nil
}

// Step is a point at which any other goroutine may run first, and so any fault may strike.
func Step(what, subject string) {
	steps++
	if steps%collectEvery == 0 {
		runtime.GC()
	}
	weather.Step(what, subject)
	runtime.Gosched()
}

// MoveClock moves the wall clock. Timers and the monotonic clock are not moved.
func MoveClock(by time.Duration) { simulation.wallAhead += int64(by) }

// Sleep lets simulated time pass.
func Sleep(length time.Duration) {
	time.Sleep(length) //nolint:forbidigo // the machine is a synctest bubble
}

// CutPower kills every process, and leaves of the disk only what was fsynced, with some beginning of the rest.
func CutPower() {
	for _, p := range Processes() {
		p.Kill()
	}
	root.losePower()
}

package proc

import (
	"syscall"
	"time"
)

const (
	// leftoverGrace is the least time a leftover gets between SIGTERM and SIGKILL.
	leftoverGrace = time.Second
	// killPatience bounds the wait for a leftover that SIGKILL does not end.
	killPatience = time.Second
	// sweepPause is the time between two looks for leftovers.
	sweepPause = 10 * time.Millisecond
)

// brood is all that came from one launch.
type brood struct {
	group int // 0 once the id may be another's
	mark  mark
}

// end ends a brood whose group has had SIGTERM. It reports whether it saw that nothing is left.
func (b brood) end(s sweeper, killAt time.Time) bool {
	defer b.signalGroup(syscall.SIGKILL)
	if least := time.Now().Add(leftoverGrace); killAt.Before(least) {
		killAt = least
	}
	warned := map[int]bool{}
	// One look can miss a process that is in the middle of fork or exec.
	for clean := 0; ; <-time.After(sweepPause) {
		found := s.find(b)
		clean++
		if !found.none() {
			clean = 0
		}
		if clean == 2 {
			return true
		}
		if isClosed(s.haste) && time.Until(killAt) > 0 {
			killAt = time.Now()
		}
		overdue := time.Since(killAt)
		for _, pid := range found.strays {
			if overdue >= 0 {
				signalMarked(pid, b.mark, syscall.SIGKILL)
			} else if !warned[pid] {
				warned[pid] = true
				signalMarked(pid, b.mark, syscall.SIGTERM, syscall.SIGCONT)
			}
		}
		if overdue > killPatience {
			return false
		}
		if overdue >= 0 {
			b.signalGroup(syscall.SIGKILL)
		}
	}
}

func (b brood) signalGroup(signals ...syscall.Signal) {
	if b.group == 0 {
		return
	}
	for _, signal := range signals {
		_ = syscall.Kill(-b.group, signal) // fails only when nothing of ours is left in the group
	}
}

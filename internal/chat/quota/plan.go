package quota

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// Each stage is twice as wide as the one before, up to widestStage, and opens stageGap after that one has been served.
	widestStage = 8
	stageGap    = second
	// A turn that goes first is waited for during probePatience, and any later stage during stagePatience.
	probePatience, stagePatience = 20 * second, 5 * second
)

// stage is the latest group of turns that had leave together.
type stage struct {
	// width is 0 between releases.
	width int
	// movedAt is when it opened, or when one of its turns was last served or gave up.
	openedAt, movedAt int64
}

// Plan is what follows from the reports so far.
type Plan struct {
	// Verdicts holds those that are new, by chat.
	Verdicts map[string]Verdict
	// Next is when the plan or the gauges change by themselves, or 0.
	Next int64

	now int64
}

func (p *Plan) wakeAt(at int64) {
	if at > p.now && (p.Next == 0 || at < p.Next) {
		p.Next = at
	}
}

func (p *Plan) tell(t *turn, waitsFor string, limit *messages.Limit) {
	verdict := Verdict{TurnID: t.TurnID, WaitsFor: waitsFor, Limit: limit}
	if !reflect.DeepEqual(t.told, &verdict) {
		p.Verdicts[t.chat], t.told = verdict, &verdict
	}
	t.queued = t.queued || waitsFor != ""
}

// Plan decides which turns may go now. Background ones leave the share reserve of each window alone.
func (a *Account) Plan(now int64, reserve float64) Plan {
	a.tidy(now)
	p := Plan{Verdicts: map[string]Verdict{}, now: now}
	var line []*turn
	for _, t := range slices.Clone(a.turns) {
		switch waitsFor, b := a.obstacle(t, now, reserve); {
		case t.progress != waiting:
			p.tell(t, "", nil)
		case b.until != 0:
			p.tell(t, waitsFor, &b.limit)
			p.wakeAt(b.until)
		case !t.Waits && !t.yields(reserve), !t.queued && !a.doubted() && len(line) == 0:
			p.tell(t, "", nil)
			a.Forget(t.chat, now)
		default:
			line = append(line, t)
		}
	}
	a.release(line, &p)
	for _, w := range a.Windows {
		p.wakeAt(w.ResetsAt)
	}
	return p
}

func (t *turn) yields(reserve float64) bool { return t.Background && reserve > 0 }

// obstacle is what holds a turn back longest.
func (a *Account) obstacle(t *turn, now int64, reserve float64) (waitsFor string, b bar) {
	var limited, reserved bar
	if t.Waits {
		limited = later(a.hold(now), t.ownHold(now))
	}
	if t.yields(reserve) {
		reserved = later(a.hold(now), a.short(now, reserve))
	}
	if reserved.until > limited.until {
		return messages.WaitsForReserve, reserved
	}
	return messages.WaitsForLimit, limited
}

// release opens the next stage for the turns that nothing else holds back, if it is due. A stage is of one priority.
func (a *Account) release(line []*turn, p *Plan) {
	s, now := &a.stage, p.now
	s.openedAt, s.movedAt = min(s.openedAt, now), min(s.movedAt, now) // the clock may have been set back
	if len(line) == 0 {
		s.width = 0
		return
	}
	if now >= a.nextStage() {
		for _, t := range a.turns {
			if t.progress == released {
				t.progress = away
			}
		}
		width := min(max(2*s.width, 1), widestStage)
		if a.doubted() {
			width = 1
		}
		if a.Pauses > 0 { // the limit may be one turn's own, so they take turns to try
			slices.SortStableFunc(line, func(x, y *turn) int {
				return cmp.Or(cmp.Compare(x.rank(), y.rank()), cmp.Compare(x.RejectedAt, y.RejectedAt))
			})
		}
		*s = stage{width, now, now}
		for rank := line[0].rank(); width > 0 && len(line) > 0 && line[0].rank() == rank; width, line = width-1, line[1:] {
			line[0].progress = released
			p.tell(line[0], "", nil)
		}
	}
	for _, t := range line {
		if a.Pauses > 0 && t.Waits { // a try between two pauses is no sign that the limit is over
			p.tell(t, messages.WaitsForLimit, &messages.Limit{})
		} else {
			p.tell(t, messages.WaitsForOthers, nil)
		}
		p.wakeAt(a.nextStage())
	}
}

func (a *Account) nextStage() int64 {
	switch {
	case !slices.ContainsFunc(a.turns, func(t *turn) bool { return t.progress == released }):
		return a.stage.movedAt + stageGap
	case a.doubted():
		return a.stage.openedAt + probePatience
	}
	return a.stage.openedAt + stagePatience
}

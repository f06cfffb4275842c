package proc

// leftovers is what a brood still has running.
type leftovers struct {
	inGroup bool  // its process group has a live member
	strays  []int // processes outside the group that carry its mark
	unsure  bool  // the look failed, so there may be more
}

func (l leftovers) none() bool { return !l.inGroup && len(l.strays) == 0 && !l.unsure }

// sweeper looks for leftovers. Requests that fall together share one pass over
// the process table, so stopping every agent at once is not quadratic.
type sweeper struct {
	requests chan sweepRequest
	// haste is closed once leftovers get no more grace.
	closed, haste <-chan struct{}
}

type sweepRequest struct {
	brood brood
	reply chan leftovers
}

func (s sweeper) find(b brood) leftovers {
	reply := make(chan leftovers, 1)
	select {
	case s.requests <- sweepRequest{b, reply}:
		return <-reply
	case <-s.closed:
		return leftovers{unsure: true}
	}
}

func (s sweeper) serve() {
	for {
		var batch []sweepRequest
		select {
		case first := <-s.requests:
			batch = append(batch, first)
		case <-s.closed:
			return
		}
		for more := true; more; {
			select {
			case next := <-s.requests:
				batch = append(batch, next)
			default:
				more = false
			}
		}
		broods := make([]brood, len(batch))
		for i, request := range batch {
			broods[i] = request.brood
		}
		for i, found := range findLeftovers(broods) {
			batch[i].reply <- found
		}
	}
}

package proc

// leftovers is what an exited process still has running.
type leftovers struct {
	inGroup bool  // its process group has a live member
	strays  []int // processes outside the group that carry its marker
}

// sweeper looks for leftovers. Requests that fall together share one pass over
// the process table, so stopping every agent at once is not quadratic.
type sweeper chan sweepRequest

type sweepRequest struct {
	process *process
	reply   chan leftovers
}

func (s sweeper) find(p *process) leftovers {
	reply := make(chan leftovers, 1)
	s <- sweepRequest{p, reply}
	return <-reply
}

func (s sweeper) serve() {
	for first := range s {
		batch := []sweepRequest{first}
		for more := true; more; {
			select {
			case next := <-s: // not closed: that waits for every reply
				batch = append(batch, next)
			default:
				more = false
			}
		}
		markers := make(map[int]string, len(batch))
		for _, request := range batch {
			markers[request.process.pid] = request.process.marker
		}
		found := findLeftovers(markers)
		for _, request := range batch {
			request.reply <- found[request.process.pid]
		}
	}
}

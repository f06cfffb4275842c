package modelserver

// Bill is what a client can have been charged for.
type Bill struct {
	// Calls counts the answers that were begun, and Cut those of them that did not reach their end.
	Calls, Cut int
	// The tokens are those that the client was told of. A stream that is cut has told of its input and of one token of output.
	InputTokens, OutputTokens int64
}

// Bill sums all calls so far, an agent's side calls included. A refused call adds nothing.
func (s *Server) Bill() (sum Bill) {
	for _, b := range s.bills.All() {
		sum = Bill{sum.Calls + b.Calls, sum.Cut + b.Cut, sum.InputTokens + b.InputTokens, sum.OutputTokens + b.OutputTokens}
	}
	return sum
}

// Surcharge makes the calls to come dear: each claims this many more tokens of output. They also count as context.
func (s *Server) Surcharge(outputTokens int) { s.surcharges.Add(outputTokens) }

func (s *Server) surcharge() int {
	if all := s.surcharges.All(); len(all) > 0 {
		return all[len(all)-1]
	}
	return 0
}

// Rejected counts the calls that the account has refused.
func (s *Server) Rejected() (n int) {
	for _, r := range s.Requests() {
		if r.Rejected {
			n++
		}
	}
	return n
}

// begin bills the start of an answer, and finish the rest. Each comes before the client can have heard of it.
func (s *Server) begin(r reply) {
	s.bills.Add(Bill{Calls: 1, Cut: 1, InputTokens: int64(r.Usage.Input), OutputTokens: 1})
}

func (s *Server) finish(r reply) { s.bills.Add(Bill{Cut: -1, OutputTokens: int64(r.Usage.Output) - 1}) }

package claude

import (
	"slices"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// steer is a message that waits in Claude Code's own queue.
type steer struct {
	id, uuid string
	// later is set if it waits for a turn of its own.
	later bool
	// withdrawals counts the requests to take it back that have no answer yet.
	withdrawals int
	// doubtful is set once a withdrawal was answered "false". Claude Code says that, too,
	// of a steer that it has taken from its queue, and then drops it unread all the same.
	doubtful bool
	// gone is set once it has left the queue unread. Only a withdrawal's answer, which comes second, says why.
	gone bool
}

// steers are those with no final fate yet, oldest first.
type steers []*steer

func (all steers) withID(id string) *steer {
	return find(all, func(s *steer) bool { return s.id == id })
}

func (all steers) withUUID(id string) *steer {
	return find(all, func(s *steer) bool { return s.uuid == id })
}

func find[T any](all []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return nil
}

func (t *translator) sendSteer(c agent.Steer, out *agent.Output) {
	content, err := promptContent(c.Blocks)
	if err != nil { // as a prompt, it fails with the cause
		out.Emit(agent.SteerFate{PromptID: c.PromptID, Fate: agent.Refused})
		return
	}
	s := &steer{id: c.PromptID, uuid: uuidFor(uuid.NewString())}
	line := userLine(s.uuid, content, c.FromAgent)
	// A PDF that is read in mid-turn never reaches the model.
	if slices.ContainsFunc(content, func(b promptBlock) bool { return b.Type == "document" }) {
		s.later, line["priority"] = true, "later"
	}
	t.steers = append(t.steers, s)
	out.Write(line)
}

// settle gives a steer its final fate.
func (t *translator) settle(s *steer, fate agent.Fate, out *agent.Output) {
	t.steers = slices.DeleteFunc(t.steers, func(other *steer) bool { return other == s })
	out.Emit(agent.SteerFate{PromptID: s.id, Fate: fate})
}

// steerRead does nothing for a uuid that is not that of a waiting steer.
func (t *translator) steerRead(id string, out *agent.Output) {
	s := t.steers.withUUID(id)
	if s == nil {
		return
	}
	if t.prompt == nil && !t.turn.announced {
		t.openTurn()
		t.turn.opener = s.uuid
	}
	t.settle(s, agent.Read, out)
}

func (t *translator) onSteerLifecycle(f *lifecycleFrame, out *agent.Output) {
	switch s := t.steers.withUUID(f.UUID); {
	case s == nil:
	case f.State == "started" || f.State == "completed":
		t.steerRead(s.uuid, out)
	case f.State == "cancelled" && s.withdrawals > 0:
		s.gone = true
	case f.State == "cancelled" && s.doubtful:
		t.settle(s, agent.Withdrawn, out)
	case f.State == "cancelled" || f.State == "discarded":
		t.settle(s, agent.Dropped, out)
	case f.State == "refused":
		t.settle(s, agent.Refused, out)
	}
	// A turn that ends before its init may get no result.
	if ended, over := f.ending(); over && t.turn.announced && f.UUID == t.turn.opener && !t.turn.running {
		ended.Mark = t.mark
		t.turn = turn{}
		out.Emit(ended)
	}
}

func takeBack(id string) jsonx.Object {
	return jsonx.Object{"subtype": "cancel_async_message", "message_uuid": id}
}

func (t *translator) withdraw(c agent.Withdraw, out *agent.Output) {
	s := t.steers.withID(c.PromptID)
	if s == nil {
		return
	}
	s.withdrawals++
	t.request(takeBack(s.uuid), func(r reply, out *agent.Output) {
		s.withdrawals--
		confirmed := !r.failed() && lenient[struct {
			Cancelled bool `json:"cancelled"`
		}](r.Response).Cancelled
		switch {
		case !slices.Contains(t.steers, s):
		case confirmed:
			t.settle(s, agent.Withdrawn, out)
		case !s.gone && !r.failed():
			s.doubtful = true // its next lifecycle frame decides
		case !s.gone:
			out.Emit(agent.SteerFate{PromptID: s.id, Fate: agent.Kept})
		case s.withdrawals == 0:
			t.settle(s, agent.Dropped, out)
		}
	}, out)
}

// dropGone stops waiting to hear why steers left the queue, so that a lost answer strands none.
func (t *translator) dropGone(out *agent.Output) {
	for _, s := range slices.Clone(t.steers) {
		if s.gone {
			t.settle(s, agent.Dropped, out)
		}
	}
}

func (t *translator) onInterrupted(r reply, out *agent.Output) {
	for _, id := range lenient[struct {
		Cancelled []string `json:"cancelled"`
	}](r.Response).Cancelled {
		if s := t.steers.withUUID(id); s != nil {
			s.gone = true
		}
	}
	t.dropGone(out)
}

func (t *translator) sendNow(c agent.SendNow, out *agent.Output) {
	const tooLate = "the steer no longer waits"
	cannot := func(why string, out *agent.Output) { out.Emit(agent.Answered{Key: c.Key, Err: invalid(why)}) }
	s := t.steers.withID(c.PromptID)
	switch {
	case s == nil || s.gone:
		cannot(tooLate, out)
		return
	case !t.release.begun:
		cannot("Claude Code has not begun the turn yet", out)
		return
	case !t.release.offers(sendsNow): // it would take the request for a plain interrupt
		cannot("this Claude Code does not offer to read a steer at once", out)
		return
	case s.later:
		cannot("a steer with a PDF waits for the turn to end", out)
		return
	}
	t.turn.hurried = true
	t.request(jsonx.Object{"subtype": "interrupt", "send_now": true, "message_uuid": s.uuid}, func(r reply, out *agent.Output) {
		outcome := lenient[struct {
			SendNow string `json:"send_now"`
		}](r.Response).SendNow
		switch {
		case r.failed():
			out.Emit(agent.Answered{Key: c.Key, Err: r.failure()})
		case outcome == "nothing_waiting":
			cannot(tooLate, out)
		default:
			t.turn.hurried = t.turn.hurried || t.turn.running // it may have met a later turn
			out.Emit(done(c.Key))
		}
	}, out)
}

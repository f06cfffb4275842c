package conn

import (
	"cmp"
	"path/filepath"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// conclude acts on a chat's answer once the records before it are written.
// It returns false if the answer has to wait for more records.
func (c *conn) conclude(l *link, a answer) bool {
	c.sendRows(l)
	r := a.to
	offspring, forks := a.Result.(*mail.Offspring)
	switch {
	case a.Interim:
		l.attach(a.AfterSeq)
		accepted, _ := a.Result.(*messages.PromptAccepted)
		placed := *accepted
		placed.AfterSeq = a.AfterSeq
		c.note(wire.NoteAccepted, placed)
	case r.Method == nil: // the connection's own, to follow the chat's next actor
		if a.Err != nil && a.Err.Code == messages.CodeNotFound {
			l.view = nil
		}
		c.settle(l, a, nil)
	case a.Err != nil:
		c.settle(l, a, nil)
	case r.Method.Route == wire.ToLog:
		return r.reading.finish(l, a)
	case forks:
		l.open--
		c.askChat(r, uuid.NewString(), c.child(*offspring, r))
	case r.Method.StandsFor != nil:
		c.settle(l, a, wire.InShort(a.Result))
	case r.Method.Route == wire.ToNewChat, r.Method.Route == wire.ToParent:
		l.attach(a.AfterSeq)
		c.settle(l, a, a.Result)
	default:
		c.settle(l, a, a.Result)
	}
	return true
}

// settle ends a request that a chat has answered, with a result unless that was an error.
func (c *conn) settle(l *link, a answer, result any) {
	l.open--
	c.finish(a.to, result, a.Err)
}

// attach starts to follow the chat after a record, unless the client follows it already.
func (l *link) attach(after int64) {
	if l.view == nil {
		l.view, l.cursor = &view{how: mail.Unattended}, after
	}
}

func (c *conn) child(offspring mail.Offspring, r *request) *mail.Offspring {
	request, _ := r.Request.(*messages.Fork)
	child := &offspring.Forked
	child.Name, child.Cwd = request.Options.Name, filepath.Clean(cmp.Or(r.confined, c.expandHome(request.Cwd), child.Cwd))
	child.BudgetUSD = request.Options.BudgetUSD
	child.OnLimit, child.Priority = cmp.Or(request.Options.OnLimit, child.OnLimit), cmp.Or(request.Options.Priority, child.Priority)
	if c.origin < rights.App { // it inherits nothing that its maker could not have chosen
		child.Policy, child.Config = messages.PolicyAsk, nil
		if !rights.ModeAsks(child.Mode) {
			child.Mode = ""
		}
	}
	return &offspring
}

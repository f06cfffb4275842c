package conn

import (
	"context"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/changes"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const maxComparisons = 4

// comparer serves the requests for a chat's changes. Like the completer it holds up no link, since git can be slow.
type comparer struct {
	waiting []*comparison
	running map[*comparison]context.CancelCauseFunc
}

// comparison goes to a goroutine, and comes back with the encoded reply.
type comparison struct {
	mail.Quiet
	link  *link
	asked answer
	reply []byte
	// held is set while the reply waits for the forecast.
	held bool
}

func (c *conn) queueComparison(l *link, a answer) bool {
	c.comparer.waiting = append(c.comparer.waiting, &comparison{link: l, asked: a})
	return true
}

func (c *conn) startComparisons() {
	own := &c.comparer
	for len(own.waiting) > 0 && len(own.running) < maxComparisons && c.out.Backlog() < liveBacklog {
		job, setup, report := own.waiting[0], c.setup, supervision.Mailer(c.ctx)
		own.waiting[0], own.waiting = nil, own.waiting[1:]
		ctx, stop := context.WithCancelCause(context.Background())
		if own.running == nil {
			own.running = map[*comparison]context.CancelCauseFunc{}
		}
		own.running[job] = stop
		if c.closing {
			own.stop()
		}
		c.recheck(job)
		id, request, chat := job.asked.to.ID, job.asked.to.Request, job.asked.detail()
		routine.Go(report, func() {
			if id != nil {
				result, err := compare(ctx, setup, chat, request)
				job.reply = wire.AppendReply(nil, id, result, err)
			}
			report(job)
		})
	}
}

func compare(ctx context.Context, setup *mail.Setup, chat *messages.Detail, request messages.Request) (any, *messages.Error) {
	stored := setup.Store.Chat(chat.SessionID)
	env, _ := stored.LoadEnvironment() // the daemon's will do
	return changes.Answer(ctx, changes.Chat{Summary: &chat.Summary, Env: env.Base(setup.Env), Aside: stored.LooksDir()}, request)
}

func (c *conn) compared(job *comparison) {
	if job.held = c.timers.Running(rechecked{job: job}); job.held {
		return
	}
	c.comparer.running[job](nil)
	delete(c.comparer.running, job)
	job.link.open--
	if c.close(job.asked.to.token) {
		c.out.Buffer = append(c.out.Buffer, job.reply...)
	}
	c.advance(job.link)
}

// stop ends git, and has the requests answered as the others of a daemon that closes.
func (own *comparer) stop() {
	for _, stop := range own.running {
		stop(rpcerr.Closed())
	}
}

package conn

import (
	"cmp"
	"context"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/complete"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	completionsLimit = 50
	maxCompletions   = 200
	// listingTime bounds the listing of a folder, and namesLife is how long a list serves the next keystrokes.
	listingTime = 5 * time.Second
	namesLife   = 15 * time.Second
)

// completer serves one completion at a time. Unlike a fetch it holds up no link, since a folder can be slow.
type completer struct {
	waiting []*completion
	busy    bool
	// names is the last list that was read, and source says of what.
	names  *complete.Names
	source namesSource
}

type namesSource struct{ chatID, kind string }

// namesStale is the timer that drops the list.
type namesStale struct{}

// completion goes to a goroutine, and comes back with the names and the result.
type completion struct {
	mail.Quiet
	link    *link
	asked   answer
	request *messages.Complete
	source  namesSource

	names  *complete.Names
	reused bool
	result messages.Completions
	err    *messages.Error
}

func (c *conn) queueCompletion(l *link, a answer, request *messages.Complete) bool {
	c.completer.waiting = append(c.completer.waiting, &completion{link: l, asked: a, request: request, source: namesSource{l.id, request.Kind}})
	return true
}

func (c *conn) startCompletion() {
	own := &c.completer
	if own.busy || len(own.waiting) == 0 || c.out.Backlog() >= liveBacklog {
		return
	}
	job, setup, report := own.waiting[0], c.setup, supervision.Mailer(c.ctx)
	own.busy, own.waiting[0], own.waiting = true, nil, own.waiting[1:]
	if job.source != own.source || job.request.Query == "" {
		own.names = nil
	}
	job.names, job.reused = own.names, own.names != nil
	routine.Go(report, func() {
		if !job.reused {
			job.names, job.err = job.readNames(setup)
		}
		if job.err == nil {
			job.result = job.names.Best(job.request.Query, min(cmp.Or(job.request.Limit, completionsLimit), maxCompletions))
		}
		report(job)
	})
}

func (job *completion) readNames(setup *mail.Setup) (*complete.Names, *messages.Error) {
	stored := setup.Store.Chat(job.source.chatID)
	if job.source.kind == messages.CompleteCommand {
		names, err := complete.Commands(stored.LogPath(), job.asked.AfterSeq)
		if err != nil {
			return nil, rpcerr.Storage(err)
		}
		return names, nil
	}
	env, _ := stored.LoadEnvironment() // the daemon's will do
	ctx, cancel := context.WithTimeout(context.Background(), listingTime)
	defer cancel()
	names, err := complete.Files(ctx, job.asked.detail().Cwd, env.Base(setup.Env))
	if err != nil {
		return nil, rpcerr.New(messages.CodeNotFound, "folder_not_found", "the chat's folder cannot be listed: %v", err)
	}
	return names, nil
}

func (c *conn) completed(job *completion) {
	own := &c.completer
	if !job.reused {
		own.names, own.source = job.names, job.source
		c.timers.Set(c.ctx, namesStale{}, namesLife)
	}
	own.busy = false
	job.link.open--
	c.finish(job.asked.to, job.result, job.err)
	c.advance(job.link)
}

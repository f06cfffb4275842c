package session

import (
	"context"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// job changes a repository, on a goroutine.
type job struct {
	queue mail.RepoQueue
	work  func(context.Context) (then func())
	// wanted, unless nil, is asked when its turn comes.
	wanted func() bool
	// cancel is nil until it runs.
	cancel context.CancelFunc
}

type jobEnded struct {
	mail.Quiet
	id   uint64
	then func()
}

// runJob runs work in its turn, and then on the actor what that returns. The chat stays awake for it, and a shutdown waits a while.
// work must not touch the session. Its context ends with the actor.
func (s *session) runJob(queue mail.RepoQueue, work func(context.Context) (then func())) (id uint64) {
	return s.addJob(&job{queue: queue, work: work})
}

func (s *session) addJob(j *job) (id uint64) {
	id = s.jobs.Add(j)
	s.errands++
	s.ctx.Send(s.repos, &mail.RepoWish{From: s.ctx.Self(), Job: id, Queue: j.queue})
	return id
}

// cancelJob ends a job's context. One that has not begun is dropped, which it reports: none of that job is run.
func (s *session) cancelJob(id uint64) (dropped bool) {
	j, found := s.jobs.Get(id)
	switch {
	case !found:
	case j.cancel != nil:
		j.cancel()
	default:
		s.forgetJob(id)
		return true
	}
	return false
}

func (s *session) startJob(id uint64) {
	j, found := s.jobs.Get(id)
	if !found || j.cancel != nil {
		return
	}
	if j.wanted != nil && !j.wanted() {
		s.forgetJob(id)
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	j.cancel = cancel
	report := supervision.Mailer(s.ctx)
	routine.Go(report, func() {
		defer cancel()
		report(&jobEnded{id: id, then: j.work(ctx)})
	})
}

func (s *session) endJob(ended *jobEnded) {
	s.forgetJob(ended.id)
	ended.then()
}

func (s *session) forgetJob(id uint64) {
	s.jobs.Take(id)
	s.errands--
	s.ctx.Send(s.repos, &mail.RepoDone{From: s.ctx.Self(), Job: id})
}

// askTurnsAgain tells a new repos actor of the jobs.
func (s *session) askTurnsAgain() {
	for id, j := range s.jobs.All() {
		s.ctx.Send(s.repos, &mail.RepoWish{From: s.ctx.Self(), Job: id, Queue: j.queue, Running: j.cancel != nil})
	}
}

func (s *session) stopJobs() {
	for _, j := range s.jobs.All() {
		if j.cancel != nil {
			j.cancel()
		}
	}
}

// Package repos is the actor that gives turns to the jobs that change a git repository: one of each queue at a time, oldest first.
//
// The chats run their jobs themselves and tell a new actor of them, so it can be replaced under a job.
package repos

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/landing"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Props makes the actor.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleRepos, func() actor.Actor { return &repos{setup: setup} })
}

type repos struct {
	setup *mail.Setup
	// jobs are oldest first.
	jobs []mail.RepoWish
}

func (r *repos) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		routine.Go(supervision.Mailer(ctx), func() { sweep(r.setup) })
	case *mail.RepoWish:
		r.jobs = append(r.jobs, *msg)
		ctx.Watch(msg.From)
	case *mail.RepoDone:
		r.jobs = slices.DeleteFunc(r.jobs, func(j mail.RepoWish) bool { return j.From.Equal(msg.From) && j.Job == msg.Job })
	case *supervision.Down:
		r.jobs = slices.DeleteFunc(r.jobs, func(j mail.RepoWish) bool { return j.From.Equal(msg.Who) })
	default:
		return
	}
	r.giveTurns(ctx)
}

func (r *repos) giveTurns(ctx actor.Context) {
	busy := map[mail.RepoQueue]bool{}
	for _, job := range r.jobs {
		busy[job.Queue] = busy[job.Queue] || job.Running
	}
	for i := range r.jobs {
		if job := &r.jobs[i]; !busy[job.Queue] {
			job.Running, busy[job.Queue] = true, true
			ctx.Send(job.From, &mail.RepoTurn{Job: job.Job})
		}
	}
}

// sweep removes the folders of the lands that an earlier daemon did not see to their end.
func sweep(setup *mail.Setup) {
	entries, _ := os.ReadDir(setup.LandScratch())
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), setup.Instance) {
			landing.RemoveScratch(filepath.Join(setup.LandScratch(), entry.Name()))
		}
	}
}

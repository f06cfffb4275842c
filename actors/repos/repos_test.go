package repos_test

import (
	"log/slog"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/actors/repos"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

func TestEachQueueGivesOneTurnAtATime(t *testing.T) {
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	defer system.Shutdown()
	turns := make(chan uint64, 8)
	spawnChat := func() *actor.PID {
		return system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
			if turn, ok := ctx.Message().(*mail.RepoTurn); ok {
				turns <- turn.Job
			}
		}))
	}
	pid, earlier, chat := system.Root.Spawn(repos.Props(&mail.Setup{Home: t.TempDir()})), spawnChat(), spawnChat()
	lands, worktrees := mail.RepoQueue{Repository: "r", Lands: true}, mail.RepoQueue{Repository: "r"}

	system.Root.Send(pid, &mail.RepoWish{From: earlier, Job: 1, Queue: lands, Running: true})
	for job := uint64(2); job <= 4; job++ {
		system.Root.Send(pid, &mail.RepoWish{From: chat, Job: job, Queue: lands})
	}
	system.Root.Send(pid, &mail.RepoWish{From: chat, Job: 5, Queue: worktrees})
	assert.EqualValues(t, 5, <-turns, "the lands wait for the one that ran before this actor")

	system.Root.Stop(earlier)
	assert.EqualValues(t, 2, <-turns)
	system.Root.Send(pid, &mail.RepoDone{From: chat, Job: 3})
	system.Root.Send(pid, &mail.RepoDone{From: chat, Job: 2})
	assert.EqualValues(t, 4, <-turns, "one that was given up gets no turn")
}

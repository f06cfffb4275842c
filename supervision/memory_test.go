package supervision_test

import (
	"runtime"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// hoarder has state that can be told from outside to be gone.
type hoarder struct{ state [1 << 10]byte }

func (h *hoarder) Receive(ctx actor.Context) {
	h.state[0]++
	if run, ok := ctx.Message().(call); ok {
		run(ctx)
	}
}

func TestAStalePIDKeepsNoState(t *testing.T) {
	makers := map[string]func(*stage, actor.Producer) *actor.Props{
		"alone": func(s *stage, produce actor.Producer) *actor.Props { return supervision.Props(s.log, produce) },
		"in a tree": func(s *stage, produce actor.Producer) *actor.Props {
			return supervision.Tree{Log: s.log}.Props(supervision.Identity{Role: "hoarder"}, produce)
		},
	}
	endings := map[string]call{
		"a stop":  func(ctx actor.Context) { ctx.Stop(ctx.Self()) },
		"a panic": func(actor.Context) { panic("on purpose") },
	}
	for kind, props := range makers {
		for how, end := range endings {
			t.Run(kind+", after "+how, func(t *testing.T) {
				onStage(t, func(t *testing.T, s *stage) {
					var state weak.Pointer[hoarder]
					var stale *actor.PID
					parent, _ := s.listener()
					s.in(parent, func(ctx actor.Context) {
						stale = ctx.Spawn(props(s, func() actor.Actor {
							h := &hoarder{}
							state = weak.Make(h)
							return h
						}))
					})
					runtime.GC()
					assert.NotNil(t, state.Value(), "while it lives")

					s.in(stale, end)
					runtime.GC()
					assert.Nil(t, state.Value())
					runtime.KeepAlive(stale)
				})
			})
		}
	}
}

func TestAnEndedActorDoesNotKeepThoseThatWatchedIt(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		stale, _ := s.listener()
		watcher := func() weak.Pointer[actor.PID] {
			pid := s.root.Spawn(supervision.Tree{Log: s.log}.Props(supervision.Identity{Role: "watcher"}, func() actor.Actor { return &hoarder{} }))
			s.in(pid, func(ctx actor.Context) { ctx.Watch(stale) })
			s.root.Stop(stale)
			synctest.Wait()
			s.root.Stop(pid)
			synctest.Wait()
			return weak.Make(pid)
		}()
		runtime.GC()
		assert.Nil(t, watcher.Value(), "the watcher is still in memory")
		runtime.KeepAlive(stale)
	})
}

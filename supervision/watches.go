package supervision

import "github.com/asynkron/protoactor-go/actor"

// watches are the actors that one actor watches. They know it by a second PID, whose process passes their end on as a
// [Down]. Two actors that watch each other and end together would otherwise send a Terminated to the dead letters.
// Its methods may be called on nil.
type watches struct {
	system  *actor.ActorSystem
	report  func(any)
	watcher *actor.PID
	watched map[[2]string]*actor.PID
}

// lookout is the process of that second PID.
// It finds its actor by id: those that it watched keep it after their end, and must not keep that actor too.
type lookout struct {
	system *actor.ActorSystem
	id     string
}

func (l lookout) SendSystemMessage(_ *actor.PID, message any) {
	if terminated, ok := message.(*actor.Terminated); ok {
		deliver(l.system, l.system.NewLocalPID(l.id), &Down{Who: terminated.Who})
	}
}

func (lookout) SendUserMessage(*actor.PID, any) {}

func (lookout) Stop(*actor.PID) {}

func newWatches(ctx actor.Context) *watches {
	w := &watches{system: ctx.ActorSystem(), report: Mailer(ctx), watched: map[[2]string]*actor.PID{}}
	w.watcher, _ = w.system.ProcessRegistry.Add(lookout{w.system, ctx.Self().Id}, ctx.Self().Id+"/lookout")
	w.system.Root.Send(w.watcher, struct{}{}) // a PID that has been used keeps its process, also once that is removed
	return w
}

func (w *watches) add(pid *actor.PID) {
	if w.tell(pid, &actor.Watch{Watcher: w.watcher}) {
		w.watched[keyOf(pid)] = pid
	} else {
		w.report(&Down{Who: pid})
	}
}

func (w *watches) remove(pid *actor.PID) {
	if w != nil {
		w.forget(pid)
		w.tell(pid, &actor.Unwatch{Watcher: w.watcher})
	}
}

func (w *watches) forget(pid *actor.PID) {
	if w != nil {
		delete(w.watched, keyOf(pid))
	}
}

func (w *watches) close() {
	if w == nil {
		return
	}
	for _, pid := range w.watched {
		w.remove(pid)
	}
	w.system.ProcessRegistry.Remove(w.watcher)
}

func (w *watches) tell(pid *actor.PID, message any) (alive bool) {
	process, alive := w.system.ProcessRegistry.Get(pid)
	if alive {
		process.SendSystemMessage(pid, message)
	}
	return alive
}

func keyOf(pid *actor.PID) [2]string { return [2]string{pid.Address, pid.Id} }

package supervision

import (
	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
)

// member stands between the guard and an actor of a [Tree]. It is also that actor's context,
// and so knows which stops were asked for and whom the actor watches.
type member struct {
	actor.Context
	tree     Tree
	identity Identity
	inner    actor.Actor

	// reached is set once the current message has come through the middleware.
	reached bool
	// leaving is set once it has asked for its own end, and ending once that is under way for any reason.
	leaving, ending, failed bool
	// wanted holds the ids of the children that it has spawned and not asked to stop. Those of a life before a restart are not among them.
	wanted  map[string]bool
	watches *watches
}

// ended tells a parent that its child did not ask to end. Only the parent knows whether it asked.
type ended struct {
	identity Identity
	pid      *actor.PID
}

func (m *member) enter(ctx actor.Context) actor.Context {
	m.Context, m.reached = ctx, true
	return m
}

// receiver is the member as an actor, whose Receive is another than that of a context.
type receiver struct{ *member }

func (r receiver) Receive(ctx actor.Context) {
	m := r.member
	switch msg := ctx.Message().(type) {
	case *ended:
		if m.wanted[msg.pid.Id] {
			log := m.announce(&Failure{Identity: msg.identity, PID: msg.pid, Cause: ErrStopped})
			log.Error().Str("pid", msg.pid.Id).Msg("actor stopped from outside")
		}
		return
	case *Down:
		delete(m.wanted, msg.Who.Id)
		m.watches.forget(msg.Who)
	case *actor.Stopping, *actor.Restarting:
		m.ending = true
		m.watches.close()
	case *actor.Stopped:
		defer m.sayGoodbye()
	}
	m.inner.Receive(ctx)
}

// Refuse implements [Refuser].
func (r receiver) Refuse(ctx actor.Context) {
	if refuser, ok := r.inner.(Refuser); ok {
		refuser.Refuse(ctx)
	}
}

func (m *member) sayGoodbye() {
	if !m.leaving && !m.failed && m.tree.Root != nil {
		m.Send(m.Parent(), &ended{m.identity, m.Self()})
	}
}

// announce publishes a failure, and returns the log for its one line.
func (m *member) announce(failure *Failure) zerolog.Logger {
	root := m.tree.Root
	if root == nil && !failure.PID.Equal(m.Self()) { // the root tells itself of its children
		root = m.Self()
	}
	m.Send(root, failure)
	m.ActorSystem().EventStream.Publish(failure)
	line := m.tree.Log.With().Str("role", failure.Role)
	if failure.Chat != "" {
		line = line.Str("chat", failure.Chat)
	}
	return line.Logger()
}

func (m *member) Send(to *actor.PID, message any) { deliver(m.ActorSystem(), to, message) }

func (m *member) Request(to *actor.PID, message any) {
	m.Send(to, &actor.MessageEnvelope{Message: message, Sender: m.Self()})
}

func (m *member) Respond(message any) { m.Send(m.Sender(), message) }

func (m *member) Spawn(props *actor.Props) *actor.PID { return m.want(m.Context.Spawn(props)) }

func (m *member) SpawnPrefix(props *actor.Props, prefix string) *actor.PID {
	return m.want(m.Context.SpawnPrefix(props, prefix))
}

func (m *member) SpawnNamed(props *actor.Props, name string) (*actor.PID, error) {
	child, err := m.Context.SpawnNamed(props, name)
	return m.want(child), err
}

func (m *member) want(child *actor.PID) *actor.PID {
	if m.wanted == nil {
		m.wanted = map[string]bool{}
	}
	m.wanted[child.GetId()] = true
	return child
}

func (m *member) Stop(pid *actor.PID) {
	if process, alive := m.ActorSystem().ProcessRegistry.Get(pid); alive && m.dismiss(pid) {
		process.Stop(pid)
	}
}

func (m *member) Poison(pid *actor.PID) {
	if m.dismiss(pid) {
		m.Send(pid, &actor.PoisonPill{})
	}
}

// dismiss reports false while the actor ends, since protoactor then stops its children itself.
func (m *member) dismiss(pid *actor.PID) bool {
	switch {
	case m.ending:
		return false
	case pid.Equal(m.Self()):
		m.leaving = true
	default:
		delete(m.wanted, pid.Id)
	}
	return true
}

func (m *member) Watch(pid *actor.PID) {
	if m.ending {
		return
	}
	if m.watches == nil {
		m.watches = newWatches(m.Context)
	}
	m.watches.add(pid)
}

func (m *member) Unwatch(pid *actor.PID) { m.watches.remove(pid) }

// deliver drops a message to an actor that has ended. One that is ending discards its own mail.
func deliver(system *actor.ActorSystem, to *actor.PID, message any) {
	if process, alive := system.ProcessRegistry.Get(to); alive {
		process.SendUserMessage(to, message)
	}
}

// quietRoot sends as [deliver] does.
type quietRoot struct{ *actor.RootContext }

func (r quietRoot) Send(to *actor.PID, message any) { deliver(r.ActorSystem(), to, message) }

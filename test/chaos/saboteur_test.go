package chaos

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// order is a line on the daemon's stdin, and report the answer on its stdout.
type order struct {
	Target, How string
	// Dice picks the victim and the details.
	Dice int
	// Wild names the chats that may be struck.
	Wild []string
}

type report struct {
	Struck bool
	// Roles counts the actors of each.
	Roles map[string]int
	Usage Usage
}

// saboteur follows the daemon's actors and files, and makes them fail.
type saboteur struct {
	root *actor.RootContext

	mu     sync.Mutex
	actors map[string]*victim
	disks  map[string]outage
	// struck holds when each kind of standing actor was struck.
	struck map[string][]time.Time
	wild   []string
}

type victim struct {
	pid, parent *actor.PID
	kind        string
	// chat is known for a session, client for a conn, and process for a harness.
	chat, client string
	process      int
	// fuse is "before" or "after" if the actor is to panic at its next message.
	fuse             string
	doomed, stopping bool
	gone             chan struct{}
}

// nudge sets off the fuse of an actor that gets no other message.
type nudge struct{ mail.Quiet }

func (s *saboteur) middleware(next actor.ReceiverFunc) actor.ReceiverFunc {
	return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
		fuse := s.observe(ctx, envelope.Message)
		if fuse != "before" {
			next(ctx, envelope)
		}
		if fuse != "" {
			panic("chaos")
		}
	}
}

func (s *saboteur) observe(ctx actor.ReceiverContext, message any) (fuse string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := ctx.Self().Id
	self := s.actors[id]
	switch msg := message.(type) {
	case *actor.Started:
		if self != nil { // the root has been restarted
			close(self.gone)
		}
		s.actors[id] = &victim{pid: ctx.Self(), parent: ctx.Parent(), kind: supervision.Identify(ctx).Role, gone: make(chan struct{})}
		return ""
	case *actor.Stopping, *actor.Restarting:
		self.stopping = true
	case *actor.Stopped:
		delete(s.actors, id)
		close(self.gone)
	case *actor.Terminated: // the guard turns it into a message of its own, and cannot fail
		return ""
	case *mail.Awake:
		s.find(msg.PID).chat = msg.ID
	case *mail.Call:
		if msg.Caller.Label != "" {
			s.find(msg.From).client = msg.Caller.Label
		}
	case *mail.AgentSaid:
		for _, event := range msg.Events {
			if ready, ok := event.(agent.Ready); ok {
				s.find(msg.From).process = ready.PID
			}
		}
	}
	if self != nil && !self.stopping {
		fuse, self.fuse = self.fuse, ""
	}
	return fuse
}

// find returns a dummy for an actor that is gone.
func (s *saboteur) find(pid *actor.PID) *victim {
	if v := s.actors[pid.GetId()]; v != nil {
		return v
	}
	return &victim{}
}

func (s *saboteur) obey(o order) report {
	switch o.Target {
	case "usage":
		s.mu.Lock()
		defer s.mu.Unlock()
		files, _ := os.ReadDir("/dev/fd")
		s.wild = o.Wild
		roles := map[string]int{}
		for _, v := range s.actors {
			roles[v.kind]++
		}
		return report{Roles: roles, Usage: Usage{Actors: len(s.actors), Goroutines: runtime.NumGoroutine(), Descriptors: len(files)}}
	case "stacks":
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
		return report{}
	}
	v := s.strike(o)
	if v != nil && reachesAll(o.Target) {
		<-v.gone // the calm client waits this out
	}
	return report{Struck: v != nil}
}

func (s *saboteur) strike(o order) *victim {
	s.mu.Lock()
	defer s.mu.Unlock()
	victims := slices.DeleteFunc(slices.Collect(maps.Values(s.actors)), func(v *victim) bool { return !s.suits(v, o.Target) })
	if len(victims) == 0 {
		return nil
	}
	slices.SortFunc(victims, func(a, b *victim) int { return strings.Compare(a.pid.Id, b.pid.Id) })
	v := victims[o.Dice%len(victims)]
	dice := o.Dice / len(victims)
	switch o.How {
	case "panic":
		v.doomed, v.fuse = true, []string{"before", "after"}[dice%2]
		time.AfterFunc(50*time.Millisecond, func() { s.root.Send(v.pid, &nudge{}) })
	case "stop":
		v.doomed = true
		s.root.Stop(v.pid)
	case "SIGKILL":
		_ = syscall.Kill(v.process, syscall.SIGKILL)
		v.process = 0
	case "SIGSTOP":
		_ = syscall.Kill(v.process, syscall.SIGSTOP)
		if dice%4 != 0 { // the rest never wake
			time.AfterFunc(time.Duration(dice%500)*time.Millisecond, func() { s.thaw(v) })
		}
	default:
		s.disks[v.chat] = outage{o.How, time.Now().Add(time.Duration(100+dice%900) * time.Millisecond)}
	}
	if v.kind == "root" || s.find(v.parent).kind == "root" {
		s.struck[v.kind] = append(s.struck[v.kind], time.Now())
	}
	return v
}

func (s *saboteur) thaw(v *victim) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v.process != 0 && !v.stopping {
		_ = syscall.Kill(v.process, syscall.SIGCONT)
	}
}

func (s *saboteur) suits(v *victim, target string) bool {
	fair := func(session *victim) bool { return slices.Contains(s.wild, session.chat) }
	switch {
	case v.doomed || v.stopping:
		return false
	case target == "agent":
		return v.process > 0 && fair(s.find(v.parent))
	case target == "disk":
		return fair(v)
	case target != v.kind:
		return false
	case target == "session":
		return fair(v)
	case target == "harness", target == "steerqueue":
		return fair(s.find(v.parent))
	case target == "conn":
		return strings.HasPrefix(v.client, restless)
	case target == "relay": // its end closes its client's connection
		return strings.HasPrefix(s.find(v.parent).client, restless)
	case target == "guest":
		return true
	}
	// Past its budget a standing actor ends the daemon, as it should.
	policy, past := mail.Restarts(), s.struck[target]
	most := policy.Budget * 2 / 3
	return len(past) < most || time.Since(past[len(past)-most]) > policy.Window
}

// outage makes a chat's writes or fsyncs fail for a while.
type outage struct {
	how   string
	until time.Time
}

type failingFile struct {
	*os.File
	fails func(how string) bool
}

func (s *saboteur) disk(file *os.File) eventlog.File {
	chat := filepath.Base(filepath.Dir(file.Name()))
	return failingFile{file, func(how string) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		o := s.disks[chat]
		return (o.how == how || o.how == "everything") && time.Now().Before(o.until)
	}}
}

func (f failingFile) WriteAt(data []byte, offset int64) (int, error) {
	if f.fails("write") {
		n, _ := f.File.WriteAt(data[:len(data)*2/3], offset)
		return n, syscall.ENOSPC
	}
	return f.File.WriteAt(data, offset)
}

func (f failingFile) Sync() error {
	if f.fails("fsync") {
		return syscall.EIO
	}
	return f.File.Sync()
}

func (f failingFile) Truncate(size int64) error {
	if f.fails("truncate") {
		return syscall.EIO
	}
	return f.File.Truncate(size)
}

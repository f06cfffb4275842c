package keepers

import (
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// patience covers a keeper that first has to end its agents.
const patience = 3500 * time.Millisecond

// line is the connection to one keeper.
type line struct {
	conn    net.Conn
	reader  frame.Reader
	out     *outlet.Outlet
	process proc.Detached

	// trust is set for a keeper that this daemon has started.
	trust   *frame.Trust
	account frame.Account
	// unanswered counts greetings.
	unanswered int
	ownBuild   bool
	// agents counts its lodgers. It is retired once its end has been asked for.
	agents  int
	retired bool
}

// heard has no frames once the keeper has hung up.
type heard struct {
	mail.Quiet
	from   *line
	frames []frame.Frame
}

// written is the end of a slow write.
type written struct {
	*outlet.Flushed
	to *line
}

type buried struct {
	mail.Quiet
	line *line
}

func newLine(conn net.Conn, pid int) *line {
	return &line{conn: conn, reader: frame.NewReader(conn), process: proc.FindDetached(pid)}
}

func greeting(setup *mail.Setup) frame.Greeting {
	return frame.Greeting{Version: frame.Version, GraceMs: setup.AgentGrace().Milliseconds(), Trust: frame.Trust{Secret: setup.Secret}}
}

// start runs a keeper that shares nothing with the daemon but the connection.
func start(setup *mail.Setup) (*line, error) {
	program := setup.KeeperCommand[0]
	trust := frame.Trust{Secret: setup.Secret, Fingerprint: proc.Fingerprint(program), StartedAt: time.Now().UnixNano()}
	conn, pid, err := proc.Detach(append(slices.Clip(setup.KeeperCommand), setup.Home), setup.Env)
	if err != nil {
		return nil, fmt.Errorf("the keeper of the agents did not start: %w", err)
	}
	l := newLine(conn, pid)
	l.ownBuild, l.trust = true, &trust
	return l, nil
}

// serve reads the keeper, and then clears up after it.
func (l *line) serve(lane *supervision.Lane, report func(any), dir string) {
	l.out = outlet.New(l.conn, func(message any) {
		if flushed, ok := message.(*outlet.Flushed); ok {
			message = &written{flushed, l}
		}
		report(message)
	})
	lane.Feed(report, func() any {
		frames, err := l.reader.Next()
		if err == nil {
			return &heard{from: l, frames: frames}
		}
		report(&heard{from: l})
		l.bury(dir, time.Now())
		report(&buried{line: l})
		return nil
	})
}

// bury returns once nothing of the keeper runs, even if its watchdog died with it. Any goroutine may call it.
func (l *line) bury(dir string, killAt time.Time) {
	l.process.Await(killAt)
	_ = l.conn.Close()
	proc.EndOrphans(home.Ledger(dir))
}

func (l *line) greet(greeting frame.Greeting) {
	if l.trust != nil {
		greeting.Trust = *l.trust
	}
	l.unanswered++
	l.send(greeting.Frame().Append(nil))
}

func (l *line) send(data []byte) {
	l.out.Add(data)
	l.out.Flush() // a failure shows as the end of the reading
}

// fault is what is wrong with the keeper, if anything.
func (l *line) fault() string {
	switch {
	case l.process.Suspended():
		return "it is suspended; continue it with SIGCONT"
	case l.account.Unreachable != "":
		return "the next daemon would not find it: " + l.account.Unreachable
	}
	return ""
}

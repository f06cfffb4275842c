package daemon

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"math"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/acpmux-actors/acpmux-actors/actors/keepers"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/daemon/web"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
)

// Resources are what a daemon holds in the operating system.
type Resources struct {
	setup   *mail.Setup
	lock    *home.Held
	web     *web.Server
	keepers *keepers.Found
	// listener belongs to the goroutine of startTending, until stopTending has returned.
	listener    *home.Listener
	stopTending func()
}

// Open locks the home, ends the agents that have no keeper any more, binds the socket, finds the keepers, and completes the setup.
func Open(setup mail.Setup) (r *Resources, err error) {
	if setup.Home == "" {
		return nil, errors.New("the daemon needs a Home: the folder that keeps its chats")
	}
	if setup.Home, err = filepath.Abs(setup.Home); err != nil {
		return nil, err
	}
	r = &Resources{setup: &setup, stopTending: func() {}}
	from := inheritanceIn(setup.Env)
	setup.Env = withoutInheritance(setup.Env)
	if from.PID != os.Getpid() || inheritanceTaken.Swap(true) {
		from = inheritance{}
	}
	if from.Lock != 0 {
		r.lock = home.Inherit(inherited(from.Folder, setup.Home), inherited(from.Lock, "lock"))
	} else if r.lock, err = home.Lock(setup.Home); err != nil {
		return nil, err
	}
	setup.Store.Dir, setup.Config.Home, setup.Config.Env = home.Chats(setup.Home), setup.Home, setup.Env
	setup.Secret, setup.Instance = []byte(rand.Text()), rand.Text()
	setup.Settings, setup.Launcher = readConfig(&setup), proc.TakeOver(home.Ledger(setup.Home))
	setup.Settings.MaxConnections = min(setup.Settings.MaxConnections, spareDescriptors())
	if err = setup.Store.Check(); err == nil {
		err = r.listen(from)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.keepers = keepers.Find(&setup)
	return r, nil
}

// spareDescriptors is how many clients leave room for the logs, and for the owner who comes to stop the daemon.
func spareDescriptors() int {
	const leastKept = 48
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	all := int(min(limit.Cur, math.MaxInt32))
	return max(all-max(all/4, leastKept), 1)
}

func (r *Resources) listen(from inheritance) (err error) {
	setup := r.setup
	switch held := from.pageListener(); {
	case setup.Settings.WebSocket.Listen != config.ListenOff:
		r.web, err = web.Listen(setup.Home, setup.Settings.WebSocket, held)
	case held != nil:
		_ = held.Close()
	}
	if err != nil && from.PID != 0 { // it was free a moment ago, and the agents matter more
		setup.Log.Error().Err(err).Msg("the daemon goes on without its page")
		err = nil
	}
	switch {
	case err != nil, setup.Socket == "":
	case from.Socket != 0:
		r.listener, err = home.InheritListener(setup.Home, setup.Socket, inherited(from.Socket, "socket"))
	default:
		r.listener, err = home.Listen(setup.Home, setup.Socket)
	}
	return err
}

func (r *Resources) webAddress() string {
	if r.web == nil {
		return ""
	}
	return r.web.Access().Listen
}

// serve begins to hand over connections.
func (r *Resources) serve(report func(any)) {
	if r.listener != nil {
		r.accept(report)
	}
	r.setup.Launcher.ReportTo(report)
	r.stopTending = r.startTending(report)
	if r.web != nil {
		r.web.Serve(report, r.inside(report), log.New(r.setup.Log, "", 0))
	}
}

func (r *Resources) accept(report func(any)) {
	listener, log := r.listener, r.setup.Log
	routine.Go(report, func() {
		home.AcceptAll(listener, log, func(conn net.Conn) { report(&mail.Accept{Stream: conn, Origin: rights.Unix}) })
	})
}

func readConfig(setup *mail.Setup) config.Settings {
	settings, warnings, err := setup.Config.Load()
	for _, warning := range warnings {
		setup.Log.Warn().Msg(warning)
	}
	if err != nil {
		setup.Log.Error().Err(err).Msg("no chat can be made until the config is corrected")
		settings.WebSocket.Listen = config.ListenOff // the file may have said so
	}
	return settings
}

func (r *Resources) stopListening() {
	r.stopTending()
	if r.web != nil {
		r.web.StopListening()
	}
	if r.listener != nil {
		_ = r.listener.Close()
		r.listener = nil
	}
}

// Close gives everything back. The lock goes last.
func (r *Resources) Close() error {
	r.stopListening()
	if r.web != nil {
		r.web.Close()
	}
	r.keepers.Close()
	r.setup.Launcher.Close()
	if err := r.lock.Close(); err != nil {
		return fmt.Errorf("unlock %s: %w", r.setup.Home, err)
	}
	return nil
}

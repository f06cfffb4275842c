package daemon

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

// Resources are what a daemon holds in the operating system.
type Resources struct {
	setup    *mail.Setup
	lock     io.Closer
	listener net.Listener
}

// Open locks the home, binds the socket, and completes the setup.
func Open(setup mail.Setup) (r *Resources, err error) {
	if setup.Home == "" {
		return nil, errors.New("the daemon needs a Home: the folder that keeps its chats")
	}
	if setup.Home, err = filepath.Abs(setup.Home); err != nil {
		return nil, err
	}
	r = &Resources{setup: &setup}
	if r.lock, err = home.Lock(setup.Home); err != nil {
		return nil, err
	}
	setup.Store.Dir, setup.Config.Home, setup.Config.Env = filepath.Join(setup.Home, "chats"), setup.Home, setup.Env
	setup.Secret = []byte(rand.Text())
	if err = setup.Store.Check(); err == nil && setup.Socket != "" {
		r.listener, err = home.Listen(setup.Home, setup.Socket)
	}
	if err != nil {
		return nil, errors.Join(err, r.lock.Close())
	}
	settings, warnings, err := setup.Config.Load()
	for _, warning := range warnings {
		setup.Log.Warn().Msg(warning)
	}
	if err != nil {
		setup.Log.Error().Err(err).Msg("no chat can be made until the config is corrected")
	}
	setup.Settings, setup.Launcher = settings, proc.NewLauncher()
	return r, nil
}

// accept hands over connections until the listener is closed.
func accept(listener net.Listener, log zerolog.Logger, report func(any)) {
	const outOfDescriptors = 100 * time.Millisecond
	for {
		stream, err := listener.Accept()
		switch {
		case err == nil:
			report(&mail.Accept{Stream: stream})
		case errors.Is(err, net.ErrClosed):
			return
		default:
			log.Warn().Err(err).Msg("a connection was not accepted")
			<-time.After(outOfDescriptors)
		}
	}
}

func (r *Resources) stopListening() {
	if r.listener != nil {
		_ = r.listener.Close()
		r.listener = nil
	}
}

// Close gives everything back. The lock goes last.
func (r *Resources) Close() error {
	r.stopListening()
	r.setup.Launcher.Close()
	if err := r.lock.Close(); err != nil {
		return fmt.Errorf("unlock %s: %w", r.setup.Home, err)
	}
	return nil
}

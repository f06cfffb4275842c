package daemon

import (
	"context"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// homeGone says that nothing more can be stored, and that another daemon may start at the home's path.
type homeGone struct{ mail.Quiet }

// startTending keeps the daemon within reach for as long as it has a home, and reports when it has none.
func (r *Resources) startTending(report func(any)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	routine.Go(report, func() {
		defer close(done)
		failing := false
		home.Watch(ctx, r.setup.Home, r.setup.Socket, func() bool {
			if r.lock.Displaced() || home.Missing(r.setup.Store.Dir) {
				report(&homeGone{})
				cancel()
				return false
			}
			err := r.mendSocket(report)
			if err != nil && !failing {
				r.setup.Log.Error().Err(err).Msg("the socket is gone, and cannot be made anew yet")
			}
			failing = err != nil
			return !failing
		})
	})
	return func() {
		cancel()
		<-done
	}
}

func (r *Resources) mendSocket(report func(any)) error {
	if r.listener == nil {
		return nil
	}
	if !r.listener.Displaced() {
		r.listener.Reannounce()
		return nil
	}
	listener, err := home.Listen(r.setup.Home, r.setup.Socket)
	if err != nil {
		return err
	}
	_ = r.listener.Close()
	r.listener = listener
	r.accept(report)
	r.setup.Log.Warn().Msg("the socket was gone, and has been made anew")
	return nil
}

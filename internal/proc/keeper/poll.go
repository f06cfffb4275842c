package keeper

import (
	"io"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// readable names the agents that have written.
type readable struct {
	mail.Quiet
	taps []proc.Readable
}

// poll waits for all agents at once, where the system can.
func (k *keeper) poll() {
	report := supervision.Mailer(k.ctx)
	poller := proc.NewPoller(k.launcher, report)
	if poller == nil {
		return
	}
	k.poller = poller
	k.lane.Feed(report, func() any {
		if taps := poller.Next(); taps != nil {
			return &readable{taps: taps}
		}
		return nil
	})
}

func (k *keeper) tap(id uint64) runner.Tap {
	poller := k.poller
	if poller == nil {
		return nil
	}
	return func(process proc.Process) (io.ReadCloser, error) { return poller.Tap(process, id) }
}

func (k *keeper) readable(msg *readable) {
	for _, tap := range msg.taps {
		if a := k.agents[tap.Key]; a != nil {
			k.tell(a, runner.Readable{HungUp: tap.HungUp})
		}
	}
}

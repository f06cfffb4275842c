package notifier

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// slow is how long a try lasts before the target is said to hang.
	slow = 3 * time.Second
	// maxTrials bounds the tests of the targets that run at once.
	maxTrials = 4
)

// target is an entry of the config. It is the same one for as long as its words are, wherever it moves in the list.
type target struct {
	// Target is never changed, so goroutines may read it.
	config.Target
	key    string
	health messages.NotifyTarget
	// outSince is when the message that is on its way left.
	outSince time.Time
}

// carried ends the try of a message, and tried a test of all targets.
type (
	carried struct {
		mail.Quiet
		to     *target
		failed *failure
	}
	tried struct {
		mail.Quiet
		call     *mail.Call
		outcomes []carried
	}
)

// configure keeps the last good settings while the file is broken.
func (n *notifier) configure() error {
	settings, _, err := n.setup.Config.Load()
	if err == nil {
		n.adopt(&settings)
	}
	return err
}

func (n *notifier) adopt(settings *config.Settings) {
	before, events := n.targets, map[string][]string{}
	n.targets = nil
	for i, entry := range settings.Notify {
		to := &target{Target: entry, key: keyOf(entry)}
		for events[to.key] != nil { // it is listed twice
			to.key += "+"
		}
		if known := slices.IndexFunc(before, func(t *target) bool { return t.key == to.key }); known >= 0 {
			to = before[known]
		}
		to.health.Name = entry.Name(i)
		n.targets, events[to.key] = append(n.targets, to), entry.On
	}
	n.tracker.StallTimeout = settings.StallTimeout
	n.tracker.Aim(events)
}

// keyOf names a target in the journal, without its secrets.
func keyOf(entry config.Target) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", entry))
	return fmt.Sprintf("%x", sum[:8])
}

// dispatch gives each target that is free the message that it is due. The journal has that first.
func (n *notifier) dispatch(ctx actor.Context) {
	if n.timers.Running(lull{}) {
		return
	}
	for _, to := range n.targets {
		message := n.tracker.Next(to.key, time.Now())
		if message == nil {
			continue
		}
		n.file.save(n.tracker)
		to.outSince = time.Now()
		courier, report := n.hire(ctx), supervision.Mailer(ctx)
		routine.Go(report, func() { report(&carried{to: to, failed: courier.carry(&to.Target, message)}) })
	}
}

func (n *notifier) hire(ctx actor.Context) *courier {
	if n.courier == nil {
		n.courier = newCourier(n.setup)
		n.courier.launcher.ReportTo(supervision.Mailer(ctx))
	}
	return n.courier
}

// makeWay lets a restart go on, once no process is left that the next program would not reap.
func (n *notifier) makeWay(ctx actor.Context) {
	courier, answer, prepared := n.courier, supervision.MailerTo(ctx, n.restart.From), &mail.Prepared{By: ctx.Self()}
	n.courier, n.restart = nil, nil
	routine.Go(supervision.Mailer(ctx), func() {
		if courier != nil {
			courier.dismiss()
		}
		answer(prepared)
	})
}

func (n *notifier) carried(outcome *carried) {
	to := outcome.to
	to.outSince = time.Time{}
	if slices.Contains(n.targets, to) {
		n.tracker.Sent(to.key, outcome.failed != nil && outcome.failed.surelyLost, time.Now())
	}
	n.note(outcome)
}

func (n *notifier) note(outcome *carried) {
	health, failed, now := &outcome.to.health, outcome.failed, time.Now().UnixMilli()
	if failed == nil {
		health.SentAt, health.Error, health.FailedAt = now, "", 0
		return
	}
	if health.Error == "" {
		n.setup.Log.Warn().Str("target", health.Name).Str("cause", failed.cause).Msg("a notification failed")
	}
	health.Error, health.FailedAt = failed.cause, now
	if failed.complaint != "" {
		health.Error += ": " + failed.complaint
	}
}

// grace is how long it is worth waiting for the messages on their way: until each of their targets is said to hang.
func (n *notifier) grace() (longest time.Duration) {
	for _, to := range n.targets {
		if !to.outSince.IsZero() {
			longest = max(longest, slow-time.Since(to.outSince))
		}
	}
	return longest
}

func (n *notifier) health() messages.NotifyTargets {
	all := messages.NotifyTargets{Targets: []messages.NotifyTarget{}}
	for _, to := range n.targets {
		health := to.health
		if out := time.Since(to.outSince); !to.outSince.IsZero() && out >= slow && health.Error == "" {
			health.Error, health.FailedAt = fmt.Sprint("it has not finished after ", out.Truncate(time.Second)), time.Now().UnixMilli()
		}
		all.Targets = append(all.Targets, health)
	}
	return all
}

// try sends every target a message at once, whatever its events, and only once.
func (n *notifier) try(ctx actor.Context, call *mail.Call) *messages.Error {
	if err := n.configure(); err != nil {
		return rpcerr.Refused("config_invalid", "%v", err)
	}
	if n.trials >= maxTrials {
		return rpcerr.Retryable(rpcerr.Refused("notify.busy", "%d tests of the targets run already, which is the limit", maxTrials))
	}
	n.trials++
	courier, targets, message, report := n.hire(ctx), n.targets, alert.Trial(time.Now()), supervision.Mailer(ctx)
	routine.Go(report, func() {
		result := &tried{call: call, outcomes: make([]carried, len(targets))}
		var tries []*routine.Routine
		for i, to := range targets {
			tries = append(tries, routine.Start(func() { result.outcomes[i] = carried{to: to, failed: courier.carry(&to.Target, message)} }))
		}
		routine.Wait(tries...)
		report(result)
	})
	return nil
}

func (n *notifier) tried(ctx actor.Context, result *tried) {
	n.trials--
	all := messages.NotifyTargets{Targets: []messages.NotifyTarget{}}
	for i := range result.outcomes {
		n.note(&result.outcomes[i])
		all.Targets = append(all.Targets, result.outcomes[i].to.health)
	}
	ctx.Send(result.call.From, &mail.Answer{Token: result.call.Token, Result: all})
}

//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A run is one scenario on one freshly opened host.
type run struct {
	*options
	ctx    context.Context
	host   host
	chat   chat          // has had one verified turn
	opened time.Duration // from nothing to the first initialize answer
	put    func(metric string, value float64)
	note   func(format string, args ...any)
}

var scenarios = map[string]func(*run) error{
	"start": (*run).start, "create": (*run).create, "turn": (*run).turns, "stream": (*run).stream, "many": (*run).many,
	"bigreply": (*run).bigReply, "bigprompt": (*run).bigPrompt, "stall": (*run).stall, "kill": (*run).kill,
}

var (
	oneDelta = script{n: 1, size: minSize}
	lastTag  atomic.Int64
)

// measure opens the target, runs one scenario and ends everything it started.
func (r *run) measure(t target, scenario string) (err error) {
	ctx, cancel := context.WithTimeout(r.ctx, r.timeout)
	defer cancel()
	defer endDescendants()
	r.ctx = ctx
	begin := time.Now()
	if r.host, err = t.open(ctx, r.options); err != nil {
		return err
	}
	r.opened = time.Since(begin)
	closeHost := sync.OnceFunc(r.host.close)
	defer closeHost()
	// Closing frees any write that a stuck host has blocked.
	context.AfterFunc(ctx, func() { time.Sleep(2 * time.Second); closeHost() })

	if r.chat, err = r.host.newChat(ctx); err != nil {
		return err
	}
	if err := r.turn(r.chat, oneDelta).check(); err != nil {
		return fmt.Errorf("first turn (does the host run the stand-in?): %w", err)
	}
	return scenarios[scenario](r)
}

func (r *run) turn(send chat, s script) tally {
	s.tag = int(lastTag.Add(1) % 1e6)
	c, start := newChecker(s), time.Now()
	err := send(r.ctx, c)
	took := time.Since(start)
	t := c.finish()
	t.start, t.took, t.err = start, took, err
	return t
}

func (r *run) usage() usage { return hostUsage(r.pid) }

func (r *run) start() error {
	r.put("initialize_ms", ms(r.opened))
	r.put("host_rss_mib", r.usage().rss)
	return nil
}

// create also times the first turn, since a host may start Claude Code lazily.
func (r *run) create() error {
	var created, answered []time.Duration
	for range 20 {
		begin := time.Now()
		c, err := r.host.newChat(r.ctx)
		if err != nil {
			return err
		}
		created = append(created, time.Since(begin))
		if err := r.turn(c, oneDelta).check(); err != nil {
			return err
		}
		answered = append(answered, time.Since(begin))
	}
	r.put("p50_ms", percentile(created, 50))
	r.put("with_first_turn_p50_ms", percentile(answered, 50))
	return nil
}

func (r *run) turns() error {
	var took []time.Duration
	warmup := r.turnCount / 10
	for range warmup + r.turnCount {
		t := r.turn(r.chat, oneDelta)
		if err := t.check(); err != nil {
			return err
		}
		took = append(took, t.took)
	}
	r.put("p50_ms", percentile(took[warmup:], 50))
	r.put("p99_ms", percentile(took[warmup:], 99))
	return nil
}

func (r *run) stream() error {
	before := r.usage()
	t := r.turn(r.chat, script{n: r.deltas, size: r.size})
	after := r.usage()
	if t.got > 0 {
		r.put("deltas_per_s", float64(t.got)/t.last.Sub(t.start).Seconds())
		r.put("host_cpu_s_per_100k", (after.cpu-before.cpu).Seconds()*1e5/float64(t.got))
	}
	r.put("host_peak_rss_mib", after.peak)
	return r.delivered(t)
}

func (r *run) many() error {
	chats := []chat{r.chat}
	begin := time.Now()
	for len(chats) < r.chats {
		c, err := r.host.newChat(r.ctx)
		if err == nil {
			err = r.turn(c, oneDelta).check()
		}
		if err != nil {
			return fmt.Errorf("opening chat %d: %w", len(chats)+1, err)
		}
		chats = append(chats, c)
	}
	r.put("open_all_s", time.Since(begin).Seconds())

	s := script{n: r.rate * r.seconds, size: r.size, rate: r.rate}
	tallies := make([]tally, len(chats))
	before := r.usage()
	busy0, total0 := machineTicks()
	var wg sync.WaitGroup
	for i, c := range chats {
		wg.Go(func() {
			// Starts spread over a second, so chats neither begin nor tick together.
			time.Sleep(time.Duration(i) * (time.Second + s.due(1)) / time.Duration(len(chats)))
			tallies[i] = r.turn(c, s)
		})
	}
	wg.Wait()
	busy1, total1 := machineTicks()
	after := r.usage()

	var all tally
	for _, t := range tallies {
		all.got, all.lost, all.wrong = all.got+t.got, all.lost+t.lost, all.wrong+t.wrong
		all.latency, all.behind = append(all.latency, t.latency...), append(all.behind, t.behind...)
		if t.err != nil {
			all.err = t.err
		}
	}
	if all.got > 0 {
		r.put("latency_p50_ms", percentile(all.latency, 50))
		r.put("latency_p99_ms", percentile(all.latency, 99))
		r.put("behind_pace_p99_ms", percentile(all.behind, 99))
		r.put("host_cpu_s_per_100k", (after.cpu-before.cpu).Seconds()*1e5/float64(all.got))
	}
	r.put("host_rss_mib", after.rss)
	r.put("host_pss_mib", after.pss)
	r.put("machine_busy_pct", 100*(busy1-busy0)/(total1-total0))
	return r.delivered(all)
}

func (r *run) bigReply() error  { return r.big(script{n: 1, size: 10e6}) }
func (r *run) bigPrompt() error { return r.big(script{n: 1, size: minSize, pad: 10e6}) }

func (r *run) big(s script) error {
	t := r.turn(r.chat, s)
	if t.check() == nil {
		r.put("turn_ms", ms(t.took))
	}
	r.put("host_peak_rss_mib", r.usage().peak)
	return t.check()
}

// stall stops reading for ten seconds while the stand-in streams flat out.
func (r *run) stall() error {
	resume := time.Now().Add(10 * time.Second)
	stallUntil.Store(resume.UnixNano())
	defer stallUntil.Store(0)
	done := make(chan tally)
	go func() { done <- r.turn(r.chat, script{n: 3 * r.deltas, size: r.size}) }()
	time.Sleep(time.Until(resume))
	r.put("host_rss_mib", r.usage().rss)
	t := <-done
	if t.err == nil {
		r.put("catch_up_s", time.Since(resume).Seconds())
	}
	early := slices.DeleteFunc(t.sent, resume.Before)
	r.put("deltas_buffered", float64(len(early)))
	r.put("host_peak_rss_mib", r.usage().peak)
	return r.delivered(t)
}

// kill has the stand-in die mid-turn, and notes what the client is told.
func (r *run) kill() error {
	t := r.turn(r.chat, script{n: 100, size: minSize, rate: 100, die: 20})
	if r.ctx.Err() != nil {
		return t.err
	}
	if t.got > 0 {
		r.put("answer_ms", ms(t.start.Add(t.took).Sub(t.last)))
	}
	r.put("lost", float64(20-t.got))
	r.note("pending prompt: %s", outcome(t.err))
	r.note("next prompt, same chat: %s", outcome(r.turn(r.chat, oneDelta).check()))
	c, err := r.host.newChat(r.ctx)
	if err != nil {
		return err
	}
	return r.turn(c, oneDelta).check()
}

func (r *run) delivered(t tally) error {
	r.put("lost", float64(t.lost))
	r.put("wrong", float64(t.wrong))
	return t.check()
}

func outcome(err error) string {
	if err == nil {
		return "ended normally"
	}
	return err.Error()
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

// percentile is by nearest rank, in milliseconds.
func percentile(d []time.Duration, p int) float64 {
	slices.Sort(d)
	return ms(d[(len(d)*p+99)/100-1])
}

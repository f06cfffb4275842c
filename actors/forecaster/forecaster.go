// Package forecaster is the actor that forecasts which chats' changes would not merge.
//
// Package forecast makes the decisions. The router tells the actor when a chat has finished something, goroutines
// ask git, and the router shows the outcome. What is known lies in the home, so that a new actor starts no git for idle chats.
package forecaster

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/forecast"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// gather is how long news waits for more of it.
	gather = 50 * time.Millisecond
	// maxRounds run at once, each in another repository and with one git at a time.
	maxRounds = 2
	// patience bounds the wait for rounds that have been cancelled.
	patience = time.Second
)

// Props makes the actor. It needs [mail.Roster] first.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleForecaster, func() actor.Actor {
		return &forecaster{setup: setup, places: map[string]git.Place{}, stirred: map[string]bool{}, recheck: map[string][]*mail.Recheck{}, rounds: map[shelf]chan struct{}{}}
	})
}

type forecaster struct {
	setup  *mail.Setup
	router *actor.PID
	timers supervision.Timers
	life   context.Context
	end    context.CancelFunc

	// chats is nil until the router has told of all.
	chats map[string]forecast.Chat
	// places are by folder, and empty for one that is in no repository. locating is set while a goroutine finds more.
	places   map[string]git.Place
	locating bool
	// stirred holds the chats whose places are to be found again, and recheck those whose conflicts a person is looking at.
	stirred map[string]bool
	recheck map[string][]*mail.Recheck

	outlooks map[shelf]forecast.Outlook
	// rounds holds those that run. Each closes its channel at its end.
	rounds map[shelf]chan struct{}
	// latest is the repository whose round began last, so that they take turns.
	latest shelf
	shown  map[string][]messages.Conflict
}

type gathered struct{}

// located and concluded are what goroutines report.
type (
	located struct {
		mail.Quiet
		places map[string]git.Place
	}
	concluded struct {
		mail.Quiet
		shelf   shelf
		outlook forecast.Outlook
		asked   []*mail.Recheck
	}
)

func (f *forecaster) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		f.life, f.end = context.WithCancel(context.Background())
		f.outlooks = loadOutlooks(f.setup.Home)
	case *mail.Roster:
		if !msg.Router.Equal(f.router) {
			f.router, f.shown = msg.Router, nil
			f.show(ctx)
		}
	case *mail.Workers:
		f.hear(msg)
		f.soon(ctx)
	case *mail.Recheck:
		if f.shown[msg.ID] != nil {
			f.recheck[msg.ID] = append(f.recheck[msg.ID], msg)
			f.soon(ctx)
		} else {
			ctx.Send(msg.From, msg.Done)
		}
	case *supervision.Timeout:
		if f.timers.Due(msg) {
			f.locate(ctx)
		}
	case *located:
		f.locating = false
		maps.Copy(f.places, msg.places)
		f.plan(ctx)
	case *concluded:
		delete(f.rounds, msg.shelf)
		f.outlooks[msg.shelf] = msg.outlook
		if len(msg.outlook.Folders) == 0 {
			delete(f.outlooks, msg.shelf)
		}
		f.show(ctx)
		for _, recheck := range msg.asked {
			ctx.Send(recheck.From, recheck.Done)
		}
		f.plan(ctx)
	case *actor.Stopping:
		f.stop()
	}
}

func (f *forecaster) hear(news *mail.Workers) {
	if news.All {
		f.chats = map[string]forecast.Chat{}
	} else if f.chats == nil {
		return
	}
	for id, chat := range news.Chats {
		if chat == (forecast.Chat{}) {
			delete(f.chats, id)
			delete(f.recheck, id)
		} else {
			f.chats[id], f.stirred[id] = chat, true
		}
	}
}

func (f *forecaster) soon(ctx actor.Context) {
	if !f.timers.Running(gathered{}) {
		f.timers.Set(ctx, gathered{}, gather)
	}
}

// locate finds the repositories of the folders that are new or have been worked in. While no chat has a worktree it does not even look at those.
func (f *forecaster) locate(ctx actor.Context) {
	if f.locating {
		f.soon(ctx)
		return
	}
	defer clear(f.stirred)
	if !f.anyWorktree() {
		clear(f.places)
		f.plan(ctx)
		return
	}
	known, fresh := map[string]git.Place{}, map[string]bool{}
	for _, chat := range f.chats {
		place, found := f.places[chat.Dir]
		if found {
			known[chat.Dir] = place
		}
		if !found || f.stirred[chat.ID] {
			fresh[chat.Dir] = fresh[chat.Dir] || chat.HasWorktree()
		}
	}
	f.places, f.locating = known, true
	report := supervision.Mailer(ctx)
	routine.Go(report, func() { report(&located{places: placesOf(fresh)}) })
}

func (f *forecaster) anyWorktree() bool {
	for _, chat := range f.chats {
		if chat.HasWorktree() {
			return true
		}
	}
	return false
}

// plan starts the rounds that are needed and have room.
func (f *forecaster) plan(ctx actor.Context) {
	if f.chats == nil || len(f.places)+len(f.outlooks) == 0 {
		return
	}
	members, places := map[shelf][]forecast.Member{}, map[string]git.Place{}
	for at := range f.outlooks {
		members[at] = nil
	}
	for _, chat := range f.chats {
		if place := f.places[chat.Dir]; place.Top != "" {
			at := shelfOf(f.setup.Home, place)
			members[at], places[place.Top] = append(members[at], forecast.Member{Chat: chat, Top: place.Top}), place
		}
	}
	shelves := slices.Sorted(maps.Keys(members))
	next := slices.Index(shelves, f.latest) + 1
	for _, at := range slices.Concat(shelves[next:], shelves[:next]) {
		if f.rounds[at] == nil && len(f.rounds) < maxRounds {
			f.begin(ctx, at, members[at], places)
		}
	}
}

func (f *forecaster) begin(ctx actor.Context, at shelf, members []forecast.Member, places map[string]git.Place) {
	before, known := f.outlooks[at]
	var asked []*mail.Recheck
	for _, member := range members {
		asked = append(asked, f.recheck[member.ID]...)
		delete(f.recheck, member.ID)
	}
	r := &round{Round: forecast.Begin(before, members, len(asked) > 0), setup: f.setup, shelf: at, places: places}
	if leftOver := known && len(before.Folders) == 0; !r.Due && !r.Altered && !leftOver {
		return
	}
	life, report, done := f.life, supervision.Mailer(ctx), make(chan struct{})
	f.rounds[at], f.latest = done, at
	routine.Go(report, func() {
		defer close(done)
		outlook := r.run(life)
		if life.Err() == nil {
			report(&concluded{shelf: at, outlook: outlook, asked: asked})
		}
	})
}

func (f *forecaster) show(ctx actor.Context) {
	conflicts := map[string][]messages.Conflict{}
	for _, outlook := range f.outlooks {
		maps.Copy(conflicts, outlook.Conflicts())
	}
	if !reflect.DeepEqual(conflicts, f.shown) {
		f.shown = conflicts
		ctx.Send(f.router, &mail.Conflicts{ByChat: conflicts})
	}
}

// stop leaves no round that would write beside those of the next actor, or after the home's lock has gone.
func (f *forecaster) stop() {
	f.timers.Stop()
	if f.end == nil {
		return
	}
	f.end()
	over := time.After(patience)
	for _, done := range f.rounds {
		select {
		case <-done:
		case <-over:
			return
		}
	}
}

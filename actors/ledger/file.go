package ledger

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// retryAfter is the pause between tries at a failing disk.
	retryAfter = 2 * time.Second
	// slack is how many lines the file may have beyond twice what it needs.
	slack = 4096
)

type retryDue struct{}

// file is how far the disk has come with the book. Lines are appended on the actor. One goroutine at a time does the rest.
type file struct {
	path store.Ledger
	// unread is set while the file cannot be read. It is then left alone.
	unread error
	// behind is set while the file lacks lines or ends badly, and outdated if it is only too long. It is then written anew.
	behind, outdated bool
	// unsynced is set while it may have lines that a power cut would take.
	unsynced bool
	// room is how many more lines are taken before the book is folded.
	room int

	busy, drafting bool
	// since are the lines that have come during a draft.
	since []spend.Line
	// waiting are the chats for the next fsync, and syncing those for the one under way, with their answers.
	waiting []*mail.Settle
	syncing []settled
	// logged is set once the present fault is in the log.
	logged bool
}

type settled struct {
	chat   *actor.PID
	booked *mail.Booked
}

type synced struct {
	mail.Quiet
	err error
}

type drafted struct {
	mail.Quiet
	draft store.Ledger
	err   error
}

func (a *ledger) load(ctx actor.Context) {
	var book spend.Book
	f, lines := &a.file, 0
	f.path.Sweep()
	damaged, err := f.path.Read(func(line spend.Line) {
		book.Note(line)
		lines++
	})
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		f.unread = err
		a.failed(ctx, err)
		return
	}
	if damaged > 0 {
		a.setup.Log.Warn().Int("lines", damaged).Msg("skipped damaged lines of the ledger")
	}
	if ids, err := a.setup.Store.IDs(); err == nil {
		book.DeleteAllBut(func(id string) bool {
			_, found := slices.BinarySearch(ids, id)
			return found
		})
	}
	a.book, f.behind, f.unsynced = book, missing || damaged > 0, true
	f.outdated = lines > 2*a.fold()+slack
}

// reload leaves a file that can be read at last to a successor, which all chats then bring up to date.
func (a *ledger) reload(ctx actor.Context) {
	if _, err := a.file.path.Read(func(spend.Line) {}); err == nil || errors.Is(err, fs.ErrNotExist) {
		ctx.Stop(ctx.Self())
	}
	a.timers.Set(ctx, retryDue{}, retryAfter)
}

func (a *ledger) fold() (entries int) {
	entries = a.book.Fold(time.Now().UnixMilli(), time.Local)
	a.file.room = entries + slack
	return entries
}

// note puts lines in the book and in the file, where they survive the daemon's death.
func (a *ledger) note(ctx actor.Context, lines []spend.Line) {
	f := &a.file
	if len(lines) == 0 {
		return
	}
	for _, line := range lines {
		a.book.Note(line)
	}
	if f.room -= len(lines); f.room < 0 {
		a.fold()
		f.outdated = true
	}
	if f.drafting {
		f.since = append(f.since, lines...)
	}
	if f.behind || f.unread != nil {
		return
	}
	f.unsynced = true
	if err := f.path.Append(lines); errors.Is(err, fs.ErrNotExist) {
		f.behind = true
	} else if err != nil {
		f.behind = true
		a.failed(ctx, err)
	}
}

// save starts what the disk has to do next, and answers the chats that need not wait for that.
func (a *ledger) save(ctx actor.Context) {
	f := &a.file
	if f.busy {
		return
	}
	failing, path := a.timers.Running(retryDue{}), f.path
	if !failing && (f.behind || f.outdated) {
		lines, report := a.book.Lines(), supervision.Mailer(ctx)
		f.busy, f.drafting, f.outdated = true, true, false
		routine.Go(report, func() {
			draft, err := path.Draft(lines)
			report(&drafted{draft: draft, err: err})
		})
		return
	}
	for _, settle := range f.waiting {
		f.syncing = append(f.syncing, settled{settle.From, &mail.Booked{By: ctx.Self(), Last: a.book.Serial(settle.ID)}})
	}
	f.waiting = nil
	if unsaved := f.behind || f.unread != nil; unsaved || !f.unsynced || len(f.syncing) == 0 {
		a.answer(ctx, unsaved)
		return
	}
	report := supervision.Mailer(ctx)
	f.busy, f.unsynced = true, false
	routine.Go(report, func() { report(&synced{err: path.Sync()}) })
}

func (a *ledger) answer(ctx actor.Context, unsaved bool) {
	for _, s := range a.file.syncing {
		s.booked.Unsaved = unsaved
		ctx.Send(s.chat, s.booked)
	}
	a.file.syncing = nil
}

func (a *ledger) synced(ctx actor.Context, err error) {
	a.file.busy = false
	if err != nil {
		a.file.behind = true
		a.failed(ctx, err)
	}
	a.answer(ctx, err != nil)
}

// drafted renames on the actor, so that the goroutine of a ledger that has failed cannot replace its successor's file.
func (a *ledger) drafted(ctx actor.Context, done *drafted) {
	f, err := &a.file, done.err
	if err == nil {
		err = f.path.Replace(done.draft, f.since)
	}
	f.busy, f.drafting, f.since = false, false, nil
	if err != nil {
		f.outdated = true
		a.failed(ctx, err)
		return
	}
	f.behind, f.unsynced, f.logged = false, true, false
}

func (a *ledger) failed(ctx actor.Context, err error) {
	if !a.file.logged {
		a.file.logged = true
		a.setup.Log.Error().Err(err).Msg("the ledger's file fails; spend is kept in memory meanwhile")
	}
	a.timers.Set(ctx, retryDue{}, retryAfter)
}

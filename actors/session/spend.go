package session

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// booksPatience is how long a deletion or a shutdown waits for the ledger, and the pause after its disk has failed.
const booksPatience = time.Second

// books is how far the ledger has the chat's spend. The log is the truth: spend is passed on with no answer awaited,
// and what the ledger turns out to lack is read from the log again.
type books struct {
	// last is the serial of the last record that was passed on, and asked what that was at the last [mail.Settle].
	last, asked int64
	// unsettled is set if the ledger has been told something since then, and asking until it has answered.
	unsettled, asking bool
	// rereading is set while the log is read. Newer spend waits in held, since the ledger would pass it over.
	rereading bool
	held      []*mail.Spent
	// late is set while the ledger is not worth waiting for.
	late bool
}

// reread is the spend that the ledger lacked, read off the actor.
type reread struct {
	mail.Spent
	err error
}

func isSpent(r messages.Record) bool { return r.Kind == record.KindSpent && r.Dir == record.DirMux }

// spentIn picks the spend after a serial from records.
func spentIn(records []messages.Record, after int64) (found []mail.SpentAt) {
	for _, r := range records {
		if !isSpent(r) {
			continue
		}
		if spent, ok := record.Decode(r.Kind, r.Msg).(record.Spent); ok && spent.Serial > after {
			found = append(found, mail.SpentAt{At: r.At, Spent: spent})
		}
	}
	return found
}

// openBooks finds out whether the ledger has the chat's name and all its spend.
func (s *session) openBooks() {
	s.tellLedger(nil)
	s.settle()
}

// reopenBooks is for a ledger that has been replaced.
func (s *session) reopenBooks() {
	s.books.asking, s.books.late = false, false
	s.timers.Clear(booksDue{})
	s.openBooks()
}

// book passes on the spend and the renames among records that clients may now hear of. It may be given the same ones again.
func (s *session) book(records []messages.Record) {
	spent, renamed := spentIn(records, s.books.last), false
	for i := range records {
		renamed = renamed || records[i].Kind == record.KindRenamed
	}
	if renamed || len(spent) > 0 {
		s.tellLedger(spent)
	}
}

func (s *session) tellLedger(records []mail.SpentAt) {
	b := &s.books
	spent := &mail.Spent{ID: s.id, Name: s.chat.Row.Name, After: b.last, Records: records}
	if len(records) > 0 {
		b.last = records[len(records)-1].Serial
	}
	if b.last == 0 {
		return
	}
	spent.Last, b.unsettled = b.last, true
	if b.rereading {
		b.held = append(b.held, spent)
	} else {
		s.ctx.Send(s.ledger, spent)
	}
}

func (s *session) settle() {
	if b := &s.books; b.unsettled && !b.asking && !b.rereading && (!b.late || !s.timers.Running(booksDue{})) {
		b.unsettled, b.asking, b.asked = false, true, b.last
		s.ctx.Send(s.ledger, &mail.Settle{From: s.ctx.Self(), ID: s.id, Last: b.last})
	}
}

func (s *session) booked(booked *mail.Booked) {
	b := &s.books
	if !b.asking || !booked.By.Equal(s.ledger) {
		return
	}
	b.asking, b.late = false, false
	s.timers.Clear(booksDue{})
	if booked.Unsaved {
		s.settleLater()
	}
	if booked.Last < b.asked {
		s.reread(booked.Last)
	}
}

func (s *session) settleLater() {
	s.books.unsettled, s.books.late = true, true
	s.timers.Set(s.ctx, booksDue{}, booksPatience)
}

func (s *session) reread(after int64) {
	s.books.rereading = true
	done, path, report := &reread{Spent: mail.Spent{ID: s.id, After: after, Last: s.books.last}}, s.folder.LogPath(), supervision.Mailer(s.ctx)
	own := record.Query{After: s.chat.Spending.First - 1, Before: s.journal.written.Seq + 1, Kinds: record.Kinds{record.KindSpent}}
	routine.Go(report, func() {
		var records []messages.Record
		records, _, done.err = eventlog.ReadPage(path, own)
		for _, spent := range spentIn(records, after) {
			if spent.Serial <= done.Last {
				done.Records = append(done.Records, spent)
			}
		}
		report(done)
	})
}

func (s *session) rebook(done *reread) {
	b := &s.books
	if !b.rereading { // the chat has been deleted
		return
	}
	if done.err != nil {
		s.settleLater()
	} else {
		done.Name = s.chat.Row.Name
		s.ctx.Send(s.ledger, &done.Spent)
	}
	for _, spent := range b.held {
		s.ctx.Send(s.ledger, spent)
	}
	b.rereading, b.held, b.unsettled = false, nil, true
	s.settle()
}

// unbooked reports whether the chat has spend that the ledger may not have on disk.
func (s *session) unbooked() bool { return s.books.unsettled || s.books.asking || s.books.rereading }

// awaitsBooks has the ledger put the chat's spend on disk, and reports whether that is still worth waiting for.
func (s *session) awaitsBooks() bool {
	s.settle()
	if !s.unbooked() || s.books.late {
		return false
	}
	if !s.timers.Running(booksDue{}) {
		s.timers.Set(s.ctx, booksDue{}, booksPatience)
	}
	return true
}

package session

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/actors/steerqueue"
	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// checkpointEvery bounds the log that a wake has to replay, in bytes.
	checkpointEvery = 4 << 20
	// streamingPublish is how often text alone refreshes the chat's row in the list.
	streamingPublish = time.Second
	// publishBeat brings those refreshes together, so that many chats share the wake-ups.
	publishBeat = 50 * time.Millisecond
	keptBuffer  = 64 << 10
)

// journal is the chat's log, and all that waits for it to reach the disk.
type journal struct {
	// writer is opened at the first write.
	writer *eventlog.Writer
	buffer []byte
	// written is the log's end. Clients know of the records up to delivered.
	written, delivered eventlog.Position
	durable            int64
	syncing            bool
	// unsynced are the folders of a new chat, which its first sync must cover too.
	unsynced []string
	outbox   []delivery
	saved    saved
	// savedBytes is the size of that checkpoint, and seen the turn that the folder notes as looked at.
	savedBytes int
	seen       string
}

// saved describes the checkpoint on disk.
type saved struct {
	end    eventlog.Position
	name   string
	unread bool
}

// delivery is the part of a step that must not outrun the log.
type delivery struct {
	chat.Step
	end     eventlog.Position
	publish bool
	summary *messages.Summary
	scene   *mail.Scene
	// harnessActor is the one that the commands and the credit are for.
	harnessActor *actor.PID
	commands     []store.Command
	credit       *mail.Credit
	// then runs once all before it has been sent.
	then func()
}

// synced reports an fsync, which ran off the actor.
type synced struct {
	mail.Quiet
	writer *eventlog.Writer
	offset int64
	err    error
}

func (j *journal) close() {
	if j.writer != nil {
		_ = j.writer.Close()
		j.writer = nil
	}
}

func (j *journal) checkpointDue(name string) bool {
	// A large one is due ever less often, or a long queue would be written again and again.
	return j.written.Offset-j.saved.end.Offset >= int64(max(checkpointEvery, 2*j.savedBytes)) || name != j.saved.name
}

func (j *journal) open(folder store.Chat) (err error) {
	if j.writer == nil {
		j.writer, err = folder.Open(j.written)
	}
	return err
}

// write puts a step on disk: first its bookmark, unless that follows from the one before, and then its records.
func (s *session) write(step *chat.Step) error {
	j, records := &s.journal, step.Records
	lines, end := j.buffer[:0], j.written
	if len(records) > 0 {
		if err := j.open(s.folder); err != nil {
			return err
		}
		lines = j.writer.Encode(lines, records)
		if cap(lines) <= keptBuffer {
			j.buffer = lines
		}
		end = eventlog.Position{Seq: records[len(records)-1].Seq, Offset: j.writer.End().Offset + int64(len(lines))}
	}
	if !step.Plain || s.bookmark.file == nil {
		if err := s.mark(end, step.Sync); err != nil {
			s.goUnmarked(err)
		}
		defer s.tidyBookmarks()
	}
	if len(records) == 0 {
		return nil
	}
	err := j.writer.Append(lines, end.Seq)
	j.written = j.writer.End()
	return err
}

// commit carries out a step: its records first, then whatever need not wait for the disk.
func (s *session) commit(step chat.Step) { s.commitHeard(step, nil) }

func (s *session) commitHeard(step chat.Step, credit *mail.Credit) {
	commands := s.number(step.Commands)
	if step.StartAgent != nil {
		s.bookmark.turnTo(rand.Uint64() | 1)
	} else if s.harnessActor == nil && s.deferred == nil {
		s.bookmark.turnTo(0)
	}
	// A chat that is being deleted has no use for its log, and deleting must work on a full disk.
	if step.Purge {
		if slices.ContainsFunc(step.Records, isSpent) {
			_ = s.write(&step) // a ledger that is being replaced would need it
		}
		s.dropBookmarks()
	} else if err := s.write(&step); err != nil {
		s.fail(err)
		return
	}
	for _, alarm := range step.Alarms {
		if alarm.After == 0 {
			s.timers.Clear(alarm.Alarm)
		} else {
			s.timers.Set(s.ctx, alarm.Alarm, alarm.After)
		}
	}
	d := delivery{Step: step, harnessActor: s.harnessActor, commands: commands, credit: credit}
	for i := range step.Records {
		d.publish = d.publish || step.Records[i].Dir == record.DirMux
	}
	s.enqueue(d)
	if d.publish && !step.Purge {
		s.keepConversation(step.Records)
	}
	s.driveAgent(step)
}

func (s *session) enqueue(d delivery) {
	d.end = s.journal.written
	if d.publish {
		summary := s.chat.Summary()
		d.summary, d.scene = &summary, s.scene(&summary, d.Records)
	}
	s.journal.outbox = append(s.journal.outbox, d)
}

// deliver sends what the disk no longer holds back.
func (s *session) deliver() {
	j := &s.journal
	for len(j.outbox) > 0 {
		d := j.outbox[0]
		if d.Sync && !d.Purge && d.end.Offset > j.durable {
			s.startSync()
			return
		}
		s.book(d.Records)
		if d.Purge && (s.awaitsBooks() || s.awaitsParting()) {
			return
		}
		j.outbox[0] = delivery{}
		if len(j.outbox) == 1 {
			j.outbox = j.outbox[:0]
		} else {
			j.outbox = j.outbox[1:]
		}
		s.send(&d)
	}
}

func (s *session) startSync() {
	j := &s.journal
	if j.syncing {
		return
	}
	if err := j.open(s.folder); err != nil {
		s.fail(err)
		return
	}
	result, paths, report := &synced{writer: j.writer, offset: j.written.Offset}, j.unsynced, supervision.Mailer(s.ctx)
	j.syncing, j.unsynced = true, nil
	routine.Go(report, func() {
		if result.err = atomicfile.SyncPaths(paths); result.err == nil {
			result.err = result.writer.Sync()
		}
		report(result)
	})
}

func (s *session) synced(result *synced) {
	switch j := &s.journal; {
	case result.writer != j.writer:
	case result.err != nil:
		s.fail(result.err)
	default:
		j.syncing, j.durable = false, result.offset
	}
}

func (s *session) send(d *delivery) {
	if len(d.Workflows) > 0 {
		s.tellIndex(d.Workflows)
	}
	s.tellBudget(d.Records)
	s.report(d.Quota)
	// The router hears before any client, so that a list asked for next is never behind.
	if d.summary != nil {
		s.timers.Clear(publishDue{})
		s.ctx.Send(s.router, &mail.Published{Summary: *d.summary, Records: d.Records, Pending: d.scene.Pending})
		s.ctx.Send(s.notifier, d.scene)
	} else if len(d.Records) > 0 && !s.timers.Running(publishDue{}) {
		s.timers.Set(s.ctx, publishDue{}, time.Until(time.Now().Add(streamingPublish).Truncate(publishBeat)))
	}
	for _, accepted := range d.Accepted {
		s.answer(accepted, true)
	}
	if d.credit != nil && d.harnessActor != nil {
		s.ctx.Send(d.harnessActor, d.credit)
	}
	s.journal.delivered = d.end
	if d.Purge {
		s.purge(d)
		return
	}
	s.broadcast(d.Records)
	for _, reply := range d.Replies {
		s.answer(reply, false)
	}
	for _, command := range d.commands {
		s.tell(d.harnessActor, command)
	}
	for _, fate := range d.Steers {
		s.ctx.Send(s.steers(), &steerqueue.News{SteerFate: fate})
	}
	if d.then != nil {
		d.then()
	}
}

func (s *session) broadcast(records []messages.Record) {
	if len(records) > 0 {
		s.tellAttached(&mail.Records{ID: s.id, Records: records})
	}
}

func (s *session) tellAttached(message any) {
	for _, h := range s.holders {
		if h.attached {
			h.send(message)
		}
	}
}

func (s *session) tellIndex(rows []messages.Workflow) {
	s.ctx.Send(s.workflows, &mail.Workflows{From: s.ctx.Self(), ID: s.id, Name: s.chat.Row.Name, Rows: rows})
}

// publish refreshes the chat's row in the list.
func (s *session) publish() {
	switch {
	case s.fault != nil && s.chat.Row.Name == "": // the router may know more of it than can be read now
		s.ctx.Send(s.router, &mail.Parked{ID: s.id, Fault: s.fault.Message, Passing: s.shortage})
	case s.chat.Exists() || s.fault != nil:
		s.enqueue(delivery{publish: true})
		s.deliver()
	case s.naming == nil:
		s.ctx.Send(s.router, &mail.Purged{ID: s.id})
	}
}

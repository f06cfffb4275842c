package session

import (
	"errors"
	"io/fs"
	"math"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// healAfter is the pause between tries to write to a failing disk.
const healAfter = 2 * time.Second

const failedDisk = "the chat's log could not be written"

// wakeUp reads the chat. It goes on where an earlier daemon left off, or else closes what its last life left open.
func (s *session) wakeUp(cause string) {
	found := s.loadBookmark()
	sure := s.journal.delivered.Seq
	if found != nil && !found.Unsynced {
		sure = allSure
	}
	loaded := s.load(sure)
	if ended := s.chat.EndedWorkflows(); len(ended) > 0 {
		s.tellIndex(ended)
	}
	if loaded && (found == nil || !s.rejoin(found)) {
		s.dropBookmarks()
		if s.chat.KeepsTimers() || s.chat.Row.WaitsFor != "" {
			s.needRules()
		}
		s.commit(s.chat.Recover(cause))
	}
	s.evictSurvivors()
	s.openBooks()
	s.askFunds()
	s.publish()
}

// allSure says that nothing in a log waits for an fsync.
const allSure = math.MaxInt64

// load reads the checkpoint and the log after it. A chat that has no log is one that does not exist.
// Past both the checkpoint and the seq that is sure, an earlier life may have died between a write and its fsync. That is made up first.
func (s *session) load(sure int64) bool {
	var state chat.State
	from, data, _ := s.folder.LoadCheckpoint()
	if data == nil || jsonx.Unmarshal(data, &state) != nil {
		from, state = eventlog.Position{}, chat.State{}
	}
	checkpoint := saved{from, state.Row.Name, state.Row.Unread}
	end, damaged, err := eventlog.Replay(s.folder.LogPath(), from, state.Replay)
	if errors.Is(err, eventlog.ErrStale) {
		state, checkpoint = chat.State{}, saved{}
		end, damaged, err = eventlog.Replay(s.folder.LogPath(), eventlog.Position{}, state.Replay)
	}
	if err == nil && end.Seq > max(checkpoint.end.Seq, sure) {
		err = s.folder.Sync()
	}
	if damaged > 0 {
		s.setup.Log.Warn().Str("chat", s.id).Int("lines", damaged).Msg("skipped damaged lines of a chat's log")
	}
	switch known := s.chat != nil && s.chat.Row.Name != ""; {
	case err == nil:
		s.fault = nil
	case errors.Is(err, fs.ErrNotExist) && !known:
		s.fault, state, end, checkpoint = nil, chat.State{}, eventlog.Position{}, saved{}
	default:
		if known {
			state.Row = s.chat.Row
		}
		state, end = s.unreadable(state.Row, err), eventlog.Position{}
	}
	seen := s.folder.Seen()
	if last := state.Row.LastTurn; last != nil && (last.TurnID == seen || data == nil && last.TurnID == s.folder.SeenInOldCheckpoint()) {
		state.Row.Unread = false
	}
	state.Row.LastSeq = end.Seq
	s.journal.close()
	s.journal = journal{written: end, delivered: end, saved: checkpoint, savedBytes: len(data), seen: seen}
	s.chat = s.newChat(state)
	s.books.last = s.chat.LastSpent()
	s.countAttached()
	return s.fault == nil
}

// unreadable is the state of a chat whose log cannot be read: as much of its row as is known, and the fault.
func (s *session) unreadable(row messages.Summary, err error) chat.State {
	fault := rpcerr.Storage(err)
	if s.fault == nil || s.fault.Message != fault.Message {
		s.setup.Log.Error().Str("chat", s.id).Err(err).Msg("a chat's log cannot be read")
	}
	s.fault, s.shortage = fault, proc.IsShortage(err)
	if !errors.Is(err, eventlog.ErrNewer) && !errors.Is(err, fs.ErrPermission) {
		s.timers.Set(s.ctx, healDue{}, healAfter)
	}
	if row.SessionID != s.id {
		row = messages.Summary{SessionID: s.id}
	}
	row.Status, row.Fault, row.Turn, row.AgentPID = messages.StatusDisconnected, fault.Message, nil, 0
	return chat.State{Row: row}
}

// checkpoint saves the state. The outbox is empty, so the state is exactly what the log adds up to.
func (s *session) checkpoint() {
	j, state := &s.journal, s.chat.State
	now := saved{j.written, state.Row.Name, state.Row.Unread}
	if s.fault != nil || !s.chat.Exists() {
		return
	}
	var err error
	if last := state.Row.LastTurn; last != nil && !now.unread && last.TurnID != j.seen {
		j.seen, err = last.TurnID, s.folder.SaveSeen(last.TurnID)
	}
	// Only a chat that its checkpoint leaves in doubt is woken by the next daemon, and can then make up what the ledger lacks.
	if now != j.saved && (!s.unbooked() || !state.Settled()) {
		state.Row.Attached = 0
		data := jsonx.MustLarge(state)
		j.saved, j.savedBytes, err = now, len(data), errors.Join(err, s.folder.SaveCheckpoint(now.end, data))
	}
	if err != nil {
		s.setup.Log.Warn().Str("chat", s.id).Err(err).Msg("a checkpoint was not saved")
	}
}

// fail gives up all that clients have not been told. What cannot be logged does not happen, so the agent is stopped.
func (s *session) fail(cause error) {
	s.setup.Log.Error().Str("chat", s.id).Err(cause).Msg(failedDisk)
	fault, j := rpcerr.Storage(cause), &s.journal
	shown, booked := j.delivered, s.books.last
	s.disownChildren()
	if j.writer != nil {
		_ = j.writer.Rewind(shown)
	}
	j.close()
	s.timers.Stop()
	s.ctx.Send(s.router, &mail.Claim{ID: s.id})
	switch {
	case s.opening() && j.saved.name == "": // nobody has heard of this chat
		s.refuseOpen(fault)
		s.undo(s.chat.Row.Worktree, s.guest(s.env))
		s.purge(&delivery{})
	case s.load(shown.Seq):
		if j.written.Seq > shown.Seq { // what could not be taken back may end in half a step, which the next wake cuts off
			j.written, j.delivered, s.books.last = shown, shown, booked
		}
		// Show the chat as it will be once the disk lets that be logged.
		s.chat.Recover(failedDisk)
		s.fault, s.chat.Row.Fault, s.chat.Row.LastSeq = fault, fault.Message, j.written.Seq
		s.timers.Set(s.ctx, healDue{}, healAfter)
		s.ctx.Send(s.router, &mail.Published{Summary: s.chat.Summary()})
		s.ctx.Send(s.notifier, s.scene(new(s.chat.Summary()), nil))
	default:
		s.publish()
	}
	s.refuseOpen(fault)
}

func (s *session) heal() {
	s.timers.Clear(healDue{})
	s.wakeUp(failedDisk)
}

// purge deletes the chat. The actor stays, empty, until its holders let go.
func (s *session) purge(d *delivery) {
	s.journal.close()
	s.timers.Stop()
	s.disownChildren()
	s.tellFate(d.Replies)
	noted := s.giveUpName()
	err := s.folder.Remove()
	if !noted { // a full disk has room now
		s.giveUpName()
	}
	s.broadcast(d.Records)
	if err != nil {
		s.refuseOpen(rpcerr.Storage(err))
		s.wakeUp(failedDisk)
		return
	}
	gone := &mail.Purged{ID: s.id}
	s.ctx.Send(s.router, gone)
	s.ctx.Send(s.workflows, gone)
	s.ctx.Send(s.ledger, gone)
	s.ctx.Send(s.notifier, gone)
	s.tellAttached(gone)
	for _, reply := range d.Replies {
		s.answer(reply, false)
	}
	s.refuseOpen(rpcerr.NoSession(s.id))
	s.journal, s.books, s.fault, s.owner, s.chat = journal{}, books{}, nil, nil, s.newChat(chat.State{})
}

package session

import (
	"errors"
	"io/fs"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// healAfter is the pause between tries to write to a failing disk.
const healAfter = 2 * time.Second

const failedDisk = "the chat's log could not be written"

// wakeUp reads the chat, and closes what its last life left open.
func (s *session) wakeUp(cause string) {
	if s.load() {
		s.commit(s.chat.Recover(cause))
	}
	s.publish()
}

// load reads the checkpoint and the log after it. A chat that has no log is one that does not exist.
func (s *session) load() bool {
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
	if damaged > 0 {
		s.setup.Log.Warn().Str("chat", s.id).Int("lines", damaged).Msg("skipped damaged lines of a chat's log")
	}
	s.fault = nil
	switch {
	case errors.Is(err, fs.ErrNotExist):
		state, end, checkpoint = chat.State{}, eventlog.Position{}, saved{}
	case err != nil:
		s.setup.Log.Error().Str("chat", s.id).Err(err).Msg("a chat's log cannot be read")
		s.fault, end = rpcerr.Storage(err), eventlog.Position{}
		if state.Row.SessionID != s.id {
			state.Row = messages.Summary{SessionID: s.id, Name: "unreadable-" + s.id[:min(len(s.id), 8)]}
		}
		state.Row.Status, state.Row.Fault, state.Row.Turn = messages.StatusDisconnected, s.fault.Message, nil
	}
	state.Row.LastSeq = end.Seq
	s.journal.close()
	s.journal = journal{written: end, delivered: end, saved: checkpoint}
	s.chat = s.newChat(state)
	s.countAttached()
	return s.fault == nil
}

// checkpoint saves the state. The outbox is empty, so the state is exactly what the log adds up to.
func (s *session) checkpoint() {
	j, state := &s.journal, s.chat.State
	now := saved{j.written, state.Row.Name, state.Row.Unread}
	if now == j.saved || s.fault != nil || !s.chat.Exists() {
		return
	}
	j.saved, state.Row.Attached = now, 0
	if err := s.folder.SaveCheckpoint(now.end, jsonx.Must(state)); err != nil {
		s.setup.Log.Warn().Str("chat", s.id).Err(err).Msg("a checkpoint was not saved")
	}
}

// fail gives up all that clients have not been told. What cannot be logged does not happen, so the agent is stopped.
func (s *session) fail(cause error) {
	s.setup.Log.Error().Str("chat", s.id).Err(cause).Msg(failedDisk)
	fault, j := rpcerr.Storage(cause), &s.journal
	if j.writer != nil {
		_ = j.writer.Rewind(j.delivered)
	}
	j.close()
	s.timers.Stop()
	s.disownChildren()
	s.ctx.Send(s.router, &mail.Claim{ID: s.id})
	if s.opening() && j.saved.name == "" { // nobody has heard of this chat
		s.refuseOpen(fault)
		s.purge(&delivery{})
	} else if s.load() {
		// Show the chat as it will be once the disk lets that be logged.
		s.chat.Recover(failedDisk)
		s.fault, s.chat.Row.Fault, s.chat.Row.LastSeq = fault, fault.Message, j.written.Seq
		s.timers.Set(s.ctx, healDue{}, healAfter)
		s.ctx.Send(s.router, &mail.Published{Summary: s.chat.Summary()})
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
	err := s.folder.Remove()
	s.broadcast(d.Records)
	if err != nil {
		s.refuseOpen(rpcerr.Storage(err))
		s.wakeUp(failedDisk)
		return
	}
	gone := &mail.Purged{ID: s.id}
	s.ctx.Send(s.router, gone)
	s.ctx.Send(s.workflows, gone)
	s.tellAttached(gone)
	for _, reply := range d.Replies {
		s.answer(reply, false)
	}
	s.refuseOpen(rpcerr.NoSession(s.id))
	s.journal, s.fault, s.owner, s.chat = journal{}, nil, nil, s.newChat(chat.State{})
}

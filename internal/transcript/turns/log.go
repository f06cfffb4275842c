package turns

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Log is one chat's log, as a client reads it.
type Log struct {
	ChatID string
	Read   func(messages.ReadEvents) (*messages.Page, error)
	Piece  func(messages.ReadPiece) (*messages.Piece, error)
}

// Pieces visits the text of a record or a row, piece by piece.
func (l Log) Pieces(seq int64, row bool, visit func(string)) error {
	for request := (messages.ReadPiece{SessionID: l.ChatID, Seq: seq, Row: row}); ; {
		piece, err := l.Piece(request)
		if err != nil {
			return err
		}
		visit(piece.Text)
		if piece.Next <= request.Offset {
			return nil
		}
		request.Offset = piece.Next
	}
}

// Mend makes a record whole that came cut.
func (l Log) Mend(r *messages.Record) error {
	if r.Cut == 0 {
		return nil
	}
	var msg []byte
	if err := l.Pieces(r.Seq, false, func(text string) { msg = append(msg, text...) }); err != nil {
		return err
	}
	r.Msg, r.Cut = msg, 0
	return nil
}

// MendReply is [Log.Mend] for a record that holds a part of a reply, and leaves the others as they are.
func (l Log) MendReply(r *messages.Record) error {
	if r.Kind != record.KindMessageChunk {
		return nil
	}
	return l.Mend(r)
}

// Records visits the records of some kinds after a seq, until visit returns false or the log ends.
func (l Log) Records(after int64, kinds []string, visit func(*messages.Record) bool) error {
	for {
		page, err := l.Read(messages.ReadEvents{SessionID: l.ChatID, Paging: messages.Paging{AfterSeq: new(after), Kinds: kinds}})
		if err != nil {
			return err
		}
		for i := range page.Events {
			after = page.Events[i].Seq
			if !visit(&page.Events[i]) {
				return nil
			}
		}
		if !page.HasMore || len(page.Events) == 0 {
			return nil
		}
	}
}

// Turn visits the records of the finished turn that began at turnSeq.
func (l Log) Turn(turnSeq int64, visit func(*messages.Record, transcript.Meaning)) error {
	var unread error
	err := l.Records(max(turnSeq-1, 0), []string{"transcript"}, func(r *messages.Record) bool {
		if unread = l.MendReply(r); unread != nil {
			return false
		}
		m := transcript.Read(r)
		visit(r, m)
		_, ended := m.Fact.(transcript.TurnEnded)
		return !ended
	})
	return cmp.Or(err, unread)
}

// Finished reads the turn that began at turnSeq, with its reply.
func (l Log) Finished(turnSeq int64) (Turn, error) {
	var turn Turn
	var reply Reply
	err := l.Turn(turnSeq, func(r *messages.Record, m transcript.Meaning) {
		turn.frame(r, m.Fact)
		reply.Add(m)
	})
	turn.Reply = new(reply.Text())
	return turn, err
}

// History reads every turn, without its reply.
func (l Log) History() ([]Turn, error) {
	h := history{steers: map[string]*Steer{}, subagents: map[string]*Subagent{}}
	err := l.Records(0, historyKinds, func(r *messages.Record) bool {
		h.add(r)
		return true
	})
	return h.turns, err
}

// Last reads the last n turns that had finished at the record lastSeq, oldest first.
func (l Log) Last(n int, lastSeq int64) ([]Turn, error) {
	var turns []Turn
	for before, more := lastSeq+1, true; more && len(turns) < n; {
		page, err := l.Read(messages.ReadEvents{SessionID: l.ChatID, Paging: messages.Paging{
			BeforeSeq: new(before), Limit: min(n-len(turns), 1000), Kinds: []string{record.KindTurnResult},
		}})
		if err != nil {
			return nil, err
		}
		more = page.HasMore && len(page.Events) > 0
		for _, end := range slices.Backward(page.Events) {
			before = end.Seq
			ended, _ := transcript.Read(&end).Fact.(transcript.TurnEnded)
			turn, err := l.Finished(ended.TurnSeq)
			if err != nil {
				return nil, err
			}
			turns = append(turns, turn)
		}
	}
	slices.Reverse(turns)
	return turns, nil
}

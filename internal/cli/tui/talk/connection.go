package talk

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Follow keeps the chat's rows and detail current, and says whether a person looks at them.
func (t *Talk) Follow(visible bool) {
	link := t.program.Link
	switch {
	case t.followed:
		link.Look(t.id, visible)
		if !t.wanted {
			link.Rejoin(t.id, errors.New("its rows are wanted again"))
		}
	case visible:
		link.Rows(t.id, t.rows.Since, t.joined)
	default:
		link.Peek(t.id, t.rows.Since, t.joined)
	}
	t.wanted, t.followed, t.err = true, true, nil
}

// Unfollow lets go of the chat, once what was entered has reached it. The draft stays.
func (t *Talk) Unfollow() {
	t.wanted = false
	t.Hidden()
	t.letGo()
	if t.followed {
		t.program.Link.Look(t.id, false)
	}
}

func (t *Talk) letGo() {
	if t.followed && !t.wanted && len(t.outbox) == 0 {
		t.followed, t.online = false, false
		t.program.Link.Leave(t.id)
	}
}

func (t *Talk) joined(page *messages.Transcript, err error) {
	t.online = err == nil
	switch refusal, refused := errors.AsType[*messages.Error](err); {
	case errors.Is(err, follow.ErrAway):
	case refused && refusal.Code == messages.CodeNotFound:
		t.end(ErrDeleted)
	case err != nil:
		t.end(err)
	default:
		t.learn(page.Session)
		t.steers = nil
		t.note(page.Rows, nil)
		t.rows.Load(page)
		t.deliver()
	}
}

func (t *Talk) end(err error) {
	t.err, t.followed, t.online = err, false, false
	if errors.Is(err, ErrDeleted) {
		t.composer.Forget()
	}
}

// Hear takes any of the link's events, and acts on those of its chat.
func (t *Talk) Hear(event messages.Event) {
	switch event := event.(type) {
	case *messages.RowsChanged:
		if event.SessionID != t.id || !t.followed {
			return
		}
		t.note(event.Rows, event.Removed)
		t.rows.Change(event)
		if event.DetailChanged || slices.ContainsFunc(event.Rows, workflowEnded) {
			t.refresh()
		}
	case *messages.PromptAccepted:
		t.arrived(event.PromptID)
	case *messages.ChatChanged:
		switch now := time.Now(); {
		case event.SessionID != t.id:
		case event.Kind == "purged":
			t.end(ErrDeleted)
		case Cost(&event.Session) != Cost(&t.detail.Summary), draw.Halt(&event.Session, now) != draw.Halt(&t.detail.Summary, now):
			t.refresh()
		}
	}
}

// IsUnread reports whether a row is a steer that the agent has yet to read.
func IsUnread(row messages.Row) bool { return row.Prompt != nil && row.Prompt.Steer == "unread" }

// note keeps what a talk needs of the rows.
func (t *Talk) note(changed []messages.Row, removed []int64) {
	t.steers = slices.DeleteFunc(t.steers, func(steer messages.Row) bool {
		return slices.Contains(removed, steer.Seq) || slices.ContainsFunc(changed, func(row messages.Row) bool { return row.Seq == steer.Seq })
	})
	for _, row := range changed {
		t.newest = max(t.newest, row.Seq)
		if IsUnread(row) {
			t.steers = append(t.steers, row)
		}
	}
	slices.SortFunc(t.steers, func(a, b messages.Row) int { return cmp.Compare(a.Seq, b.Seq) })
}

func workflowEnded(row messages.Row) bool {
	return row.Work != nil && row.Work.State != messages.WorkRunning
}

// request does not wait: then gets the outcome later, in the loop. Only a prompt waits for a daemon that is away.
func request[Result any](t *Talk, req messages.Request, then func(*Result, error)) {
	if !t.online {
		then(nil, client.ErrClosed)
		return
	}
	follow.Ask(t.program.Link, req, then)
}

func (t *Talk) refresh() {
	if t.stale = t.refreshing; t.stale {
		return
	}
	t.refreshing = true
	request(t, messages.GetInfo{SessionID: t.id}, func(detail *messages.Detail, err error) {
		t.refreshing = false
		if err != nil {
			return
		}
		t.learn(*detail)
		if t.stale {
			t.refresh()
		}
	})
}

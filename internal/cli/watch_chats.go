package cli

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// chatWatch is ls --watch.
type chatWatch struct {
	*app
	*listing
	client *follow.Client
	// rows is nil until the list has been read. away is set while it may be out of date.
	rows        map[string]*messages.Summary
	unreachable []string
	away        bool
	// due ends the pause in which changes gather, and asking is set while the running chats are read again.
	due    <-chan time.Time
	asking bool
	// printed is the last list that a pipe got, as JSON.
	printed string
}

// watchChats shows the list until a signal. It waits for a daemon that has gone, and starts no other.
func (a *app) watchChats(ctx context.Context, l *listing) error {
	if err := a.connect(ctx); err != nil {
		return err
	}
	a.hangUp()
	w := &chatWatch{app: a, listing: l}
	w.client = follow.New(ctx, follow.Options{
		Dial: func(ctx context.Context, _ bool, onEvent func(messages.Event)) (*client.Client, error) {
			return a.dialAs(ctx, "acpmux-cli", onEvent)
		},
		OnEvent: w.hear, Patience: follow.Forever,
	})
	defer w.client.Close()
	w.client.Chats(w.read)
	var clock <-chan time.Time
	if w.live() {
		clock = time.Tick(time.Second)
	}
	for abandoned := a.Out.Abandoned(); a.Out.WriteError() == nil; {
		select {
		case work := <-w.client.Work():
			work()
		case <-clock:
			w.changed()
		case <-w.due:
			w.due = nil
			w.refresh(ctx)
		case <-abandoned:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
	return nil // the failed write is reported for every command
}

func (w *chatWatch) live() bool { return w.Out.IsTerminal() && !w.json }

func (w *chatWatch) changed() {
	if w.due == nil {
		w.due = time.After(frameTime)
	}
}

func (w *chatWatch) read(list *messages.ChatList, err error) {
	if errors.Is(err, follow.ErrAway) {
		if !w.away && !w.live() {
			w.note(term.Yellow, "waiting for the daemon")
		}
		w.away = true
		return
	}
	if !w.live() && !slices.Equal(w.unreachable, list.Unreachable) {
		w.warnUnreachable("chats", list.Unreachable)
	}
	w.rows, w.unreachable, w.away = map[string]*messages.Summary{}, list.Unreachable, false
	w.take(list)
	w.due = time.After(0)
}

func (w *chatWatch) take(list *messages.ChatList) {
	for i := range list.Sessions {
		w.rows[list.Sessions[i].SessionID] = &list.Sessions[i]
	}
}

func (w *chatWatch) hear(event messages.Event) {
	change, is := event.(*messages.ChatChanged)
	switch {
	case !is || w.rows == nil:
		return
	case change.Kind == "purged":
		delete(w.rows, change.SessionID)
	default:
		w.rows[change.SessionID] = &change.Session
	}
	w.changed()
}

// refresh reads the running chats again first: streamed text is no change of the list, and they would seem silent.
func (w *chatWatch) refresh(ctx context.Context) {
	running := false
	for _, chat := range w.rows {
		running = running || chat.Status == messages.StatusRunning
	}
	if !running || w.away {
		w.show(ctx)
	} else if !w.asking {
		w.asking = true
		follow.Ask(w.client, messages.ListChats{Status: messages.Statuses{messages.StatusRunning}}, func(list *messages.ChatList, err error) {
			w.asking = false
			if err == nil {
				w.take(list)
			}
			w.show(ctx)
		})
	}
}

func (w *chatWatch) show(ctx context.Context) {
	if w.rows == nil || w.away && !w.live() {
		return
	}
	all := make([]messages.Summary, 0, len(w.rows))
	for _, chat := range slices.SortedFunc(maps.Values(w.rows), newestFirst) {
		all = append(all, *chat)
	}
	chats, hidden := w.choose(all)
	switch {
	case w.live():
		seen := min(len(chats), w.Out.Height())
		header, rows := w.chatTable(ctx, w.arrange(w.app, chats)[:seen])
		w.Out.LiveTable(header, append(rows, make([][]term.Span, len(chats)-seen)...), w.footer(len(chats), hidden))
	case w.json:
		if list := w.asJSON(chats, w.unreachable); w.differs(list) {
			_ = w.printJSON(list) // the loop sees a failed write
		}
	default:
		first := w.printed == ""
		if _, rows := w.chatTable(ctx, w.arrange(w.app, chats)); w.differs(rows) {
			if !first {
				w.Out.Println()
			}
			w.Out.Table(nil, rows)
		}
	}
}

func (w *chatWatch) differs(list any) bool {
	before := w.printed
	w.printed = string(jsonx.MustLarge(list))
	return w.printed != before
}

func (w *chatWatch) footer(shown, hidden int) term.Span {
	if w.away {
		return term.Yellow.Of("Waiting for the daemon; this may be out of date. Ctrl-C leaves.")
	}
	text := draw.Count(shown, "chat")
	if hidden > 0 {
		text += ", and " + draw.Count(hidden, "archived one")
	}
	if len(w.unreachable) > 0 {
		text += "; unreachable: " + strings.Join(w.unreachable, ", ")
	}
	return term.Dim.Of(term.Line(text + ". Ctrl-C leaves."))
}

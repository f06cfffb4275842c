package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// callAll makes a request for each item, several at a time, and hands over the answers in the items' order.
// Once it is interrupted it makes no more, but hears out those that are made, since they take effect all the same.
func callAll[Item, Result any](ctx context.Context, a *app, items []Item, request func(*Item) messages.Request, each func(*Item, *Result, error)) error {
	const atOnce = 16
	if err := a.connect(ctx); err != nil {
		return err
	}
	var open []*outcome[Result]
	for done := range items {
		for len(open) < atOnce && done+len(open) < len(items) && ctx.Err() == nil {
			answer := new(outcome[Result])
			follow.Ask(a.link.Client, request(&items[done+len(open)]), answer.set)
			open = append(open, answer)
		}
		if len(open) == 0 {
			return ctx.Err()
		}
		answer := open[0]
		_ = a.await(context.WithoutCancel(ctx), fmt.Sprintf("%d of %d", done, len(items)), func() bool { return answer.done })
		open = open[1:]
		each(&items[done], answer.result, answer.err)
	}
	return nil
}

// deleteAll takes helpers before their leads, in whose worktrees they may work and on whose branches they may be based.
func (a *app) deleteAll(ctx context.Context, chats []messages.Summary, request func(*messages.Summary) messages.Request,
	each func(*messages.Summary, *messages.Killed, error),
) error {
	depth := func(chat messages.Summary) int { return len(chat.Leads) }
	slices.SortStableFunc(chats, func(x, y messages.Summary) int { return depth(y) - depth(x) })
	for len(chats) > 0 {
		level := slices.IndexFunc(chats, func(chat messages.Summary) bool { return depth(chat) != depth(chats[0]) })
		if level < 0 {
			level = len(chats)
		}
		if err := callAll(ctx, a, chats[:level], request, each); err != nil {
			return err
		}
		chats = chats[level:]
	}
	return nil
}

// deletions are the outcome of a command that deletes many chats.
type deletions struct {
	Deleted []messages.Killed `json:"deleted"`
	Failed  failures          `json:"failed,omitempty"`
}

func (d *deletions) add(a *app, chat *messages.Summary, killed *messages.Killed, err error) {
	if err != nil {
		d.Failed.add(chat.Name, inChat(chat.SessionID, err))
		return
	}
	killed.Name = cmp.Or(killed.Name, chat.Name) // a damaged chat may not know its own
	d.Deleted = append(d.Deleted, *killed)
	if !a.json {
		a.Out.Println(term.Plain.Of(term.Line(endOf(killed))))
	}
}

// failures are those of a command that lets no chat's refusal keep it from the others.
type failures []failure

type failure struct {
	Name  string        `json:"name"`
	Error *commandError `json:"error"`
}

func (f failure) String() string {
	if strings.HasPrefix(f.Error.Message, f.Name) {
		return f.Error.Message
	}
	return f.Name + ": " + f.Error.Message
}

func (f *failures) add(name string, err error) { *f = append(*f, failure{name, explain(err)}) }

// sum tells of each, and is the command's error. Out of one chat, that is the chat's own.
func (f failures) sum(a *app, outOf int, undone string) error {
	if len(f) == 0 {
		return nil
	}
	first := *f[0].Error
	if outOf > 1 {
		for _, one := range f {
			a.note(term.Red, "%s", one)
		}
		first.Message = fmt.Sprintf("%d of %d chats could not be %s", len(f), outOf, undone)
	}
	return &first
}

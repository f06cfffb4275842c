package cli

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) tailCommand() *cobra.Command {
	var since string
	var last uint
	var follow bool
	cmd := a.command("tail NAME", "Print a chat's records as JSON lines", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		after, err := cursor(since, chat.SessionID)
		if err != nil {
			return err
		}
		if last > 0 {
			after = max(after, chat.LastSeq-int64(min(last, many)))
		}
		return a.tail(ctx, chat.Summary, after, follow)
	}))
	cmd.Flags().StringVar(&since, "since", "", "start after this record: `ID:SEQ`, its sessionId and seq, or SEQ alone")
	cmd.Flags().UintVarP(&last, "count", "n", 0, "start this many records before the end (default: at the first)")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing records as they come")
	return cmd
}

// cursor reads --since. The id guards against a name that now belongs to another chat.
func cursor(since, chatID string) (int64, error) {
	id, number, named := strings.Cut(cmp.Or(since, "0"), ":")
	if !named {
		id, number = chatID, id
	}
	seq, err := strconv.ParseInt(number, 10, 64)
	if err != nil || seq < 0 {
		return 0, usage("--since %q is not ID:SEQ", since)
	}
	if id != chatID {
		return 0, usage("--since names the chat %s, and this one is %s", id, chatID)
	}
	return seq, nil
}

func (a *app) tail(ctx context.Context, chat messages.Summary, after int64, follow bool) error {
	log, view := a.log(ctx, chat.SessionID), a.newView(nil)
	var failed error
	emit := func(rec *messages.Record) bool {
		after = rec.Seq
		if rec.Cut > 0 {
			view.lastCut, failed = rec.Seq, log.Mend(rec)
		}
		return failed == nil && a.printJSON(rec) == nil
	}
	if err := log.Records(after, nil, emit); err != nil || failed != nil || !follow {
		return cmp.Or(err, failed)
	}
	f := follower{app: a, view: view, asker: a.newAsker(chat), handle: func(_ context.Context, event messages.Event) error {
		switch event := event.(type) {
		case *messages.Record:
			emit(event)
		case *messages.Lagged:
			view.warnLagged(event)
		}
		return cmp.Or(failed, purged(event, chat.SessionID))
	}}
	return f.toTheEnd(ctx, a.followRecords(messages.Attach{SessionID: chat.SessionID, EventStream: true, Visible: new(false), ReplayAfter: &after}))
}

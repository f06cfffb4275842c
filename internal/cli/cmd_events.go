package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) eventsCommand() *cobra.Command {
	var since sinceFlag
	cmd := a.command("events", "Print a line whenever a chat needs you, finishes, fails or stalls", 0, 0, func(ctx context.Context, _ []string) error {
		if err := a.streamAlerts(ctx, messages.WatchAlerts{Since: since.ms}); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil // leaving is no failure
	})
	since.register(cmd, "begin with the past events from then on, as far as they are kept")
	return cmd
}

// streamAlerts subscribes on each connection, and goes on from where the one before has ended.
func (a *app) streamAlerts(ctx context.Context, request messages.WatchAlerts) error {
	if err := a.connect(ctx); err != nil {
		return err
	}
	var place wire.AlertPlace
	abandoned := a.Out.Abandoned()
	for first := true; a.Out.WriteError() == nil; first = false {
		subscribedAt := a.link.losses
		past, err := call[messages.Alerts](ctx, a, request)
		if err != nil {
			return err
		}
		if first {
			a.hint("waiting for the events of all chats; Ctrl-C leaves")
		}
		a.printAlerts(place.Subscribed(request, *past))
		for a.printHeard(&place); a.link.losses == subscribedAt && a.Out.WriteError() == nil; a.printHeard(&place) {
			select {
			case work := <-a.link.Work():
				work()
			case <-abandoned:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		request, _ = place.Resume()
	}
	return nil // the failed write is reported for every command
}

func (a *app) printHeard(place *wire.AlertPlace) {
	for _, event := range a.link.backlog {
		switch event := event.(type) {
		case *messages.Alert:
			a.printAlerts(place.Pass(*event))
		case *messages.Lagged:
			a.note(term.Yellow, "missed %s, for being read too slowly", draw.Count(event.Dropped, "event"))
		}
	}
	a.link.backlog = nil
}

func (a *app) printAlerts(alerts []messages.Alert) {
	for _, alert := range alerts {
		event, name, text := alertState(alert.Event), term.Bold.Of(term.Line(alert.Name)), term.Plain.Of(term.Line(alert.Text))
		switch {
		case a.json:
			_ = a.printJSON(alert) // the loop sees a failed write
		case a.Out.IsTerminal():
			event.Text = fmt.Sprintf("  %-10s  ", event.Text)
			a.Out.Println(term.Dim.Of(time.UnixMilli(alert.At).Format("Jan _2 15:04:05")), event, name, term.Plain.Of(" "), text)
		default:
			a.Out.Table(nil, [][]term.Span{{term.Plain.Of(a.when(alert.At)), event, name, text}})
		}
	}
}

// alertState colours an alert's event.
func alertState(event string) term.Span {
	style := term.Yellow
	switch event {
	case messages.AlertDone:
		style = term.Green
	case messages.AlertFailed:
		style = term.Red
	}
	return style.Of(term.Line(event))
}

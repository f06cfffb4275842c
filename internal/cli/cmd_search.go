package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// How long a search waits for logs to be read before it shows progress, and then between two reports.
const firstWaitMs, laterWaitMs int64 = 300, 1000

func (a *app) searchCommand() *cobra.Command {
	var request messages.Search
	var since sinceFlag
	cmd := a.command("search TEXT", "Search all chats as they are drawn, ignoring case; exit 1 for no match", 1, many, func(ctx context.Context, words []string) (err error) {
		request.Text, request.Since = strings.Join(words, " "), since.ms
		switch {
		case request.Text == "":
			return usage("the text to search for is empty")
		case request.Limit < 1 || request.Limit > messages.MaxHits:
			return usage("--limit must be from 1 to %d", messages.MaxHits)
		case request.Cwd != "":
			if request.Cwd, err = a.folderHere(request.Cwd); err != nil {
				return err
			}
		}
		found, err := a.search(ctx, request)
		if err != nil {
			return err
		}
		return a.printSearched(request.Text, found)
	})
	cmd.Flags().StringVar(&request.Cwd, "cwd", "", "only the chats that work in this `folder`, below it, or in a worktree of it")
	_ = cmd.MarkFlagDirname("cwd")
	since.register(cmd, "only what was said from then on")
	cmd.Flags().IntVarP(&request.Limit, "limit", "n", 100, "print at most this many rows, the newest")
	return cmd
}

// search waits until every log has been read, and shows a terminal how far that has come.
func (a *app) search(ctx context.Context, request messages.Search) (*messages.Searched, error) {
	if err := a.connect(ctx); err != nil {
		return nil, err
	}
	if a.Err.IsTerminal() && !a.json {
		request.WaitMs = new(firstWaitMs)
	}
	for activity := "searching"; ; request.WaitMs = new(laterWaitMs) {
		var answer outcome[messages.Searched]
		follow.Ask(a.link.Client, request, answer.set)
		if err := a.await(ctx, activity, func() bool { return answer.done }); err != nil {
			return nil, err
		}
		if answer.err != nil || answer.result.Progress == nil {
			return answer.result, answer.err
		}
		p := answer.result.Progress
		activity = fmt.Sprintf("reading the chats into the search cache: %d%% of %d MB", 100*p.Done/max(p.Total, 1), 1+p.Total/1e6)
		a.Spin(activity)
	}
}

func (a *app) printSearched(text string, found *messages.Searched) error {
	if a.json {
		if err := a.printJSON(found); err != nil || found.Total > 0 {
			return err
		}
		return exitWith(exitRuntime)
	}
	a.printHits(found.Matches)
	if hidden := found.Total - len(found.Matches); hidden > 0 {
		a.note(term.Dim, "and %d older; --limit shows more", hidden)
	}
	a.warnMissing("chats", found.Unreachable, found.Outdated)
	for _, chat := range found.Damaged {
		a.note(term.Yellow, "%s may have more: %s", chat.Name, chat.Error)
	}
	if found.Total == 0 {
		return fail(exitRuntime, "no_match", "no chat contains %q", text)
	}
	a.hint("open one at its row: %s show %s --at %d", program, shell.Word(found.Matches[0].Name), found.Matches[0].Seq)
	return nil
}

func (a *app) printHits(hits []messages.Hit) {
	places, widths := make([][4]string, len(hits)), [4]int{}
	for i, hit := range hits {
		places[i] = [4]string{term.Line(hit.Name), strconv.FormatInt(hit.Seq, 10), a.when(hit.At), term.Line(hit.Kind)}
		for column, text := range places[i] {
			widths[column] = max(widths[column], columnsOf(text))
		}
	}
	for i, hit := range hits {
		name, rest := places[i][0]+"\t", strings.Join(places[i][1:], "\t")+"\t"
		before, match, after := term.Line(hit.Before), term.Line(hit.Text), term.Line(hit.After)
		if a.Out.IsTerminal() {
			name = places[i][0] + strings.Repeat(" ", widths[0]-columnsOf(places[i][0])+2)
			rest = fmt.Sprintf("%*s  %-*s  %-*s  ", widths[1], places[i][1], widths[2], places[i][2], widths[3], places[i][3])
			room := max(a.Out.Columns()-columnsOf(name+rest+match), leastContext)
			before = lastColumns(before, max(room/3, room-columnsOf(after)))
			after = term.Fit(after, room-columnsOf(before))
		}
		a.Out.Println(term.Bold.Of(name), term.Dim.Of(rest), term.Plain.Of(before), term.Yellow.Of(match), term.Plain.Of(after))
	}
}

// leastContext is the columns that a hit's surroundings get even if its line then wraps.
const leastContext = 12

// lastColumns is [term.Fit] that cuts off the beginning.
func lastColumns(text string, columns int) string {
	if columnsOf(text) <= columns {
		return text
	}
	for i := range text {
		if columnsOf(text[i:]) < columns {
			return "…" + text[i:]
		}
	}
	return ""
}

func columnsOf(text string) int { return term.Spans{term.Plain.Of(text)}.Width() }

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// pageRows is how many rows show asks for at once.
const pageRows = 500

// excerpt is the rows to show: so many from the one at a seq on, or else the last so many. A count of 0 is all.
type excerpt struct{ at, count uint }

func (e excerpt) seq() int64 { return int64(min(e.at, math.MaxInt64)) }

func (a *app) showCommand() *cobra.Command {
	var pen draw.Pen
	var part excerpt
	var raw bool
	cmd := a.command("show NAME", "Print a chat as the page draws it", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		if raw {
			return a.showRaw(ctx, chat, part)
		}
		if a.Out.IsTerminal() {
			pen.Width = a.Out.Columns()
		}
		var all []messages.Row
		var before messages.Row
		err := a.showRows(ctx, chat, messages.ReadTranscript{SessionID: chat.SessionID, Whole: pen.Whole || a.json || part.at > 0}, part, func(row messages.Row) error {
			if a.json {
				all = append(all, row)
				return nil
			}
			pen := pen
			pen.Whole = pen.Whole || row.Seq == part.seq() // a match may be in what is folded
			lines := pen.Row(row)
			if len(lines) == 0 {
				return nil
			}
			if draw.Apart(before, row) {
				a.Out.Println()
			}
			before = row
			if row.Cut && pen.Whole {
				defer a.Out.EndLine()
				return a.log(ctx, chat.SessionID).Pieces(row.Seq, true, func(text string) { a.Out.Print(term.Plain.Of(visible.Text(text))) })
			}
			for _, line := range lines {
				a.Out.Println(line...)
			}
			return nil
		})
		if err == nil && a.json {
			return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "rows": all})
		}
		if err == nil && before.Kind == "" {
			a.hint("%s has had no turn yet", chat.Name)
		}
		return err
	}))
	cmd.Flags().UintVarP(&part.count, "count", "n", 0, "print only this many of the last rows, or of those from --at on")
	cmd.Flags().UintVar(&part.at, "at", 0, "begin at this `row`, as search and find number it, and print that one whole")
	cmd.Flags().BoolVar(&pen.Whole, "whole", false, "add each tool's input, and fold or cut nothing")
	cmd.Flags().BoolVar(&raw, "raw", false, "print each row's text as it came, with its marks and envelopes")
	return cmd
}

// showRaw prints rows as they came.
func (a *app) showRaw(ctx context.Context, chat *messages.Detail, part excerpt) error {
	log := a.log(ctx, chat.SessionID)
	log.Piece = func(request messages.ReadPiece) (*messages.Piece, error) {
		request.Raw = true
		return call[messages.Piece](ctx, a, request)
	}
	all := []jsonx.Object{}
	err := a.showRows(ctx, chat, messages.ReadTranscript{SessionID: chat.SessionID}, part, func(row messages.Row) error {
		var text strings.Builder
		err := log.Pieces(row.Seq, true, func(piece string) { text.WriteString(piece) })
		switch {
		case err != nil && !hasReason(err, "piece_not_found"): // a row may have no text, or be gone by now
			return err
		case a.json:
			all = append(all, jsonx.Object{"seq": row.Seq, "kind": row.Kind, "raw": text.String()})
		default:
			a.Out.Println(term.Dim.Of(fmt.Sprintf("── %d %s", row.Seq, row.Kind)))
			a.Out.Print(term.Plain.Of(visible.Text(text.String())))
			a.Out.EndLine()
		}
		return nil
	})
	if err == nil && a.json {
		return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "rows": all})
	}
	return err
}

// showRows is [app.readRows] for rows that are printed.
func (a *app) showRows(ctx context.Context, chat *messages.Detail, req messages.ReadTranscript, part excerpt, visit func(messages.Row) error) error {
	var firstSeq int64
	last, shown, enough := int(min(part.count, many)), uint(0), errors.New("enough rows")
	if part.at > 0 {
		last, req.AfterSeq = 0, new(part.seq()-1)
	}
	err := a.readRows(ctx, req, last, func(row messages.Row) error {
		shown++
		if part.count > 0 && shown > part.count {
			return enough
		}
		firstSeq = cmp.Or(firstSeq, row.Seq)
		return visit(row)
	})
	switch {
	case errors.Is(err, enough):
		return nil
	case err == nil && part.at > 0 && shown == 0:
		return fail(exitRuntime, "no_row", "%s has no row at %d or after it", chat.Name, part.at)
	case err == nil:
		a.markShown(ctx, &chat.Summary, firstSeq)
	}
	return err
}

// readRows visits the last rows of a chat, or with 0 all that the request asks for, oldest first.
func (a *app) readRows(ctx context.Context, req messages.ReadTranscript, last int, visit func(messages.Row) error) error {
	if last == 0 && req.AfterSeq == nil {
		req.AfterSeq = new(int64(0))
	}
	var rows []messages.Row
	for more := true; more && a.Out.WriteError() == nil; {
		req.Limit = pageRows
		if last > 0 {
			req.Limit = min(last-len(rows), pageRows)
		}
		page, err := call[messages.Transcript](ctx, a, req)
		switch {
		case err != nil:
			return err
		case len(page.Rows) == 0:
			more = false
		case last > 0:
			rows = slices.Concat(page.Rows, rows)
			req.BeforeSeq, more = &rows[0].Seq, page.HasOlder && len(rows) < last
		default:
			for _, row := range page.Rows {
				if err := visit(row); err != nil {
					return err
				}
			}
			req.AfterSeq, more = &page.Rows[len(page.Rows)-1].Seq, page.HasNewer
		}
	}
	for _, row := range rows {
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) findCommand() *cobra.Command {
	var limit uint
	cmd := a.command("find NAME TEXT", "Search a chat as it is drawn, ignoring case; exit 1 for no match", 2, many,
		a.onChat(func(ctx context.Context, chat *messages.Detail, words []string) error {
			text := strings.Join(words, " ")
			if text == "" {
				return usage("the text to find is empty")
			}
			found, err := call[messages.Found](ctx, a, messages.Find{SessionID: chat.SessionID, Text: text, Limit: int(min(limit, many))})
			switch {
			case err != nil:
				return err
			case found.Total == 0:
				return fail(exitRuntime, "no_match", "nothing in %s matches %q", chat.Name, text)
			case a.json:
				return a.printJSON(found)
			}
			a.printMatches(found.Matches)
			if hidden := found.Total - len(found.Matches); hidden > 0 {
				a.note(term.Dim, "and %d more; -n shows more", hidden)
			}
			return nil
		}))
	cmd.Flags().UintVarP(&limit, "count", "n", 0, "print at most this many matches (default 1000)")
	return cmd
}

func (a *app) printMatches(matches []messages.Match) {
	for _, match := range matches {
		seq := strconv.FormatInt(match.Seq, 10)
		place := seq + "\t" + term.Line(match.Kind) + "\t"
		if a.Out.IsTerminal() {
			place = fmt.Sprintf("%*s  %-10s  ", len(strconv.FormatInt(matches[len(matches)-1].Seq, 10)), seq, match.Kind)
		}
		a.Out.Println(term.Dim.Of(place), term.Plain.Of(term.Line(match.Before)), term.Yellow.Of(term.Line(match.Text)), term.Plain.Of(term.Line(match.After)))
	}
}

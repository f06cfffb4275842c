package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/test/simulation/overlay"
)

// bug is planted in a copy of the product, to show that the simulator finds such things.
type bug struct {
	name, file string
	// right is text of the file, which wrong replaces.
	right, wrong string
}

// bugs are in the table of docs/reliability.md too, which says what each does.
var bugs = []bug{
	{"no-fsync", "internal/store/eventlog/writer.go", "err := w.file.Sync(); err != nil", "err := error(nil); err != nil"},
	{"ack-before-fsync", "actors/session/journal.go", "s.startSync()\n\t\t\treturn", "s.startSync()"},
	{"fsync-covers-too-much", "actors/session/journal.go", "false, result.offset", "false, j.written.Offset"},
	{"fsync-error-ignored", "actors/session/journal.go", "case result.err != nil:", "case false:"},
	{"no-folder-fsync", "actors/session/journal.go", "atomicfile.SyncPaths(paths)", "atomicfile.SyncPaths(paths[:0])"},
	{"write-error-ignored", "actors/session/journal.go", "j.written = j.writer.End()\n\treturn err", "j.written, _ = j.writer.End(), err\n\treturn nil"},
	{"torn-tail-kept", "internal/store/eventlog/writer.go", "err = w.Rewind(end)", "w.end.Offset = size"},
	{"deltas-heard-twice", "actors/session/bookmark.go", "b.Heard += uint64(s.journal.written.Seq - found.To.Seq)", ""},
	{"command-obeyed-twice", "internal/proc/keeper/tenants.go", "f.Kind == frame.Tell && f.Number > a.told:", "f.Kind == frame.Tell:"},
	{"commands-not-resent", "actors/session/bookmark.go", "slices.Clone(s.bookmark.Commands)", "nil"},
	{"prompt-run-twice", "internal/chat/prompts.go", "case ending != nil:", "case ending != nil && ending.Status == messages.TurnCompleted:"},
	{"steer-not-doubted", "internal/chat/recover.go", "c.doubtSteers()", ""},
	{"result-given-twice", "internal/chat/results.go", "known && r.TurnSeq <= latest.TurnSeq", "known && r.TurnSeq < latest.TurnSeq"},
	{"spend-not-made-up", "actors/session/spend.go", "if booked.Last < b.asked {", "if false {"},
	{"no-image-fsync", "actors/session/requests.go", "SyncPaths(unsynced)", "SyncPaths(unsynced[:0])"},
	{"budget-ignored", "internal/chat/budget.go", "return budget != nil && budget.Exhausted", "return budget != nil && budget.Exhausted && s.Row.Turn != nil && s.Spending.Reporter != \"\""},
	{"new-ledger-not-asked", "actors/session/session.go", "s.reopenBooks()\n\t\ts.askFunds()", "s.reopenBooks()"},
	{"new-planner-not-told", "actors/session/session.go", "s.wishAgain()", ""},
}

func (b bug) edit() overlay.Edit { return overlay.Edit{File: b.file, Old: b.right, New: b.wrong} }

// editsOf gives none for no name.
func editsOf(name string) ([]overlay.Edit, error) {
	var names []string
	for _, b := range bugs {
		if b.name == name {
			return []overlay.Edit{b.edit()}, nil
		}
		names = append(names, b.name)
	}
	if name == "" {
		return nil, nil
	}
	return nil, fmt.Errorf("there is no bug %q: choose from all, %s", name, strings.Join(names, ", "))
}

// huntAll plants each bug in turn, and says how soon it was caught.
func huntAll(ctx context.Context, dir string, from uint64, faults int, out io.Writer) error {
	var missed []string
	for _, b := range bugs {
		s, err := build(ctx, dir, b.name)
		if err != nil {
			return err
		}
		sum, seeds, err := s.sweep(ctx, from, faults)
		switch caught, failed := errors.AsType[*outcome](err); {
		case failed:
			fmt.Fprintf(out, "%-24s caught by seed %d, number %d: %.120s\n", b.name, caught.seed, seeds, caught.Failures[0])
		case err != nil:
			return err
		default:
			fmt.Fprintf(out, "%-24s MISSED in %d faults\n", b.name, sum.Struck())
			missed = append(missed, b.name)
		}
	}
	if missed != nil {
		return fmt.Errorf("these were not caught: %s", strings.Join(missed, ", "))
	}
	return nil
}

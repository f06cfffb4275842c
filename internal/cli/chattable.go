package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/worktrees"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// chatTable has the columns that programs rely on or, at a terminal, those that fit it.
func (a *app) chatTable(ctx context.Context, chats []messages.Summary) (header []string, rows [][]term.Span) {
	now := time.Now()
	if !a.Out.IsTerminal() {
		for _, chat := range chats {
			rows = append(rows, []term.Span{
				{Text: chat.Name}, {Text: string(chat.Status)}, {Text: chat.Harness}, {Text: a.when(chat.UpdatedAt)},
				{Text: remarks(asPiped(chat), now)}, {Text: chat.LastPrompt},
			})
		}
		return nil, rows
	}
	branches := map[string]string{}
	for i := range chats {
		chat := &chats[i]
		rows = append(rows, []term.Span{
			term.Bold.Of(chat.Name), statusAtAGlance(chat), term.Plain.Of(chat.Harness), term.Dim.Of(a.when(chat.UpdatedAt)), term.Plain.Of(costOf(chat)),
			term.Plain.Of(a.folderOf(chat)), term.Plain.Of(a.branchOf(ctx, chat, branches)), term.Cyan.Of(strings.Join(chat.Tags, ",")),
			notesAtAGlance(chat, now), term.Plain.Of(chat.LastPrompt),
		})
	}
	agent := term.Column{Title: "AGENT", Least: 8, Spare: 1}
	if !slices.ContainsFunc(chats, func(chat messages.Summary) bool { return chat.Harness != chats[0].Harness }) {
		agent.Spare = 4 // it tells no chat from another
	}
	columns := []term.Column{
		{Title: "NAME", Least: 32},
		{Title: "STATUS"},
		agent,
		{Title: "ACTIVE"},
		{Title: "EST. COST", Spare: 2},
		{Title: "FOLDER", Least: 16, Path: true},
		{Title: "BRANCH", Least: 16, Path: true},
		{Title: "TAGS", Least: 12},
		{Title: "NOTES", Least: 16},
		{Title: promptTitle, Least: 20, Spare: 3},
	}
	header, squeezed := term.Squeeze(columns, rows, a.Out.Columns())
	if slices.Contains(header, promptTitle) || !slices.ContainsFunc(chats, func(chat messages.Summary) bool { return chat.LastPrompt != "" }) {
		return header, squeezed
	}
	return term.Squeeze(shareLastColumn(columns, rows), rows, a.Out.Columns())
}

const promptTitle, sharedTitle = "LAST PROMPT", "NOTES/PROMPT"

// shareLastColumn is for a narrow screen. Few chats have notes or tags, so those go before the prompt and leave no gap in other rows.
func shareLastColumn(columns []term.Column, rows [][]term.Span) []term.Column {
	at, shared := len(columns)-3, term.Column{Title: promptTitle, Least: 24}
	for _, row := range rows {
		tags, notes, cell := row[at], row[at+1], row[at+2]
		if tags.Text != "" {
			cell.Text, shared.Title = "#"+tags.Text+" "+cell.Text, sharedTitle
		}
		if notes.Text != "" {
			cell, shared.Title = notes.Style.Of(strings.TrimSuffix(notes.Text+"; "+cell.Text, "; ")), sharedTitle
		}
		row[at], row[at+1], row[at+2] = cell, term.Span{}, term.Span{}
	}
	columns[at] = shared
	return columns
}

func statusAtAGlance(chat *messages.Summary) term.Span {
	status := draw.State(chat.Status)
	switch {
	case chat.Archived:
		status = term.Dim.Of("archived")
	case chat.WaitsFor != "":
		status = term.Yellow.Of("paused")
	case chat.Activity != "":
		status.Text = term.Fit(term.Line(chat.Activity), len(messages.StatusDisconnected))
	case chat.Watching != "" && !chat.WatchPaused():
		status.Text = "watching"
	}
	return status
}

func notesAtAGlance(chat *messages.Summary, now time.Time) term.Span {
	if chat.Fault != "" {
		return term.Red.Of(term.Fit(term.Line(remarks(*chat, now)), 30)) // session info has the rest
	}
	return term.Yellow.Of(remarks(*chat, now))
}

func (a *app) folderOf(chat *messages.Summary) string {
	if fleet.HostOf(chat.SessionID) != "" {
		return sift.Folder(chat)
	}
	return a.path(sift.Folder(chat))
}

// branchOf is what the chat's folder has checked out now, and known holds that by folder.
// Of another host, or of a folder that has gone, only a worktree's own branch is known.
func (a *app) branchOf(ctx context.Context, chat *messages.Summary, known map[string]string) (branch string) {
	if fleet.HostOf(chat.SessionID) == "" {
		if _, seen := known[chat.Cwd]; !seen {
			known[chat.Cwd] = worktrees.BranchAt(ctx, chat.Cwd, a.env)
		}
		branch = known[chat.Cwd]
	}
	if branch == "" && chat.Worktree != nil {
		return chat.Worktree.Branch
	}
	return branch
}

// asPiped keeps the notes that a program reads of a crash or a restart as they have always been.
func asPiped(chat messages.Summary) messages.Summary {
	if chat.CutOff == messages.CutOffByCrash || chat.CutOff == messages.CutOffByRestart {
		chat.CutOff = ""
	}
	return chat
}

// costOf is a chat's estimated cost, and its own budget. It is empty until the chat has spent or has one.
func costOf(chat *messages.Summary) string {
	cost := ""
	if chat.CostUSD != nil || chat.CostPartial {
		cost = draw.Cost(chat.CostUSD, chat.CostPartial)
	}
	if chat.BudgetUSD > 0 {
		return cmp.Or(cost, transcript.Dollars(0)) + "/" + strings.TrimSuffix(transcript.Dollars(chat.BudgetUSD), ".00")
	}
	return cost
}

// remarks lists what about a chat may need a person.
func remarks(chat messages.Summary, now time.Time) string {
	var notes []string
	add := func(applies bool, note string) {
		if applies {
			notes = append(notes, note)
		}
	}
	held := 0
	for _, queued := range chat.Queue {
		if queued.Held {
			held++
		}
	}
	add(chat.Fault != "", "fault: "+chat.Fault)
	halt := draw.Halt(&chat, now)
	add(halt != "", halt)
	add(chat.Budget != nil && chat.Budget.Exhausted && chat.CutOff != messages.CutOffByBudget, "budget spent")
	add(chat.Status == messages.StatusRunning && chat.HeardAt > 0 && chat.WaitsFor == "", "silent "+draw.Lapse(now.Sub(time.UnixMilli(chat.HeardAt))))
	add(len(chat.Conflicts) > 0, draw.ConflictNote(chat.Conflicts))
	add(chat.WatchPaused(), "watch paused")
	add(chat.Workflows > 0, draw.Count(chat.Workflows, "workflow"))
	add(chat.PendingPermissions > 0, draw.Count(chat.PendingPermissions, "permission"))
	add(chat.Queued > held, fmt.Sprintf("%d queued", chat.Queued-held))
	add(chat.HeldFor == messages.HeldForLoop, "loop")
	add(held > 0, fmt.Sprintf("%d held", held))
	add(sift.Failed(&chat), "failed")
	add(chat.Timers > 0 && chat.Status != messages.StatusClosed, draw.Count(chat.Timers, "timer"))
	add(chat.Timers > 0 && chat.Status == messages.StatusClosed, draw.Count(chat.Timers, "paused timer"))
	add(chat.Unread, "unread")
	return strings.Join(notes, ", ")
}

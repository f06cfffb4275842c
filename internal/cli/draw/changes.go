package draw

import (
	"fmt"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ChangeSum sums up what a chat has changed.
func ChangeSum(changes *messages.Changes) term.Span {
	return term.Bold.Of(fmt.Sprintf("%s changed, %s added, %d deleted",
		Count(len(changes.Files)+changes.More, "file"), Count(changes.Added, "line"), changes.Deleted))
}

// Unseen explains one of [messages.Changes.Unseen].
func Unseen(folder string) string {
	return fmt.Sprintf("the files in %q are not shown, since that folder is ignored or has a repository of its own", folder)
}

// ChangedFile gives cells for the status, the lines added and deleted, and the path.
func ChangedFile(file messages.ChangedFile) []term.Span {
	status, path := term.Dim.Of(file.Status), term.Plain.Of(file.Path)
	if file.OldPath != "" {
		path.Text = file.OldPath + " → " + file.Path
	}
	if file.Binary {
		return []term.Span{status, term.Dim.Of("bin"), {}, path}
	}
	return []term.Span{status, term.Green.Of("+" + strconv.Itoa(file.Added)), term.Red.Of("-" + strconv.Itoa(file.Deleted)), path}
}

// Hunks draws the changed lines of one file, like those of an edit.
func (p Pen) Hunks(hunks []messages.Hunk) []term.Spans {
	var diff messages.FileDiff
	add := func(line string, numbers messages.LineNumbers) {
		diff.Lines, diff.Numbers = append(diff.Lines, line), append(diff.Numbers, numbers)
	}
	for i, hunk := range hunks {
		if i > 0 || hunk.Heading != "" {
			add("@ "+hunk.Heading, messages.LineNumbers{})
		}
		for _, line := range hunk.Lines {
			add(signed(line), messages.LineNumbers{Old: line.Old, New: line.New})
			if line.NoNewline {
				add("@ no newline at the end of the file", messages.LineNumbers{})
			}
		}
	}
	return p.diff(diff)
}

func signed(line messages.ChangedLine) string {
	if line.Cut {
		line.Text += "…"
	}
	switch {
	case line.Old == 0:
		return "+" + line.Text
	case line.New == 0:
		return "-" + line.Text
	}
	return " " + line.Text
}

package draw

import (
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ConflictNote names those with whom a chat's changes would not merge, in few enough words for a list. It is empty if there are none.
func ConflictNote(conflicts []messages.Conflict) string {
	const shown = 3
	var names []string
	for _, conflict := range conflicts[:min(len(conflicts), shown)] {
		names = append(names, opponent(conflict))
	}
	if names == nil {
		return ""
	}
	return "conflicts with " + AndMore(names, len(conflicts)-len(names))
}

// ConflictLines has a line for each conflict, with its files.
func ConflictLines(conflicts []messages.Conflict) []string {
	var lines []string
	for _, conflict := range conflicts {
		line := "conflicts with " + opponent(conflict)
		if len(conflict.Files) > 0 {
			line += " in " + AndMore(conflict.Files, conflict.More)
		}
		lines = append(lines, term.Line(line))
	}
	return lines
}

func opponent(conflict messages.Conflict) string {
	if conflict.SessionID == "" {
		return "branch " + conflict.Name
	}
	return conflict.Name
}

// AndMore lists names, and counts those that are left out.
func AndMore(names []string, more int) string {
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

package talk

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/composer"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// completing asks the daemon about one word at a time, however fast the person types.
type completing struct {
	busy bool
	// next asks about the latest word that came meanwhile.
	next func()
}

// complete answers at once with what is known here, and again when the daemon has added the agent's commands or the files.
func (t *Talk) complete(query composer.Query, answer func([]composer.Candidate)) {
	switch query.Sigil {
	case composer.Command:
		own := ownCommands(query.Text)
		if len(own) > 0 {
			answer(own)
		}
		t.askNames(messages.CompleteCommand, query.Text, func(listed []composer.Candidate) {
			answer(slices.Concat(own, slices.DeleteFunc(listed, func(theirs composer.Candidate) bool {
				return slices.ContainsFunc(Commands(), func(ours Command) bool { return ours.Name == composer.Command+theirs.Name })
			})))
		})
	case composer.File:
		t.askNames(messages.CompleteFile, query.Text, answer)
	default:
		answer(matching(t.arguments(query.Sigil), query.Text, strings.Contains))
	}
}

func ownCommands(typed string) []composer.Candidate {
	var all []composer.Candidate
	for _, cmd := range Commands() {
		all = append(all, composer.Candidate{Name: cmd.Name[1:], Help: strings.TrimPrefix(cmd.Argument+"  "+cmd.Help, "  ")})
	}
	return matching(all, typed, strings.HasPrefix)
}

// arguments are what a command can take, where that is a choice.
func (t *Talk) arguments(command string) (all []composer.Candidate) {
	switch {
	case command == "/model":
		for _, model := range t.detail.Models {
			all = append(all, composer.Candidate{Name: model.ModelID, Help: model.Name})
		}
	case command == "/mode" && t.detail.Modes != nil:
		for _, mode := range t.detail.Modes.AvailableModes {
			all = append(all, composer.Candidate{Name: mode.ID, Help: mode.Name})
		}
	case command == "/policy":
		for _, policy := range messages.Policies() {
			all = append(all, composer.Candidate{Name: string(policy)})
		}
	}
	return all
}

// matching keeps the candidates that match, first one that is typed in full, and then those that begin so.
func matching(all []composer.Candidate, typed string, matches func(name, typed string) bool) []composer.Candidate {
	var whole, begun, others []composer.Candidate
	typed = strings.ToLower(typed)
	for _, candidate := range all {
		switch name := strings.ToLower(candidate.Name); {
		case name == typed:
			whole = append(whole, candidate)
		case strings.HasPrefix(name, typed):
			begun = append(begun, candidate)
		case matches(name, typed):
			others = append(others, candidate)
		}
	}
	return slices.Concat(whole, begun, others)
}

// askNames answers with no names if the daemon is away or refuses.
func (t *Talk) askNames(kind, query string, answer func([]composer.Candidate)) {
	if t.completing.busy {
		t.completing.next = func() { t.askNames(kind, query, answer) }
		return
	}
	t.completing.busy = true
	request(t, messages.Complete{SessionID: t.id, Kind: kind, Query: query}, func(found *messages.Completions, err error) {
		var names []composer.Candidate
		if err == nil {
			for _, item := range found.Items {
				names = append(names, composer.Candidate{Name: item.Name, Help: strings.TrimPrefix(item.Hint+"  "+item.Description, "  ")})
			}
		}
		next := t.completing.next
		t.completing = completing{}
		if next != nil {
			next()
		}
		answer(names)
	})
}

package chat

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The most that a recap retells, in bytes, of the turns before the prompt and of the prompt's own.
const longestRecap = 24 << 10

// RecapKinds are the records that a recap is made of.
func RecapKinds() record.Kinds {
	return record.Kinds{record.KindUserMessage, record.KindMessageChunk, record.KindRetracted, record.KindSteerRead, record.KindToolCall}
}

// command is the slash command that the turn's prompt begins with, if any.
func (s *State) command() string {
	if s.Current == nil || s.Current.FromAgent {
		return ""
	}
	return commandIn(s.Current.Text)
}

// commandIn passes over a path, which has a second slash.
func commandIn(text string) string {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		text = text[:end]
	}
	if strings.LastIndexByte(text, '/') != 0 {
		return ""
	}
	return text
}

const clearCommand = "/clear"

// passesRecapBy reports whether the turn's prompt leaves the recap to a later one.
func (s *State) passesRecapBy() bool { return s.command() != "" && s.command() != clearCommand }

// needsRecap is false for a slash command, which runs only at the start of a prompt.
func (s *State) needsRecap() bool { return s.Forgot && s.command() == "" }

// firstTurn is the one in which the work of the open turn began.
func (s *State) firstTurn() *messages.Turn { return cmp.Or(s.Sequel.First, s.Row.Turn) }

// recap retells the turns before the prompt, and what was done for it.
func (s *State) recap(past []messages.Record) (before, done string) {
	first := s.firstTurn()
	own, _ := slices.BinarySearchFunc(past, first.TurnSeq, func(r messages.Record, seq int64) int { return cmp.Compare(r.Seq, seq) })
	return retell(past[:own], first.PromptID), retell(past[own:], "")
}

// told is a block for what has been retold, unless that is nothing.
func told(opening, retold, closing string) []messages.Block {
	if retold == "" {
		return nil
	}
	return messages.Text(opening + retold + closing)
}

// retell gives the end of what the agent had read, said and done, but for one prompt.
func retell(records []messages.Record, exceptPrompt string) string {
	var told strings.Builder
	steers, replying := map[string]record.Message{}, false
	tell := func(who, text string) {
		if text != "" {
			told.WriteString("\n\n" + who + ": " + text)
			replying = false
		}
	}
	for _, r := range records {
		switch p := record.Decode(r.Kind, r.Msg).(type) {
		case record.Message:
			switch {
			case r.Kind != record.KindUserMessage, p.PromptID == exceptPrompt:
			case p.Steer: // it counts only once it is read
				steers[p.PromptID] = p
			case commandIn(p.Text) == clearCommand && !p.FromAgent:
				told.Reset()
			default:
				tell(speakerOf(&p), p.Text)
			}
		case record.Retracted:
			if replying {
				kept := record.Without(told.String(), p.ReplyBytes)
				told.Reset()
				told.WriteString(kept)
			}
		case record.SteerEnd:
			if r.Kind == record.KindSteerRead {
				steer := steers[p.PromptID]
				tell(speakerOf(&steer), steer.Text)
			}
		}
		if r.Kind == record.KindToolCall {
			tell("Tool call", clip(titleOfCall(r), errorLength))
		}
		text := r.ReplyText()
		if replying {
			told.WriteString(text)
		} else {
			tell("Assistant", text)
			replying = text != ""
		}
	}
	text := told.String()
	return strings.ToValidUTF8(text[max(len(text)-longestRecap, 0):], "")
}

func titleOfCall(r messages.Record) string {
	update, _ := record.ParseUpdate(r.Kind, r.Msg)
	return jsonx.Lenient[messages.ToolCall](update.Body).Title
}

package draw

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Waiting stands for a prompt that waits: its words, and the names of what is attached.
func Waiting(words, attachments string) string {
	if attachments == "" {
		return words
	}
	return strings.TrimSpace(words + " [" + attachments + "]")
}

// QueueState says in a word or so how a queued prompt stands.
func QueueState(queued *messages.QueuedPrompt) string {
	switch {
	case queued.Held && queued.MaybeRead:
		return "held (may have been read)"
	case queued.Held:
		return "held"
	case queued.Editing:
		return "being edited"
	}
	return "queued"
}

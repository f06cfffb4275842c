package chat

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// busy adds to [sift.Busy] what no row shows. A watch does not count, since it goes on in the archive and its next turn brings the chat back.
func (c *Chat) busy(caller Caller) string {
	row := c.Summary()
	if !row.WatchPaused() {
		row.Watching = ""
	}
	switch told := sift.Busy(&row); {
	case told != "":
		return told
	case c.Opening != nil || c.Reading() == ReadRest:
		return "is being made"
	case c.occupied() || len(c.Steers) > 0:
		return "has work in the background"
	case caller.BusyHelper != "":
		return "waits for its helper " + caller.BusyHelper
	}
	return ""
}

func (c *Chat) setArchived(from Ticket, caller Caller, archived bool) {
	if busy := c.busy(caller); archived && busy != "" {
		c.refuse(from, rpcerr.Refused(messages.ReasonBusy, "%s %s, and so cannot be archived", c.Row.Name, busy))
		return
	}
	if archived != c.Row.Archived {
		c.log(record.KindArchived, record.Archived{Archived: archived})
	}
	c.reply(from, c.Summary())
}

// unarchiveIfBusy sees to it that no chat works or waits out of sight.
func (c *Chat) unarchiveIfBusy() {
	if c.Row.Archived && c.busy(Caller{}) != "" {
		c.log(record.KindArchived, record.Archived{})
	}
}

// Spared says why the chat is not to be pruned, as far as it can tell by itself.
func (c *Chat) Spared(caller Caller, idleSince int64) string {
	switch busy := c.busy(caller); {
	case busy != "":
		return busy
	case c.following():
		return "watches a conversation"
	case c.Row.Timers > 0:
		return "has paused timers"
	case c.Row.UpdatedAt > idleSince:
		return "has been active meanwhile"
	}
	return ""
}

// Prune deletes the chat unless it is spared, as it also is by an obstacle, which is what only its worktree can tell.
func (c *Chat) Prune(from Ticket, caller Caller, r *messages.Prune, obstacle string) Step {
	switch why := cmp.Or(c.Spared(caller, r.IdleSince), obstacle); {
	case c.closing != nil:
		c.refuse(from, c.closing)
	case why != "":
		spared := rpcerr.Refused(messages.ReasonSpared, "%s %s, and so is spared", c.Row.Name, why)
		c.refuse(from, rpcerr.With(spared, jsonx.Object{"why": why, "busy": c.busy(caller) != ""}))
	case r.DryRun:
		c.reply(from, messages.Killed{SessionID: c.id, Name: c.Row.Name})
	default:
		return c.Request(from, caller, &messages.Kill{Purge: true})
	}
	return c.finish()
}

// Retag gives the tags that a change leaves, each once and in the order in which they came.
func Retag(tags []string, change *messages.SetTags) ([]string, *messages.Error) {
	var kept []string
	for i, tag := range slices.Concat(tags, change.Add) {
		dropped := i < len(tags) && (change.Clear || slices.Contains(change.Remove, tag))
		if !dropped && !slices.Contains(kept, tag) {
			kept = append(kept, tag)
		}
	}
	if len(kept) > messages.MaxTags {
		return nil, rpcerr.Params("invalid_params", "a chat has at most %d tags, and this would give it %d", messages.MaxTags, len(kept))
	}
	return kept, nil
}

func (c *Chat) setTags(from Ticket, change *messages.SetTags) {
	tags, refusal := Retag(c.Row.Tags, change)
	if refusal != nil {
		c.refuse(from, refusal)
		return
	}
	if !slices.Equal(tags, c.Row.Tags) {
		c.log(record.KindTags, record.Tags{Tags: tags})
	}
	c.reply(from, c.Summary())
}

func (s *State) applyTidy(payload any) {
	switch p := payload.(type) {
	case record.Archived:
		s.Row.Archived, s.Row.Unread = p.Archived, s.Row.Unread && !p.Archived
	case record.Message, record.TurnStarted:
		s.Row.Archived = false
	case record.Tags:
		s.Row.Tags = p.Tags
	}
}

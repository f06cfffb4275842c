package editor

import (
	"bytes"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const stopCancelled = "cancelled"

// prompt is one whose ending the editor waits for.
type prompt struct {
	requestID  jsonx.Raw
	id, chatID string
	call       *follow.Call
}

func (b *bridge) prompt(id jsonx.Raw, c *chat, in *params) {
	p := &prompt{requestID: id, id: b.promptPrefix + uuid.NewString()[:8], chatID: c.id}
	b.prompts = append(b.prompts, p)
	request := messages.Prompt{SessionID: c.id, Blocks: in.Prompt, Options: messages.PromptOptions{PromptID: p.id}}
	p.call = follow.Ask(b.link, request, func(result *messages.PromptResult, err error) { b.finish(p, result.StopReason, err) })
}

func (b *bridge) owns(promptID string) bool { return strings.HasPrefix(promptID, b.promptPrefix) }

func (b *bridge) promptsIn(c *chat) []*prompt {
	return slices.DeleteFunc(slices.Clone(b.prompts), func(p *prompt) bool { return p.chatID != c.id })
}

// finish answers a prompt, once.
func (b *bridge) finish(p *prompt, stopReason string, err error) {
	if i := slices.Index(b.prompts, p); i >= 0 {
		b.prompts = slices.Delete(b.prompts, i, i+1)
		b.editor.reply(p.requestID, jsonx.Object{"stopReason": standardStop(stopReason)}, err)
	}
}

func standardStop(reason string) string {
	switch reason {
	case "max_tokens", "max_turn_requests", "refusal", stopCancelled:
		return reason
	case "withdrawn":
		return stopCancelled
	}
	return "end_turn"
}

// cancel ends the editor's own prompts, or if it has none, the turn that it is watching.
func (b *bridge) cancel(id jsonx.Raw, c *chat, _ *params) {
	own := b.promptsIn(c)
	if len(own) == 0 {
		b.link.Tell(messages.Cancel{SessionID: c.id})
	}
	for _, p := range own {
		b.cancelPrompt(p)
	}
	b.editor.reply(id, messages.Empty{}, nil)
}

func (b *bridge) cancelRequest(id jsonx.Raw) {
	for _, p := range b.prompts {
		if bytes.Equal(p.requestID, id) {
			b.cancelPrompt(p)
		}
	}
}

// cancelPrompt spares another client's turn, behind which the prompt may be waiting.
func (b *bridge) cancelPrompt(p *prompt) {
	b.link.Tell(messages.RemoveQueued{SessionID: p.chatID, PromptID: p.id})
	follow.Ask(b.link, messages.GetInfo{SessionID: p.chatID}, func(detail *messages.Detail, err error) {
		switch {
		case err != nil:
		case slices.ContainsFunc(detail.Steers, func(s messages.UnreadSteer) bool { return s.PromptID == p.id }):
			b.link.Tell(messages.EditQueue{SessionID: p.chatID, Op: messages.OpWithdraw, PromptID: p.id})
		case slices.Contains(b.prompts, p) && (detail.Turn == nil || detail.Turn.PromptID == p.id):
			b.link.Tell(messages.Cancel{SessionID: p.chatID})
		}
	})
}

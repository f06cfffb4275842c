package client

import (
	"context"
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript/turns"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Answer is how a prompt ended, with the agent's reply.
type Answer struct {
	// Text is the reply, without thoughts, tool calls and subagents' words. A steer has none of its own.
	Text string
	// StopReason is the agent's, such as "end_turn" or "cancelled".
	StopReason string
	// Usage is as [messages.PromptResult.Tokens] gives it.
	Usage   *messages.Usage
	Outcome messages.PromptOutcome
}

// Ask sends a prompt and returns its reply once the turn has ended. A turn that fails is an error.
// A permission that the chat's policy does not settle holds the turn up until someone answers it.
func (c *Client) Ask(ctx context.Context, prompt messages.Prompt) (*Answer, error) {
	chat, err := c.GetInfo(ctx, messages.GetInfo{SessionID: prompt.SessionID})
	if err != nil {
		return nil, err
	}
	prompt.SessionID = chat.SessionID // which a rename during the turn does not change
	result, err := c.Prompt(ctx, prompt)
	if err != nil {
		return nil, err
	}
	answer := &Answer{StopReason: result.StopReason, Usage: result.Tokens(), Outcome: result.Outcome}
	if result.Outcome.TurnSeq == 0 {
		return answer, nil
	}
	log := turns.Log{
		ChatID: chat.SessionID,
		Read:   func(req messages.ReadEvents) (*messages.Page, error) { return c.ReadEvents(ctx, req) },
		Piece:  func(req messages.ReadPiece) (*messages.Piece, error) { return c.ReadPiece(ctx, req) },
	}
	turn, err := log.Finished(result.Outcome.TurnSeq)
	if err != nil {
		return nil, fmt.Errorf("the turn has ended, but its reply was not read: %w", err)
	}
	answer.Text = *turn.Reply
	return answer, nil
}

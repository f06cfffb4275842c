package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/turns"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// maxText bounds the agents' words in one answer, in bytes. Agents cut a longer one, or put it in a file.
	maxText = 24 << 10
	// maxTurns bounds the turns that read_chat reads.
	maxTurns = 20
)

func read(ctx context.Context, c *call) (string, error) {
	helper, err := c.lookUpHelper(ctx, argument[string](c.args, "chat"))
	if err != nil {
		return "", err
	}
	count, offset := int(min(max(argument[float64](c.args, "turns"), 1), maxTurns)), int(argument[float64](c.args, "offset"))
	past, err := turns.Log{
		ChatID: helper.SessionID,
		Read:   func(r messages.ReadEvents) (*messages.Page, error) { return ask[messages.Page](ctx, c.link, &r) },
		Piece:  func(r messages.ReadPiece) (*messages.Piece, error) { return ask[messages.Piece](ctx, c.link, &r) },
	}.Last(count, helper.LastSeq)
	if err != nil {
		return "", err
	}
	parts := []string{helper.Name + ": " + describe(&helper.Summary)}
	heading := "What it last said."
	if helper.LeadID == c.self.SessionID && offset == 0 {
		taken, err := c.take(ctx, []string{helper.SessionID})
		if err != nil {
			return "", err
		}
		if n := len(taken.Results); n > 0 { // the chat sees that its agent has them by the name that they came under
			heading = agent.ResultOpening + taken.Results[n-1].Name + " (its last reply)."
		}
		others := c.beside(taken.Results, past)
		for _, result := range others {
			parts = append(parts, quote(&result, nil, maxText/2/len(others)))
		}
	}
	parts = append(parts, retell(heading, past, count > 1, offset))
	if helper.Turn != nil && helper.Preview != "" {
		parts = append(parts, "Its running turn began with:\n"+fence(helper.Preview))
	}
	return strings.Join(parts, "\n\n"), nil
}

// beside sees to it that the results of the turns being read open no turn, and returns the others of those taken.
func (c *call) beside(taken []messages.HelperResult, past []turns.Turn) []messages.HelperResult {
	others := taken
	for _, turn := range past {
		if i := slices.IndexFunc(others, func(result messages.HelperResult) bool { return result.TurnID == turn.TurnID }); i >= 0 {
			others = slices.Delete(others, i, i+1)
		} else { // it may be on its way
			c.shown = append(c.shown, turn.TurnID)
		}
	}
	return others
}

// retell gives the part of some turns' text that begins at offset.
func retell(heading string, past []turns.Turn, withPrompts bool, offset int) string {
	if len(past) == 0 {
		return "It has finished no turn yet."
	}
	texts := make([]string, len(past))
	for i, turn := range past {
		texts[i] = *turn.Reply
		if withPrompts {
			texts[i] = "> " + turn.Prompt + "\n" + texts[i]
		}
		if turn.Status != messages.TurnCompleted {
			texts[i] += "\n[" + strings.TrimSpace(turn.Status+" "+turn.ErrorText) + "]"
		}
	}
	whole := strings.Join(texts, "\n\n")
	offset = len(jsonx.Head(whole, offset))
	part := jsonx.Head(whole[offset:], maxText)
	text := heading + " An agent wrote it, not the person.\n" + fence(part)
	if end := offset + len(part); end < len(whole) {
		text += fmt.Sprintf("\n%d bytes follow: call read_chat again with \"offset\": %d.", len(whole)-end, end)
	}
	return text
}

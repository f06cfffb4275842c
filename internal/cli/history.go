package cli

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// pastSteer is a steer and its fate: "unread", "read", "withdrawn" or "queued".
type pastSteer struct {
	PromptID string `json:"promptId"`
	Prompt   string `json:"prompt"`
	Fate     string `json:"fate"`
}

// history folds a log into turns. A steer or a subagent stays with the turn it began in, whenever it ends.
type history struct {
	turns     []pastTurn
	steers    map[string]*pastSteer
	subagents map[string]*subagent
}

func historyKinds() []string {
	return []string{
		record.KindTurnStarted, record.KindTurnResult, record.KindFailover,
		record.KindUserMessage, record.KindQueued, record.KindSteerRead, record.KindSteerWithdrawn,
		record.KindSubagentSpawned, record.KindSubagentProgress, record.KindSubagentState,
	}
}

func (h *history) add(rec *messages.Record) bool {
	if rec.Kind == record.KindTurnStarted {
		h.turns = append(h.turns, pastTurn{})
	}
	if h.turns == nil {
		return true
	}
	turn := &h.turns[len(h.turns)-1]
	turn.add(rec)
	switch rec.Kind {
	case record.KindUserMessage:
		if m := jsonx.Lenient[record.Message](rec.Msg); m.Steer {
			h.steers[m.PromptID] = &pastSteer{m.PromptID, term.Fit(m.Text, 200), "unread"}
			turn.Steers = append(turn.Steers, h.steers[m.PromptID])
		}
	case record.KindQueued, record.KindSteerRead, record.KindSteerWithdrawn:
		if steer := h.steers[jsonx.Lenient[record.SteerEnd](rec.Msg).PromptID]; steer != nil {
			steer.Fate = strings.TrimPrefix(rec.Kind, "steer_")
		}
	case record.KindFailover:
		move := jsonx.Lenient[record.Failover](rec.Msg)
		turn.Failovers = append(turn.Failovers, pastFailover{move.From, move.To, move.Reason, move.Back})
	case record.KindSubagentSpawned, record.KindSubagentProgress, record.KindSubagentState:
		for _, event := range subagentEvents(rec) {
			if h.subagents[event.ID] == nil {
				h.subagents[event.ID] = &subagent{}
				turn.Subagents = append(turn.Subagents, h.subagents[event.ID])
			}
			h.subagents[event.ID].add(event)
		}
	}
	return true
}

type pastFailover struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Reason string `json:"reason"`
	Back   bool   `json:"back,omitzero"`
}

// notes counts what happened in a turn besides its prompt and reply.
func (t *pastTurn) notes() string {
	counts := map[string]int{}
	for _, steer := range t.Steers {
		counts[steer.Fate+" steer"]++
	}
	for _, s := range t.Subagents {
		counts[s.kind()]++
	}
	var notes []string
	for _, noun := range []string{"read steer", "unread steer", "withdrawn steer", "queued steer", "subagent", "workflow"} {
		if n := counts[noun]; n > 0 {
			notes = append(notes, count(n, noun))
		}
	}
	for _, move := range t.Failovers {
		if move.Back {
			notes = append(notes, "back to "+move.To)
		} else {
			notes = append(notes, "failover to "+move.To)
		}
	}
	return strings.Join(notes, ", ")
}

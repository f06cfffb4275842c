package chaos

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
)

// arrival is what a lead's log says of one result.
type arrival struct {
	lead, from, text string
	// times counts how often it has come from outside, and not from the lead's own queue or from an unread steer.
	times  int
	inside bool
}

// checkResults wants the result of each turn that a helper ran for its lead to have reached that lead once, and no other.
func (c *checker) checkResults() {
	arrivals := c.readArrivals()
	for helper, log := range c.Logs {
		lead, ended := turnsOfHelper(log)
		for turn, owed := range ended {
			a := arrivals[turn]
			delete(arrivals, turn)
			switch {
			case a == nil && owed:
				c.fail(ArrivesOnce, "the result of turn %s of chat %q never reached its lead %q", turn, helper, lead)
			case a == nil:
			case a.times != 1 || a.lead != lead || a.from != helper:
				c.fail(ArrivesOnce, "the result of turn %s of chat %q reached %q %d times, as that of %q", turn, helper, a.lead, a.times, a.from)
			default:
				c.checkHeard(turn, a)
			}
		}
	}
	for turn, a := range arrivals {
		if c.Logs[a.from] != nil { // a spawn_chat that is cut short deletes its helper, whose first turn may have ended
			c.fail(ArrivesOnce, "chat %q has a result of turn %s, which no helper has ended", a.lead, turn)
		}
	}
}

// checkHeard asks the lead's agent itself, where no fault may have cut its turns short.
func (c *checker) checkHeard(turn string, a *arrival) {
	id := "result:" + turn
	if harms, sheltered := c.Sheltered[a.lead]; !sheltered || len(harms) > 1 || c.Queued[id] || c.prompt(id).removed {
		return
	}
	for _, answer := range cast.AnswerID.FindAllString(a.text, -1) {
		if c.Heard[answer] != 1 {
			c.fail(ArrivesOnce, "the agent of chat %q was given %s %d times", a.lead, answer, c.Heard[answer])
		}
	}
}

// readArrivals gives them by the helper's turn.
func (c *checker) readArrivals() map[string]*arrival {
	arrivals := map[string]*arrival{}
	for lead, log := range c.Logs {
		for _, r := range log {
			if r.Dir != record.DirMux {
				continue
			}
			m := jsonx.Lenient[struct {
				PromptID string             `json:"promptId"`
				Text     string             `json:"text"`
				Meta     record.MessageMeta `json:"_meta"`
			}](r.Msg)
			turn, isResult := strings.CutPrefix(m.PromptID, "result:")
			if !isResult {
				continue
			}
			if arrivals[turn] == nil && m.Meta.Provenance != nil {
				arrivals[turn] = &arrival{lead: lead, from: m.Meta.Provenance.From, text: m.Text}
			}
			arrivals[turn].follow(r.Kind)
		}
	}
	return arrivals
}

func (a *arrival) follow(kind string) {
	switch kind {
	case record.KindQueued, record.KindUserMessage:
		if !a.inside {
			a.times++
		}
		a.inside = true
	case record.KindTurnResult, record.KindSteerRead, record.KindSteerWithdrawn, record.KindQueueRemoved:
		a.inside = false
	}
}

// turnsOfHelper gives each turn that has ended, and whether its lead had prompted it and not given it up.
func turnsOfHelper(log []messages.Record) (lead string, ended map[string]bool) {
	if len(log) == 0 || log[0].Kind != record.KindCreated {
		return "", nil
	}
	if lead = jsonx.Lenient[record.Created](log[0].Msg).LeadID; lead == "" {
		return "", nil
	}
	asked, ended := map[string]bool{}, map[string]bool{}
	for _, r := range log {
		switch r.Kind {
		case record.KindUserMessage:
			m := jsonx.Lenient[record.Message](r.Msg)
			asked[m.TurnID] = asked[m.TurnID] || !m.Steer && m.Meta.Provenance != nil && m.Meta.Provenance.From == lead
		case record.KindResultWaived:
			asked[jsonx.Lenient[record.ResultWaived](r.Msg).TurnID] = false
		case record.KindTurnResult:
			turn := jsonx.Lenient[record.TurnResult](r.Msg).TurnID
			ended[turn] = asked[turn]
		}
	}
	return lead, ended
}

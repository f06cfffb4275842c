package chaos

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func from(chat string) record.MessageMeta {
	return record.MessageMeta{Provenance: &messages.Provenance{From: chat}}
}

func (h *History) helperRuns(turn string, sender record.MessageMeta) {
	add := func(kind string, msg any) {
		h.Logs["helper"] = append(h.Logs["helper"], messages.Record{Seq: int64(len(h.Logs["helper"]) + 1), Dir: record.DirMux, Kind: kind, Msg: jsonx.Must(msg)})
	}
	if h.Logs["helper"] == nil {
		add(record.KindCreated, record.Created{LeadID: "chat"})
	}
	add(record.KindUserMessage, record.Message{TurnID: turn, Meta: sender})
	add(record.KindTurnResult, record.TurnResult{TurnID: turn})
}

func (h *History) leadReads(turn, helper string) {
	result := record.Message{PromptID: "result:" + turn, Text: "answer-1-1-id", Meta: from(helper)}
	h.log(record.KindQueued, result)
	h.log(record.KindUserMessage, result)
	h.log(record.KindSteerRead, record.SteerEnd{PromptID: result.PromptID})
}

func TestCheckerCountsTheArrivalsOfAResult(t *testing.T) {
	sound := func() *History {
		h := &History{Logs: map[string][]messages.Record{}, Sheltered: map[string][]Harm{"chat": {{}}}, Heard: map[string]int{"answer-1-1-id": 1}}
		h.helperRuns("t1", from("chat"))
		h.helperRuns("the person's", record.MessageMeta{})
		h.leadReads("t1", "helper")
		return h
	}
	assert.Empty(t, Check(sound()))
	for name, damage := range map[string]func(*History){
		"lost":            func(h *History) { h.helperRuns("t2", from("chat")) },
		"twice":           func(h *History) { h.leadReads("t1", "helper") },
		"of no turn":      func(h *History) { h.leadReads("t2", "helper") },
		"as another's":    func(h *History) { h.helperRuns("t2", from("chat")); h.leadReads("t2", "other") },
		"only in the log": func(h *History) { clear(h.Heard) },
		"heard twice":     func(h *History) { h.Heard["answer-1-1-id"]++ },
	} {
		h := sound()
		damage(h)
		var rules []Rule
		for _, v := range Check(h) {
			rules = append(rules, v.Rule)
		}
		assert.Contains(t, rules, ArrivesOnce, name)
	}
}

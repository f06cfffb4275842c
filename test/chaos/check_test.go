package chaos

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (h *History) log(kind string, msg any) {
	log := h.Logs["chat"]
	h.Logs["chat"] = append(log, messages.Record{Seq: int64(len(log) + 1), Dir: record.DirMux, Kind: kind, Msg: jsonx.Must(msg)})
}

func (h *History) workflow(id, kind, state string) {
	update := (&record.Subagent{ID: id, Work: messages.Work{State: state}}).Update(kind)
	h.log(kind, jsonx.Object{"params": jsonx.Object{"update": update.Body, "_meta": update.Meta}})
}

func (h *History) spend(usd float64) {
	h.log(record.KindSpent, jsonx.Object{"models": []jsonx.Object{{"costUsd": usd}}})
}

// soundHistory uses every allowance that the rules make.
func soundHistory() *History {
	h := &History{
		Logs:     map[string][]messages.Record{},
		Accepted: []string{"ran", "failed over", "read", "withdrawn", "returned", "waits"},
		Told:     []Told{{"ran", "end_turn"}, {"withdrawn", "withdrawn"}},
		Queued:   map[string]bool{"waits": true},
		Reads:    map[string]int{"ran": 1, "failed over": 2, "read": 1, "returned": 2, "waited": 2},
		Requests: []Request{{Replies: 1}, {Excused: true}},
		Calls:    map[Call]int{{"ran", "Bash"}: 1, {"ran", "Read"}: 1, {"failed over", "Bash"}: 1, {"returned", "Bash"}: 2},
		Speeches: []Speech{{PID: 7, SpentUSD: 0.5, SpentBy: map[string]float64{"waited": 0.3}}},
		Ledger:   map[string]float64{"chat": 0.3},
		Made:     map[string]int{"request": 1},
		Before:   map[string]Usage{"a": {2, 5, 7, 15}, "b": {2, 5, 7, 15}},
		After:    map[string]Usage{"a": {2, 5, 7, 15}, "b": {1, 4, 6, 14}},
	}
	turn := func(id string, during func()) {
		h.log(record.KindUserMessage, record.Message{PromptID: id})
		h.log(record.KindTurnStarted, record.TurnStarted{PromptID: id})
		during()
		h.log(record.KindTurnResult, record.TurnResult{PromptID: id, Status: messages.TurnCompleted, StopReason: "end_turn"})
	}
	turn("ran", func() {
		for _, id := range []string{"read", "withdrawn", "returned"} {
			h.log(record.KindUserMessage, record.Message{PromptID: id, Steer: true})
		}
		h.log(record.KindSteerRead, record.SteerEnd{PromptID: "read"})
		h.log(record.KindSteerWithdrawn, record.SteerEnd{PromptID: "withdrawn"})
		h.log(record.KindQueued, record.Message{PromptID: "returned", MaybeRead: true})
		h.log(record.KindQueued, record.Message{PromptID: "waits"})
		h.workflow("w", record.KindSubagentSpawned, messages.WorkRunning)
		h.workflow("w", record.KindSubagentState, messages.WorkDisconnected)
	})
	turn("returned", func() { h.log(record.KindResumed, record.AgentUp{}) })
	turn("failed over", func() { h.log(record.KindFailover, record.Failover{}) })
	turn("waited", func() {
		h.log(record.KindResumed, record.AgentUp{PID: 7})
		h.spend(0.1)
		h.log(record.KindTurnContinued, jsonx.Object{})
		h.spend(0.2)
	})
	h.Streams = []Stream{{Chat: "chat"}}
	for _, r := range h.Logs["chat"][:5] {
		h.Streams[0].Records = append(h.Streams[0].Records, DigestOf(&r))
	}
	return h
}

func TestCheckerPassesASoundHistory(t *testing.T) { assert.Empty(t, Check(soundHistory())) }

func TestCheckerFailsBrokenHistories(t *testing.T) {
	type breaks map[string]func(h *History)
	for rule, cases := range map[Rule]breaks{
		OneEnding: {
			"accepted and not logged": func(h *History) { h.Accepted = append(h.Accepted, "lost") },
			"gone from the queue":     func(h *History) { clear(h.Queued) },
			"ended and still queued":  func(h *History) { h.Queued["ran"] = true },
			"ended twice":             func(h *History) { h.log(record.KindTurnResult, record.TurnResult{PromptID: "read"}) },
			"never ended":             func(h *History) { h.log(record.KindTurnStarted, record.TurnStarted{PromptID: "open"}) },
			"told another ending":     func(h *History) { h.Told[0].StopReason = "cancelled" },
		},
		ReadOnce: {
			"read twice":              func(h *History) { h.Reads["ran"]++ },
			"a steer read twice":      func(h *History) { h.Reads["read"]++ },
			"more than its returns":   func(h *History) { h.Reads["returned"]++ },
			"more than its failovers": func(h *History) { h.Reads["failed over"]++ },
			"more than its waits":     func(h *History) { h.Reads["waited"]++ },
			"read and not logged":     func(h *History) { h.Reads["unknown"]++ },
		},
		CalledOnce: {
			"called twice":         func(h *History) { h.Calls[Call{"ran", "Bash"}]++ },
			"again by a fallback":  func(h *History) { h.Calls[Call{"failed over", "Bash"}]++ },
			"more than its doubts": func(h *History) { h.Calls[Call{"returned", "Bash"}]++ },
			"returned with no doubt": func(h *History) {
				h.log(record.KindUserMessage, record.Message{PromptID: "waits", Steer: true})
				h.log(record.KindQueued, record.Message{PromptID: "waits"})
				h.Calls[Call{"waits", "Bash"}] = 2
			},
		},
		WithdrawnUnread: {
			"withdrawn and read": func(h *History) { h.Reads["withdrawn"]++ },
			"removed and read": func(h *History) {
				h.log(record.KindQueueRemoved, record.Left{PromptID: "waits"})
				h.Queued["waits"], h.Reads["waits"] = false, 1
			},
		},
		OneReply: {
			"no reply":    func(h *History) { h.Requests[0].Replies = 0 },
			"two replies": func(h *History) { h.Requests[1].Replies = 2 },
		},
		Gapless: {
			"a gap in the log":      func(h *History) { h.Logs["chat"][6].Seq++ },
			"a repeat in the log":   func(h *History) { h.Logs["chat"][6].Seq-- },
			"a gap at a client":     func(h *History) { h.Streams[0].Records = slices.Delete(h.Streams[0].Records, 1, 2) },
			"a repeat at a client":  func(h *History) { h.Streams[0].Records[2] = h.Streams[0].Records[1] },
			"seen and then changed": func(h *History) { h.Streams[0].Records[2].Sum++ },
			"seen and then lost":    func(h *History) { h.Streams[0].Chat = "empty" },
		},
		NoDeadWorkflow: {
			"still listed": func(h *History) { h.Running = []string{"w"} },
			"never ended":  func(h *History) { h.workflow("x", record.KindSubagentSpawned, messages.WorkRunning) },
			"ended in the next process": func(h *History) {
				h.workflow("x", record.KindSubagentSpawned, messages.WorkRunning)
				h.log(record.KindResumed, record.AgentUp{})
				h.workflow("x", record.KindSubagentState, messages.WorkCompleted)
			},
		},
		MadeOnce: {
			"two chats": func(h *History) { h.Made["request"]++ },
			"no chat":   func(h *History) { h.Made["request"]-- },
		},
		CountedOnce: {
			"twice in the ledger": func(h *History) { h.Ledger["chat"] += 0.2 },
			"lost by the ledger":  func(h *History) { h.Ledger["chat"] -= 0.2 },
			"twice in the log":    func(h *History) { h.spend(0.3); h.Ledger["chat"] += 0.3 },
			"lost by the log":     func(h *History) { h.Speeches[0].SpentBy["waited"] = 0.5 },
		},
		WithinBudget: {"a turn after it": func(h *History) {
			h.log(record.KindBudget, record.Budget{BudgetUSD: 0.2})
			h.log(record.KindTurnStarted, record.TurnStarted{PromptID: "late"})
			h.log(record.KindTurnResult, record.TurnResult{PromptID: "late"})
			h.Reads["late"]++
		}},
		Isolated: {"an error": func(h *History) { h.CalmErrors = []string{"chat_restarted"} }},
		NoLeak: {
			"a process":    func(h *History) { h.After["a"] = Usage{3, 5, 7, 15} },
			"an actor":     func(h *History) { h.After["a"] = Usage{2, 6, 7, 15} },
			"a goroutine":  func(h *History) { h.After["a"] = Usage{2, 5, 8, 15} },
			"a descriptor": func(h *History) { h.After["a"] = Usage{2, 5, 7, 16} },
		},
	} {
		for name, damage := range cases {
			t.Run(string(rule)+"/"+name, func(t *testing.T) {
				h := soundHistory()
				damage(h)
				if found := Check(h); assert.Len(t, found, 1) {
					assert.Equal(t, rule, found[0].Rule)
				}
			})
		}
	}
}

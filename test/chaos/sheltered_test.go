package chaos

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// story is a sheltered chat in which each record takes a millisecond.
type story struct{ *History }

func (s story) now() int64 { return int64(len(s.Logs["chat"])) }

func (s story) begin(id string) { s.log(record.KindTurnStarted, record.TurnStarted{PromptID: id}) }

func (s story) end(id, status string) {
	s.log(record.KindTurnResult, record.TurnResult{PromptID: id, Status: status})
}

func (s story) start(text string, ends map[string]int) {
	s.Speeches = append(s.Speeches, Speech{PID: 7, Began: s.now(), Text: text, Ends: ends})
	s.log(record.KindResumed, record.AgentUp{PID: 7})
}

func (s story) say(deltas ...string) {
	for _, text := range deltas {
		update := record.Update{Kind: record.KindMessageChunk, Text: text}
		s.Logs["chat"] = append(s.Logs["chat"], messages.Record{Seq: s.now() + 1, Dir: record.DirIn, Kind: update.Kind, Msg: update.AppendMsg(nil, "chat")})
	}
}

func (s story) harm() {
	s.Sheltered["chat"] = append(s.Sheltered["chat"], Harm{s.now(), s.now()})
	s.log(record.KindNote, record.Diagnostic{}) // time passes
}

// tell plays a turn that a harm cuts short, and then one whose process has the same id. It returns the rules that are broken.
func tell(second func(s story)) (broken []Rule) {
	s := story{&History{Logs: map[string][]messages.Record{}, Sheltered: map[string][]Harm{"chat": nil}}}
	s.begin("first")
	s.start("a b c ", map[string]int{"first": 6})
	s.say("a ")
	s.harm()
	s.log(record.KindExited, record.Exit{})
	s.end("first", messages.TurnFailed)
	s.log(record.KindQueuePaused, record.QueuePaused{})
	s.begin("second")
	s.start("1 2 3 4 ", map[string]int{"second": 6, "steer": 8})
	second(s)
	for i := range s.Logs["chat"] {
		s.Logs["chat"][i].At = int64(i)
	}
	for _, v := range Check(s.History) {
		broken = append(broken, v.Rule)
	}
	return slices.Compact(broken)
}

func saying(deltas ...string) func(story) {
	return func(s story) {
		s.say(deltas...)
		s.end("second", messages.TurnCompleted)
	}
}

func TestCheckerPassesAShelteredChatThatLosesNothing(t *testing.T) {
	whole := saying("1 ", "\n\n2 3 ")
	assert.Empty(t, tell(whole))
	assert.Empty(t, tell(func(s story) {
		s.log(record.KindQueued, record.Message{})
		s.log(record.KindPermissionDecision, record.PermissionDecision{Outcome: record.Outcome{OptionID: "no"}})
		whole(s)
		s.log(record.KindStopped, record.Exit{Reason: "killed"})
	}))
	assert.Empty(t, tell(func(s story) { // a harm to an idle agent may show only in the next turn
		whole(s)
		s.harm()
		s.begin("third")
		s.end("third", messages.TurnFailed)
	}))
}

func TestCheckerFailsAShelteredChatThatLosesSomething(t *testing.T) {
	whole := saying("1 2 3 ")
	logging := func(kind string, msg any) func(story) {
		return func(s story) { s.log(kind, msg); whole(s) }
	}
	for rule, cases := range map[Rule]map[string]func(story){
		GoesOn: {
			"a failed turn":        func(s story) { s.end("second", messages.TurnFailed) },
			"a cancelled turn":     func(s story) { s.end("second", messages.TurnCancelled) },
			"before the next harm": func(s story) { s.end("second", messages.TurnFailed); s.harm() },
			"a held queue":         logging(record.KindQueuePaused, record.QueuePaused{}),
			"a returned steer":     logging(record.KindQueued, record.Message{Held: true}),
			"a dropped permission": logging(record.KindPermissionDecision, record.PermissionDecision{}),
			"a dead agent":         logging(record.KindExited, record.Exit{}),
			"a stopped agent":      logging(record.KindStopped, record.Exit{Reason: "the daemon stopped"}),
			"a lost conversation":  logging(record.KindContextLost, record.ContextLost{}),
			"a lost workflow":      func(s story) { s.workflow("w", record.KindSubagentState, messages.WorkDisconnected); whole(s) },
		},
		WholeText: {
			"a delta twice":        saying("1 ", "2 ", "2 ", "3 "),
			"the last delta twice": saying("1 ", "2 ", "3 ", "3 "),
			"a gap":                saying("1 ", "3 "),
			"out of order":         saying("2 ", "1 ", "3 "),
			"no end":               saying("1 ", "2 "),
			"an earlier process's": saying("a b c "),
			"no end of a steer":    logging(record.KindSteerRead, record.SteerEnd{PromptID: "steer"}),
			"twice under a harm":   func(s story) { s.harm(); s.say("1 ", "1 "); s.end("second", messages.TurnFailed) },
		},
	} {
		for name, second := range cases {
			t.Run(string(rule)+"/"+name, func(t *testing.T) { assert.Equal(t, []Rule{rule}, tell(second)) })
		}
	}
}

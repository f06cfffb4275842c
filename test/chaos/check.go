package chaos

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Rule is a promise that a history can break.
type Rule string

// The rules.
const (
	OneEnding       Rule = "one ending"
	ReadOnce        Rule = "read once"
	CalledOnce      Rule = "no tool call twice"
	WithdrawnUnread Rule = "withdrawn means unread"
	OneReply        Rule = "one reply"
	Gapless         Rule = "no gap or repeat"
	NoDeadWorkflow  Rule = "no workflow of a dead harness"
	Isolated        Rule = "untouched chats see no error"
	NoLeak          Rule = "nothing left behind"
	GoesOn          Rule = "a restart loses nothing"
	WholeText       Rule = "each delta once, in order"
	MadeOnce        Rule = "one chat for a request"
	CountedOnce     Rule = "each spend counted once"
	WithinBudget    Rule = "no prompt past a spent budget"
	ArrivesOnce     Rule = "each result arrives once"
)

// Violation is a broken rule.
type Violation struct {
	Rule   Rule
	Detail string
}

// Check returns every violation in a history. It reads the records itself, and shares no logic with the daemon.
func Check(h *History) []Violation {
	c := checker{History: h, prompts: map[string]*prompt{}}
	for chat, log := range h.Logs {
		c.readPrompts(chat, log)
		c.checkSeq(chat, log)
		c.checkWorkflows(chat, log)
		c.checkSpend(chat, log)
		c.checkBudget(chat, log)
	}
	for chat, harms := range h.Sheltered {
		c.checkGoesOn(chat, harms)
		c.checkText(chat)
	}
	for id, chats := range h.Made {
		if chats != 1 {
			c.fail(MadeOnce, "%d chats were made for %s", chats, id)
		}
	}
	c.checkResults()
	c.checkEndings()
	c.checkReads()
	c.checkCalls()
	c.checkStreams()
	for _, r := range h.Requests {
		if r.Replies > 1 || (r.Replies == 0 && !r.Excused) {
			c.fail(OneReply, "%d replies to %s", r.Replies, r.Line)
		}
	}
	for _, id := range h.Running {
		c.fail(NoDeadWorkflow, "%s is listed as running", id)
	}
	for _, text := range h.CalmErrors {
		c.fail(Isolated, "%s", text)
	}
	for host, after := range h.After {
		if !after.Within(h.Before[host]) {
			c.fail(NoLeak, "on %s, %+v grew to %+v", host, h.Before[host], after)
		}
	}
	return c.found
}

type checker struct {
	*History
	prompts map[string]*prompt
	found   []Violation
}

// prompt is what the logs say of one.
type prompt struct {
	chat string
	// endings holds a stop reason for each ending, which is empty for a failure.
	endings []string
	// returns counts the failovers, the tries after a limit, and the times that it went back to the queue as an unread steer.
	returns int
	// doubts counts those of the returns that warned that it may have been read, or that resumed it with no tool call in the log.
	doubts                   int
	steering, removed, acted bool
}

func (c *checker) fail(rule Rule, format string, args ...any) {
	c.found = append(c.found, Violation{rule, fmt.Sprintf(format, args...)})
}

func (c *checker) prompt(id string) *prompt {
	if c.prompts[id] == nil {
		c.prompts[id] = &prompt{}
	}
	return c.prompts[id]
}

func (c *checker) readPrompts(chat string, log []messages.Record) {
	running := &prompt{}
	for _, r := range log {
		var msg struct {
			PromptID   string `json:"promptId"`
			StopReason string `json:"stopReason"`
			Steer      bool   `json:"steer"`
			MaybeRead  bool   `json:"maybeRead"`
		}
		resumes := r.Kind == record.KindTurnStarted && jsonx.Lenient[record.TurnStarted](r.Msg).Resumes != nil
		if r.Kind == record.KindFailover || r.Kind == record.KindTurnContinued || resumes {
			running.returns++
		}
		running.acted = running.acted || r.Kind == record.KindToolCall
		if resumes && !running.acted {
			running.doubts++
		}
		if r.Dir != record.DirMux || jsonx.Unmarshal(r.Msg, &msg) != nil || msg.PromptID == "" {
			continue
		}
		p := c.prompt(msg.PromptID)
		p.chat = chat
		switch r.Kind {
		case record.KindUserMessage:
			p.steering = msg.Steer
		case record.KindQueued:
			if p.steering {
				p.returns++
			}
			if p.steering && msg.MaybeRead {
				p.doubts++
			}
			p.steering = false
		case record.KindTurnStarted:
			if !resumes {
				running = p
			}
		case record.KindTurnResult:
			p.endings = append(p.endings, msg.StopReason)
		case record.KindSteerRead:
			p.endings = append(p.endings, "steered")
		case record.KindSteerWithdrawn:
			p.endings, p.removed = append(p.endings, "withdrawn"), true
		case record.KindQueueRemoved:
			p.endings, p.removed = append(p.endings, "cancelled"), true
		}
	}
}

func (c *checker) checkEndings() {
	for _, id := range c.Accepted {
		c.prompt(id) // one that no log has is lost
	}
	for id, p := range c.prompts {
		want := 1
		if c.Queued[id] {
			want = 0
		}
		if len(p.endings) != want {
			c.fail(OneEnding, "%s in chat %q has the endings %q; still queued: %t", id, p.chat, p.endings, c.Queued[id])
		}
	}
	for _, told := range c.Told {
		if p := c.prompt(told.PromptID); len(p.endings) == 0 || p.endings[0] != told.StopReason {
			c.fail(OneEnding, "a client was told %+v, and chat %q has %q", told, p.chat, p.endings)
		}
	}
}

func (c *checker) checkReads() {
	for id, reads := range c.Reads {
		switch p := c.prompt(id); {
		case p.removed && reads > p.returns:
			c.fail(WithdrawnUnread, "%s in chat %q was taken back, and read", id, p.chat)
		case reads > 1+p.returns:
			c.fail(ReadOnce, "%s in chat %q was read %d times", id, p.chat, reads)
		case reads > 0 && p.chat == "":
			c.fail(ReadOnce, "%s was read, and no log would keep it from being sent again", id)
		}
	}
}

// checkCalls makes no allowance for a failover, which may repeat a prompt only if that has done nothing yet.
func (c *checker) checkCalls() {
	for call, times := range c.Calls {
		if p := c.prompt(call.PromptID); times > 1+p.doubts {
			c.fail(CalledOnce, "%s of %s in chat %q ran %d times", call.Tool, call.PromptID, p.chat, times)
		}
	}
}

func (c *checker) checkSeq(chat string, log []messages.Record) {
	for i, r := range log {
		if r.Seq != int64(i+1) {
			c.fail(Gapless, "record %d of chat %q has seq %d", i+1, chat, r.Seq)
			return
		}
	}
}

// checkStreams wants each client to have got the start of the log, exactly.
func (c *checker) checkStreams() {
	for _, s := range c.Streams {
		log := c.Logs[s.Chat]
		for i, got := range s.Records {
			if i >= len(log) || got != DigestOf(&log[i]) {
				c.fail(Gapless, "%s got %+v as record %d of chat %q, which the log does not have there", s.Client, got, i+1, s.Chat)
				break
			}
		}
	}
}

// checkWorkflows wants all that a process began to have ended before the next process starts, or the log ends.
func (c *checker) checkWorkflows(chat string, log []messages.Record) {
	open := map[string]int64{}
	processGone := func() {
		for id, seq := range open {
			c.fail(NoDeadWorkflow, "%s, begun at seq %d of chat %q, outlives its process", id, seq, chat)
		}
		clear(open)
	}
	for _, r := range log {
		switch r.Kind {
		case record.KindStarted, record.KindResumed:
			processGone()
		case record.KindSubagentSpawned, record.KindSubagentState:
			update, _ := record.ParseUpdate(r.Kind, r.Msg)
			for _, event := range update.Subagents() {
				if event.State == "" || event.State == messages.WorkRunning {
					open[event.ID] = r.Seq
				} else {
					delete(open, event.ID)
				}
			}
		}
	}
	processGone()
}

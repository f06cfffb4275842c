// Package rows turns a chat's records into the rows that people see: a page at a time, live, or to search them.
//
// Which record begins a row never depends on more than a few thousand records before it,
// so a page can be read from the middle of a log and agrees with every other page.
package rows

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// entry is a row in the making. The costly part, reading its text, waits until it is drawn.
// What it and its call hold from one record to the next is also in a [savedEntry].
type entry struct {
	row     messages.Row
	text    strings.Builder
	message *record.Message
	call    *call
	// keys counts the names under which the fold holds it.
	keys int
	// open is set while later records can change it, and shown if a client has it.
	open, removed, shown bool
}

// key is what later records call an open row.
type key struct{ kind, id string }

// fold holds the open rows, and reports each row that begins or changes.
type fold struct {
	open map[key]*entry
	// The chat's own speech goes on across whatever its subagents say meanwhile.
	own, others speech
	// certain is the seq from which rows are those of a fold over the whole log.
	certain int64
	// first is the seq at which it began.
	first   int64
	now     *messages.Record
	began   func(*entry)
	changed func(*entry)
}

func newFold(certain int64) *fold {
	return &fold{open: map[key]*entry{}, certain: certain, began: func(*entry) {}, changed: func(*entry) {}}
}

func (f *fold) add(r *messages.Record) transcript.Meaning {
	f.now, f.first = r, cmp.Or(f.first, r.Seq)
	m := transcript.Read(r)
	switch {
	case m.Breaks && m.Subagent == "":
		f.pause()
	case m.Breaks:
		f.hush(&f.others)
	}
	f.take(m.Fact, m.Subagent)
	if m.Remark.Text != "" {
		f.begin("", &entry{row: messages.Row{Kind: m.Remark.Row, Topic: r.Kind, Text: m.Remark.Text}})
	}
	f.now = nil
	return m
}

// begin starts a row at the current record. One with an id stays open.
func (f *fold) begin(id string, e *entry) {
	e.row.Seq, e.row.At = f.now.Seq, f.now.At
	if id != "" {
		f.hold(key{e.row.Kind, id}, e)
	}
	f.began(e)
	f.changed(e)
}

func (f *fold) hold(k key, e *entry) {
	f.close(k)
	f.open[k], e.open, e.keys = e, true, e.keys+1
}

func (f *fold) close(k key) {
	e := f.open[k]
	if e == nil {
		return
	}
	delete(f.open, k)
	e.keys--
	e.open = e.keys > 0
	if k.kind == messages.RowSubagent {
		e.row.Work.EndedAt = f.now.At
	}
	f.changed(e)
}

// abandon closes the open rows that will get no ending of their own.
func (f *fold) abandon(ended func(*messages.Row) bool) {
	for k, e := range f.open {
		if !ended(&e.row) {
			continue
		}
		switch k.kind {
		case messages.RowTool:
			f.endCall(k, e, messages.ToolUnfinished)
		case messages.RowSubagent:
			e.row.Work.State = messages.WorkDisconnected
		case messages.RowPermission:
			e.row.Permission.Outcome = messages.ToolCancelled
		case messages.RowPrompt:
			e.removed = e.message.Steer
		}
		f.close(k)
	}
}

// endTurn leaves alone what outlives a turn: subagents, their calls, requests and unread steers.
func (f *fold) endTurn(cancelled bool) {
	f.pause()
	f.endCalls("", cancelled)
	f.abandon(func(row *messages.Row) bool { return row.Kind == messages.RowPrompt && row.Prompt.Steer == "" })
}

// take begins, changes and closes rows. The facts that it leaves out show as their remarks alone, or in a chat's detail.
func (f *fold) take(fact any, subagent string) {
	switch fact := fact.(type) {
	case transcript.Said:
		f.said(fact, subagent)
	case transcript.Retracted:
		f.retract(fact)
	case transcript.Pictured:
		f.pictured(fact, subagent)
	case transcript.Called:
		f.tool(&fact, subagent)
	case transcript.Planned:
		if len(fact) > 0 {
			f.begin("", &entry{row: messages.Row{Kind: messages.RowPlan, Subagent: subagent, Plan: fact}})
		}
	case transcript.Worked:
		for i := range fact.Events {
			f.work(&fact.Events[i], fact.Spawned && i == 0) // a record begins one row at most
		}
	case transcript.TurnBegan:
		f.endTurn(false)
	case transcript.TurnEnded:
		f.endTurn(fact.Status == messages.TurnCancelled)
	case transcript.AgentGone:
		f.abandon(func(row *messages.Row) bool { return row.Kind == messages.RowTool || row.Kind == messages.RowSubagent })
	case transcript.Forked:
		f.abandon(func(*messages.Row) bool { return true })
	case transcript.Rewound:
		row := fact.Row()
		row.Since = fact.Since
		f.begin("", &entry{row: row})
	case transcript.Prompted:
		f.prompt((*record.Message)(&fact))
	case transcript.Queued:
		f.settlePrompt(fact.PromptID, false)
	case transcript.SteerEnded:
		f.settlePrompt(fact.PromptID, fact.Read)
	case transcript.Asked:
		f.asked(fact)
	case transcript.Ruled:
		f.ruled(fact)
	case transcript.Decided:
		f.decided(fact)
	}
}

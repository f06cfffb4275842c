// Package rows turns a chat's records into the rows that people see: a page at a time, live, or to search them.
//
// Which record begins a row never depends on more than a few thousand records before it,
// so a page can be read from the middle of a log and agrees with every other page.
package rows

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// entry is a row in the making. The costly part, reading its text, waits until it is drawn.
type entry struct {
	row     messages.Row
	text    strings.Builder
	message *record.Message
	call    *call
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
	now     *messages.Record
	began   func(*entry)
	changed func(*entry)
}

func newFold(certain int64) *fold {
	return &fold{open: map[key]*entry{}, certain: certain, began: func(*entry) {}, changed: func(*entry) {}}
}

func (f *fold) add(r *messages.Record) transcript.Meaning {
	f.now = r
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
		f.close(key{e.row.Kind, id})
		f.open[key{e.row.Kind, id}], e.open = e, true
	}
	f.began(e)
	f.changed(e)
}

func (f *fold) close(k key) {
	if e := f.open[k]; e != nil {
		delete(f.open, k)
		e.open = false
		f.changed(e)
	}
}

// abandon closes the open rows that will get no ending of their own.
func (f *fold) abandon(ended func(*messages.Row) bool) {
	for k, e := range f.open {
		if !ended(&e.row) {
			continue
		}
		switch k.kind {
		case messages.RowTool:
			e.call.Status = statusCancelled
		case messages.RowSubagent:
			e.row.Work.State = messages.WorkDisconnected
		case messages.RowPermission:
			e.row.Permission.Outcome = statusCancelled
		case messages.RowPrompt:
			e.removed = e.message.Steer
		}
		f.close(k)
	}
}

// endTurn leaves alone what outlives a turn: subagents, their calls, requests and unread steers.
func (f *fold) endTurn() {
	f.pause()
	f.abandon(func(row *messages.Row) bool {
		return row.Kind == messages.RowTool && row.Subagent == "" || row.Kind == messages.RowPrompt && row.Prompt.Steer == ""
	})
}

// take begins, changes and closes rows. The facts that it leaves out show as their remarks alone, or in a chat's detail.
func (f *fold) take(fact any, subagent string) {
	switch fact := fact.(type) {
	case transcript.Said:
		f.said(fact, subagent)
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
	case transcript.TurnBegan, transcript.TurnEnded:
		f.endTurn()
	case transcript.AgentGone:
		f.abandon(func(row *messages.Row) bool { return row.Kind == messages.RowTool || row.Kind == messages.RowSubagent })
	case transcript.Forked:
		f.abandon(func(*messages.Row) bool { return true })
	case transcript.Prompted:
		f.prompt((*record.Message)(&fact))
	case transcript.Queued:
		f.settlePrompt(fact.PromptID, false)
	case transcript.SteerEnded:
		f.settlePrompt(fact.PromptID, fact.Read)
	case transcript.Asked:
		f.begin(fact.PermissionID, permission(fact.PermissionID, fact.Request))
	case transcript.Ruled:
		// What the policy allows shows as the call itself.
		if e := permission(fact.PermissionID, fact.Request); e.decide(fact.OptionID, nil) != outcomeAllowed {
			f.begin("", e)
		}
	case transcript.Decided:
		if k := (key{messages.RowPermission, fact.PermissionID}); f.open[k] != nil {
			f.open[k].decide(fact.Outcome.OptionID, fact.Answers)
			f.close(k)
		}
	}
}

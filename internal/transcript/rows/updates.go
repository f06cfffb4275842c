package rows

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (f *fold) said(said transcript.Said, subagent string) {
	kind := messages.RowReply
	if said.Thought {
		kind = messages.RowThought
	}
	if text := cmp.Or(said.Text, said.Media); text != "" {
		f.say(kind, subagent, text)
	}
}

func (f *fold) tool(news *transcript.Called, subagent string) {
	k := key{messages.RowTool, news.ToolCallID}
	e := f.open[k]
	switch {
	case e != nil:
	case !news.Begins:
		return
	default:
		if f.now.Seq == f.first && f.first > 1 { // the record before it, which was not read, may have made its row
			f.certain = max(f.certain, f.first+1)
		}
		e = &entry{row: messages.Row{Kind: messages.RowTool, Subagent: subagent}, call: &call{}}
		f.begin(k.id, e)
	}
	e.call.update(news, f.now.Seq)
	f.changed(e)
	if transcript.Ended(e.call.Status) {
		f.endCall(k, e, e.call.Status)
	}
}

func (f *fold) endCall(k key, e *entry, status string) {
	if e.call.refusal != "" && status != messages.ToolCompleted {
		status, e.removed = e.call.refusal, e.call.told
	}
	e.call.Status = status
	f.close(k)
}

// endCalls ends the calls that will get no result: those of one subagent, or with no name the chat's own.
func (f *fold) endCalls(subagent string, cancelled bool) {
	status := messages.ToolUnfinished
	if cancelled {
		status = messages.ToolCancelled
	}
	for k, e := range f.open {
		if k.kind == messages.RowTool && e.row.Subagent == subagent {
			f.endCall(k, e, status)
		}
	}
}

func (f *fold) work(event *record.Subagent, spawned bool) {
	k := key{messages.RowSubagent, event.ID}
	if e := f.open[k]; e != nil {
		e.row.Work.Kind = cmp.Or(event.Kind, e.row.Work.Kind)
		record.MergeWork(&e.row.Work.Work, &event.Work)
		f.changed(e)
	} else if spawned {
		row := messages.Row{Kind: messages.RowSubagent, Work: &messages.WorkRow{ID: event.ID, Kind: event.Kind, Work: event.Work}}
		row.Work.State = cmp.Or(event.State, messages.WorkRunning)
		if event.Parent != nil {
			row.Subagent = *event.Parent
		}
		e = &entry{row: row, call: &call{}}
		f.begin(event.ID, e)
		if starter := (key{messages.RowTool, event.ToolCallID}); starter.id != "" && f.open[starter] == nil {
			f.hold(starter, e) // that call is the next record, and shows in this row
		}
	}
	if event.ID != "" && event.State != "" && event.State != messages.WorkRunning {
		f.close(k)
		f.endCalls(event.ID, event.State == messages.WorkCancelled)
	}
}

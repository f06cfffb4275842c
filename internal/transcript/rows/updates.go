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
		e.call.update(news)
		f.changed(e)
	case news.Begins:
		e = &entry{row: messages.Row{Kind: messages.RowTool, Subagent: subagent}, call: &call{}}
		e.call.update(news)
		f.begin(k.id, e)
	default:
		return
	}
	if s := e.call.Status; s == statusCompleted || s == statusFailed || s == statusCancelled {
		f.close(k)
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
		f.begin(event.ID, &entry{row: row})
	}
	if event.ID != "" && event.State != "" && event.State != messages.WorkRunning {
		f.close(k)
		f.abandon(func(row *messages.Row) bool { return row.Kind == messages.RowTool && row.Subagent == event.ID })
	}
}

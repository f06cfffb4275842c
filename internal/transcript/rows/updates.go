package rows

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (f *fold) agents(kind string, msg []byte) {
	u, err := record.ParseUpdate(kind, msg)
	if err != nil {
		return
	}
	switch kind {
	case record.KindMessageChunk:
		f.chunk(messages.RowReply, &u)
	case record.KindThoughtChunk:
		f.chunk(messages.RowThought, &u)
	case record.KindToolCall:
		f.interrupt(u.Subagent)
		f.tool(&u)
	case record.KindToolCallUpdate:
		f.tool(&u)
	case record.KindPlan:
		f.interrupt(u.Subagent)
		if plan := jsonx.Lenient[struct {
			Entries []messages.PlanEntry `json:"entries"`
		}](u.Body).Entries; len(plan) > 0 {
			f.begin("", &entry{row: messages.Row{Kind: messages.RowPlan, Subagent: u.Subagent, Plan: plan}})
		}
	default:
		for i, event := range u.Subagents() {
			f.work(&event, kind == record.KindSubagentSpawned && i == 0) // a record begins one row at most
		}
	}
}

func (f *fold) interrupt(subagent string) {
	if subagent == "" {
		f.pause()
	} else {
		f.hush(&f.others)
	}
}

func (f *fold) chunk(kind string, u *record.Update) {
	if u.Text == "" {
		u.Text = blockText(jsonx.Lenient[map[string]jsonx.Raw](u.Body)["content"])
	}
	if u.Text != "" {
		f.say(kind, u.Subagent, u.Text)
	}
}

func (f *fold) tool(u *record.Update) {
	news := jsonx.Lenient[map[string]jsonx.Raw](u.Body)
	k := key{messages.RowTool, jsonx.Lenient[string](news["toolCallId"])}
	e := f.open[k]
	switch {
	case e != nil:
		e.call.update(news)
		f.changed(e)
	case u.Kind == record.KindToolCall:
		e = &entry{row: messages.Row{Kind: messages.RowTool, Subagent: u.Subagent}, call: &call{}}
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

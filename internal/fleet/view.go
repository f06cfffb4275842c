package fleet

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// View rewrites what the host From says in the terms of the host Self, in place.
type View struct{ From, Self string }

// Ref translates a chat's id or name.
func (v View) Ref(ref string) string {
	if ref == "" || HostOf(ref) != "" {
		return strings.TrimPrefix(ref, v.Self+"/")
	}
	return v.From + "/" + ref
}

// Own translates ids and names of the host's own chats.
func (v View) Own(refs ...*string) {
	for _, ref := range refs {
		if *ref != "" { // whatever it calls them, a host's chats are its own
			*ref = v.From + "/" + *ref
		}
	}
}

// Summary translates a chat's row.
func (v View) Summary(x *messages.Summary) {
	v.Own(&x.SessionID, &x.Name, &x.ParentID)
	x.DrawsOn = slices.Clone(x.DrawsOn)
	for i := range x.DrawsOn {
		v.Own(&x.DrawsOn[i])
	}
	v.budget(x.Budget)
	x.LeadID, x.Leads = v.Ref(x.LeadID), slices.Clone(x.Leads)
	for i, id := range x.Leads {
		x.Leads[i] = v.Ref(id)
	}
	x.Conflicts = slices.Clone(x.Conflicts)
	for i := range x.Conflicts {
		if with := &x.Conflicts[i]; with.SessionID != "" {
			v.Own(&with.SessionID, &with.Name)
		}
	}
}

func (v View) budget(x *messages.Budget) {
	if x != nil {
		v.Own(&x.Of)
	}
}

// Detail translates all that is known of a chat.
func (v View) Detail(x *messages.Detail) { v.Summary(&x.Summary) }

// Record translates where a record is from. What it holds stays as it was stored.
func (v View) Record(x *messages.Record) { v.Own(&x.SessionID) }

// Killed translates the result of a kill.
func (v View) Killed(x *messages.Killed) { v.Own(&x.SessionID, &x.Name) }

// Helpers translates the chats below a lead.
func (v View) Helpers(x *messages.HelperList) {
	for i := range x.Helpers {
		v.Own(&x.Helpers[i].SessionID, &x.Helpers[i].Name)
	}
}

// Landed translates the result of a land.
func (v View) Landed(x *messages.Landed) { v.Own(&x.SessionID) }

// Results translates the helpers that results are from.
func (v View) Results(x *messages.Results) {
	for i := range x.Results {
		result := &x.Results[i]
		result.SessionID, result.Name = v.Ref(result.SessionID), v.Ref(result.Name)
	}
}

// Edited translates the result of an edit of the queue.
func (v View) Edited(x *messages.QueueEdited) { v.Own(&x.SessionID) }

// Removed translates the result of a removal from the queue.
func (v View) Removed(x *messages.QueueRemoved) { v.Own(&x.SessionID) }

// Opened translates a chat that was made or loaded.
func (v View) Opened(x *messages.Opened) {
	v.Own(&x.SessionID)
	v.Summary(&x.Chat.Summary)
}

// Attached translates a chat and a page of its log.
func (v View) Attached(x *messages.Attached) {
	v.Detail(&x.Session)
	v.Page(&x.Page)
}

// Page translates records.
func (v View) Page(x *messages.Page) {
	for i := range x.Events {
		v.Record(&x.Events[i])
	}
}

// Transcript translates a chat and a page of its rows.
func (v View) Transcript(x *messages.Transcript) {
	v.Detail(&x.Session)
	v.rows(x.Rows)
}

// RowsChanged translates changed rows.
func (v View) RowsChanged(x *messages.RowsChanged) {
	v.Own(&x.SessionID)
	v.rows(x.Rows)
}

// ChatList translates a page of chats.
func (v View) ChatList(x *messages.ChatList) {
	for i := range x.Sessions {
		v.Summary(&x.Sessions[i])
	}
}

// Waited translates the chats that were waited for.
func (v View) Waited(x *messages.Waited) {
	for i := range x.Sessions {
		v.Summary(&x.Sessions[i].Summary)
	}
}

// Workflows translates the list of workflows.
func (v View) Workflows(x *messages.WorkflowList) {
	for i := range x.Workflows {
		v.Own(&x.Workflows[i].SessionID, &x.Workflows[i].ChatName)
	}
}

// Change translates a change of the list.
func (v View) Change(x *messages.ChatChanged) {
	v.Own(&x.SessionID)
	v.Summary(&x.Session)
}

func (v View) rows(rows []messages.Row) {
	for _, row := range rows {
		if row.Prompt == nil {
			continue
		}
		for i := range row.Prompt.Parts {
			part := &row.Prompt.Parts[i]
			part.FromID = v.Ref(part.FromID)
		}
	}
}

// Resumed translates a chat that has gone on.
func (v View) Resumed(r *messages.Resumed) { v.Summary(&r.Summary) }

// Alert translates an alert.
func (v View) Alert(a *messages.Alert) { v.Own(&a.SessionID, &a.Name) }

// Alerts translates past alerts.
func (v View) Alerts(x *messages.Alerts) {
	for i := range x.Alerts {
		v.Alert(&x.Alerts[i])
	}
}

// Usage translates a host's report. A day, a model or a harness is the same on every host, but an account is not.
func (v View) Usage(x *messages.UsageReport) {
	for i := range x.Rows {
		if row := &x.Rows[i]; row.SessionID != "" {
			v.Own(&row.SessionID, &row.Key)
		}
	}
	for i := range x.Windows {
		v.Own(&x.Windows[i].Harness)
	}
}

// HandedOff translates a chat that was handed off.
func (v View) HandedOff(x *messages.HandedOff) { v.Summary(&x.Summary) }

// Conversations translates the chats that have them.
func (v View) Conversations(x *messages.ConversationList) {
	for i := range x.Conversations {
		v.Own(&x.Conversations[i].SessionID, &x.Conversations[i].Name)
	}
}

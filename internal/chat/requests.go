package chat

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Request handles a request that changes the chat. Prompts, creation and forks have methods of their own.
func (c *Chat) Request(from Ticket, caller Caller, request messages.Request) Step {
	if refusal := cmp.Or(c.closing, c.readOnly(request), c.maySet(caller, request)); refusal != nil {
		c.refuse(from, refusal)
		return c.finish()
	}
	switch r := request.(type) {
	case *messages.Cancel:
		c.waive(caller)
		c.cancel()
		c.reply(from, messages.Empty{})
	case *messages.Kill:
		c.waive(caller)
		c.noteStopper(caller)
		c.kill(from, r.Purge)
	case *messages.Rename:
		if r.NewName != c.Row.Name {
			c.log(record.KindRenamed, record.Renamed{From: c.Row.Name, To: r.NewName})
		}
		c.reply(from, c.Summary())
	case *messages.SetPolicy:
		c.setPolicy(from, caller, r.Policy)
	case *messages.SetLead:
		c.setLead(from, r.Lead)
	case *messages.SetArchived:
		c.setArchived(from, caller, r.Archived)
	case *messages.SetTags:
		c.setTags(from, r)
	case *messages.SetBudget:
		c.setBudget(from, caller, r)
	case *messages.SetOnLimit:
		c.setOnLimit(from, r.OnLimit)
	case *messages.SetPriority:
		c.setPriority(from, caller, r.Priority)
	case *messages.ResumeChat:
		c.resume(from, caller, r.Now)
	case *messages.RespondPermission:
		c.respond(from, caller, r)
	case *messages.RevokeGrant:
		c.revoke(from, r.GrantID)
	case *messages.SetMode:
		c.setMode(from, caller, r.ModeID)
	case *messages.SetModel:
		c.setModel(from, r.ModelID)
	case *messages.SetConfigOption:
		c.setConfig(from, caller, r)
	case *messages.EditQueue:
		c.editQueue(from, caller, r)
	case *messages.DeliverResult:
		c.receive(from, caller, r)
	case *messages.TakeResults:
		c.takeResults(from, caller, r)
	case *messages.SettleResults:
		c.settleResults(from, caller, r)
	case *messages.MarkRead:
		c.markRead(from, caller, r.TurnIDs)
	case *messages.ResumeWatch:
		c.resumeWatch(from)
	case *messages.ListMCP:
		c.listServers(from)
	case *messages.ReconnectMCP:
		c.reconnect(from, r)
	case *messages.StopWorkflow:
		c.stopWorkflow(from, r.SubagentID)
	case *messages.RemoveQueued:
		c.reply(from, messages.QueueRemoved{SessionID: c.id, PromptID: r.PromptID, Removed: c.removeQueued(r.PromptID)})
	default:
		c.refuse(from, rpcerr.Unrouted("chat", request))
	}
	return c.finish()
}

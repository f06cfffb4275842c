package chat

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// MayMove refuses to pull the folder from under an agent at work, or to point a chat at another that may do more than the caller.
func (c *Chat) MayMove(caller Caller) *messages.Error {
	switch refusal := cmp.Or(c.closing, c.readOnly(&messages.SetCwd{})); {
	case refusal != nil:
		return refusal
	case !c.Exists():
		return rpcerr.NoSession(c.id)
	case !caller.mayGivePolicy(c.Row.Policy) || !caller.mayGiveMode(c.Row.CurrentModeID):
		return personRequired("move a chat that may do more than the caller")
	case caller.WebRights && !c.asksFirst():
		return rpcerr.Params("policy.origin_refused", "with web rights, only a chat that asks before it acts can be moved; set its policy and mode so first")
	case c.occupied() || c.Process.Phase == starting:
		return rpcerr.Refused("busy", "the agent is at work in its folder; wait for it, or stop the chat first")
	}
	return nil
}

func (s *State) asksFirst() bool {
	return (s.Row.Policy == messages.PolicyAsk || s.Row.Policy == messages.PolicyDenyAll) && (s.Row.CurrentModeID == "" || rights.ModeAsks(s.Row.CurrentModeID))
}

// Move changes the chat's folder. An agent cannot follow, so the next prompt starts another that resumes the conversation.
func (c *Chat) Move(from Ticket, caller Caller, to record.Moved) Step {
	if refusal := c.MayMove(caller); refusal != nil {
		c.refuse(from, refusal)
		return c.finish()
	}
	if to.Cwd != c.Row.Cwd || (to.Worktree == nil) != (c.Row.Worktree == nil) {
		home := c.conversationsFolder()
		c.log(record.KindMoved, to)
		c.partFrom(home)
	}
	c.Process.Outdated = true // also for the same path, which may be a new folder
	c.reply(from, c.Summary())
	return c.finish()
}

// conversationsFolder is the only folder in which the agent can go on with its conversation, or "" if any will do.
// OpenCode opens one from elsewhere without a word, and then hangs at its first tool call. ACP does not say.
func (s *State) conversationsFolder() string {
	if info := s.Agent.AgentInfo; info != nil && strings.EqualFold(info.Name, "opencode") {
		return s.Row.Cwd
	}
	return ""
}

// partFrom gives up a conversation that cannot leave its folder, so that the agent gets a recap in its place.
func (c *Chat) partFrom(folder string) {
	if folder != "" && folder != c.Row.Cwd && c.Resume.ID != "" {
		c.log(record.KindContextLost, record.ContextLost{Reason: "the agent cannot take a conversation to another folder"})
	}
}

// LoseFolder ends an agent whose folder has gone, once it is idle. So a prompt fails, and says why, rather than run nowhere.
func (c *Chat) LoseFolder() { c.Process.Outdated = true }

func (s *State) move(to record.Moved) {
	s.Row.Cwd, s.Row.Worktree, s.Row.BaseCommit = to.Cwd, to.Worktree, to.BaseCommit
}

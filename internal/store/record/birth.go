package record

import "github.com/acpmux-actors/acpmux-actors/messages"

// The kinds that begin a chat, or put it in another folder.
const (
	KindCreated = "created"
	KindForked  = "forked"
	KindMoved   = "moved"
)

var birthKinds = []Kind{
	kind[Created](KindCreated, durable, noGroup, asItself),
	kind[Forked](KindForked, durable, Transcript, asItself),
	kind[Moved](KindMoved, durable, Transcript|Stirring, asItself),
}

// Created opens a log.
type Created struct {
	SessionID string          `json:"sessionId"`
	Name      string          `json:"name"`
	Harness   string          `json:"harness"`
	Family    string          `json:"family"`
	Cwd       string          `json:"cwd"`
	Policy    messages.Policy `json:"policy"`
	Settings
	Tags []string `json:"tags,omitempty"`
	// BudgetUSD is the chat's own, and DrawsOn holds the ids of the other chats whose budgets it spends from.
	BudgetUSD float64            `json:"budgetUsd,omitzero"`
	DrawsOn   []string           `json:"drawsOn,omitempty"`
	OnLimit   messages.OnLimit   `json:"onLimit,omitzero"`
	Priority  messages.Priority  `json:"priority,omitzero"`
	Worktree  *messages.Worktree `json:"worktree,omitzero"`
	// BaseCommit is what was checked out in its folder.
	BaseCommit string `json:"baseCommit,omitzero"`
	// LeadID, Leads and TeamDepth are as in [messages.Summary].
	LeadID    string   `json:"leadId,omitzero"`
	Leads     []string `json:"leads,omitempty"`
	TeamDepth int      `json:"teamDepth,omitzero"`
	// Ephemeral chats are deleted once their maker has gone.
	Ephemeral bool `json:"ephemeral,omitzero"`
	// Source is set for a chat that is adopted or watched.
	Source *Source `json:"source,omitzero"`
}

// Forked follows the records copied from a parent. What waited or ran there stays there.
type Forked struct {
	Created
	ParentID   string `json:"parentId"`
	ParentName string `json:"parentName"`
	// From is the agent's conversation to copy, up to its own mark At.
	From string `json:"from,omitzero"`
	At   string `json:"at,omitzero"`
	// OnlyIn is set if the agent can open that conversation in no other folder.
	OnlyIn string `json:"onlyIn,omitzero"`
}

// Moved is a change of folder. Its fields are as in [Created].
type Moved struct {
	Cwd        string             `json:"cwd"`
	Worktree   *messages.Worktree `json:"worktree,omitzero"`
	BaseCommit string             `json:"baseCommit,omitzero"`
}

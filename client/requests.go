package client

import (
	"context"
	"encoding/json"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func call[Result any](ctx context.Context, c *Client, req messages.Request) (*Result, error) {
	result := new(Result)
	if err := c.Call(ctx, req, result); err != nil {
		return nil, err
	}
	return result, nil
}

// NewChat creates a chat, starts its agent and attaches to it.
func (c *Client) NewChat(ctx context.Context, req messages.NewChat) (*messages.Opened, error) {
	return call[messages.Opened](ctx, c, req)
}

// Fork copies a chat up to its last finished turn and attaches to the copy.
func (c *Client) Fork(ctx context.Context, req messages.Fork) (*messages.Opened, error) {
	return call[messages.Opened](ctx, c, req)
}

// Prompt sends a message and returns when its turn has ended. The reply arrives as events.
func (c *Client) Prompt(ctx context.Context, req messages.Prompt) (*messages.PromptResult, error) {
	return call[messages.PromptResult](ctx, c, req)
}

// Cancel ends the running turn, if there is one.
func (c *Client) Cancel(ctx context.Context, req messages.Cancel) error {
	return c.Call(ctx, req, nil)
}

// SetMode changes the agent's mode and returns the agent's answer.
func (c *Client) SetMode(ctx context.Context, req messages.SetMode) (json.RawMessage, error) {
	var answer json.RawMessage
	err := c.Call(ctx, req, &answer)
	return answer, err
}

// SetModel changes the agent's model and returns the agent's answer.
func (c *Client) SetModel(ctx context.Context, req messages.SetModel) (json.RawMessage, error) {
	var answer json.RawMessage
	err := c.Call(ctx, req, &answer)
	return answer, err
}

// SetConfigOption changes one of the agent's options and returns the agent's answer.
func (c *Client) SetConfigOption(ctx context.Context, req messages.SetConfigOption) (json.RawMessage, error) {
	var answer json.RawMessage
	err := c.Call(ctx, req, &answer)
	return answer, err
}

// GetStatus reports how the daemon is doing.
func (c *Client) GetStatus(ctx context.Context, req messages.GetStatus) (*messages.DaemonStatus, error) {
	return call[messages.DaemonStatus](ctx, c, req)
}

// ListHarnesses lists the agents that can be run.
func (c *Client) ListHarnesses(ctx context.Context, req messages.ListHarnesses) (*messages.HarnessList, error) {
	return call[messages.HarnessList](ctx, c, req)
}

// Shutdown asks the daemon to stop. It returns before the daemon is gone.
func (c *Client) Shutdown(ctx context.Context, req messages.Shutdown) (*messages.ShuttingDown, error) {
	return call[messages.ShuttingDown](ctx, c, req)
}

// ListChats reads a page of the chat list.
func (c *Client) ListChats(ctx context.Context, req messages.ListChats) (*messages.ChatList, error) {
	return call[messages.ChatList](ctx, c, req)
}

// WatchChats subscribes to changes of the chat list and reads a page of it.
func (c *Client) WatchChats(ctx context.Context, req messages.WatchChats) (*messages.ChatList, error) {
	return call[messages.ChatList](ctx, c, req)
}

// Wait blocks until a chat is in one of some states.
func (c *Client) Wait(ctx context.Context, req messages.Wait) (*messages.Waited, error) {
	return call[messages.Waited](ctx, c, req)
}

// GetInfo returns everything known about a chat.
func (c *Client) GetInfo(ctx context.Context, req messages.GetInfo) (*messages.Detail, error) {
	return call[messages.Detail](ctx, c, req)
}

// Rename gives a chat another name.
func (c *Client) Rename(ctx context.Context, req messages.Rename) (*messages.Summary, error) {
	return call[messages.Summary](ctx, c, req)
}

// Kill ends a chat's agent, and with Purge deletes the chat.
func (c *Client) Kill(ctx context.Context, req messages.Kill) (*messages.Killed, error) {
	return call[messages.Killed](ctx, c, req)
}

// SetPolicy changes a chat's permission policy.
func (c *Client) SetPolicy(ctx context.Context, req messages.SetPolicy) (*messages.Summary, error) {
	return call[messages.Summary](ctx, c, req)
}

// RespondPermission answers a pending request. The first answer wins.
func (c *Client) RespondPermission(ctx context.Context, req messages.RespondPermission) error {
	return c.Call(ctx, req, nil)
}

// Attach subscribes to a chat's new records and reads a page of its log.
func (c *Client) Attach(ctx context.Context, req messages.Attach) (*messages.Attached, error) {
	return call[messages.Attached](ctx, c, req)
}

// Detach ends a subscription. The chat goes on.
func (c *Client) Detach(ctx context.Context, req messages.Detach) error {
	return c.Call(ctx, req, nil)
}

// ReadEvents reads a page of a chat's log.
func (c *Client) ReadEvents(ctx context.Context, req messages.ReadEvents) (*messages.Page, error) {
	return call[messages.Page](ctx, c, req)
}

// GetBlob fetches an image or file of a prompt.
func (c *Client) GetBlob(ctx context.Context, req messages.GetBlob) (*messages.Blob, error) {
	return call[messages.Blob](ctx, c, req)
}

// EditQueue changes what waits in a chat.
func (c *Client) EditQueue(ctx context.Context, req messages.EditQueue) (*messages.QueueEdited, error) {
	return call[messages.QueueEdited](ctx, c, req)
}

// RemoveQueued takes a prompt out of the queue.
func (c *Client) RemoveQueued(ctx context.Context, req messages.RemoveQueued) (*messages.QueueRemoved, error) {
	return call[messages.QueueRemoved](ctx, c, req)
}

// ListWorkflows lists the workflows of every chat.
func (c *Client) ListWorkflows(ctx context.Context, req messages.ListWorkflows) (*messages.WorkflowList, error) {
	return call[messages.WorkflowList](ctx, c, req)
}

// StopWorkflow asks a chat's agent to end a workflow.
func (c *Client) StopWorkflow(ctx context.Context, req messages.StopWorkflow) error {
	return c.Call(ctx, req, nil)
}

// ReconnectMCP restarts one of an agent's MCP servers.
func (c *Client) ReconnectMCP(ctx context.Context, req messages.ReconnectMCP) error {
	return c.Call(ctx, req, nil)
}

// ReadTranscript reads a page of a chat as people see it.
func (c *Client) ReadTranscript(ctx context.Context, req messages.ReadTranscript) (*messages.Transcript, error) {
	return call[messages.Transcript](ctx, c, req)
}

// Find searches a chat as it is drawn.
func (c *Client) Find(ctx context.Context, req messages.Find) (*messages.Found, error) {
	return call[messages.Found](ctx, c, req)
}

// TakeOver makes a watched chat one that takes prompts.
func (c *Client) TakeOver(ctx context.Context, req messages.TakeOver) (*messages.Summary, error) {
	return call[messages.Summary](ctx, c, req)
}

// GetWebAccess returns the links to the page.
func (c *Client) GetWebAccess(ctx context.Context, req messages.GetWebAccess) (*messages.WebAccess, error) {
	return call[messages.WebAccess](ctx, c, req)
}

// ServeFleet founds a fleet on this host.
func (c *Client) ServeFleet(ctx context.Context, req messages.ServeFleet) (*messages.Fleet, error) {
	return call[messages.Fleet](ctx, c, req)
}

// InviteHost makes a new member's credential.
func (c *Client) InviteHost(ctx context.Context, req messages.InviteHost) (*messages.Invitation, error) {
	return call[messages.Invitation](ctx, c, req)
}

// JoinFleet joins a fleet.
func (c *Client) JoinFleet(ctx context.Context, req messages.JoinFleet) (*messages.Fleet, error) {
	return call[messages.Fleet](ctx, c, req)
}

// RevokeHost cuts a member off.
func (c *Client) RevokeHost(ctx context.Context, req messages.RevokeHost) (*messages.Fleet, error) {
	return call[messages.Fleet](ctx, c, req)
}

// LeaveFleet leaves the fleet.
func (c *Client) LeaveFleet(ctx context.Context, req messages.LeaveFleet) (*messages.Fleet, error) {
	return call[messages.Fleet](ctx, c, req)
}

// GetFleet describes the fleet.
func (c *Client) GetFleet(ctx context.Context, req messages.GetFleet) (*messages.Fleet, error) {
	return call[messages.Fleet](ctx, c, req)
}

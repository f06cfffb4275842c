package chat

import (
	"fmt"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ask is a request to the process that runs now. Unlike a setting, it never starts one, and it ends with that process.
type ask struct {
	Key     string      `json:"key"`
	Command agent.Named `json:"command"`
	// RequestID is the client's name for it, if any.
	RequestID string `json:"requestId"`
	tickets   []Ticket
}

// patienceFor is how long the agent may take to answer.
func patienceFor(command agent.Command) time.Duration {
	switch command.(type) {
	case agent.Reconnect:
		return 30 * time.Second
	case agent.ListServers:
		return 3 * time.Second
	case agent.SendNow:
		return 10 * time.Second
	case agent.StopSubagent:
		return 40 * time.Second // it may wait behind a reconnect
	}
	panic(fmt.Sprintf("%T is no ask", command))
}

func (c *Chat) ask(from Ticket, key, requestID string, command agent.Command) {
	c.Asks = append(c.Asks, ask{key, agent.Named{Command: command}, requestID, []Ticket{from}})
	c.tell(command)
	c.setAlarm(alarmAsk, key, patienceFor(command))
}

func (c *Chat) askIndex(key string) int {
	return slices.IndexFunc(c.Asks, func(a ask) bool { return a.Key == key })
}

// endAsk reports whether the key was that of a pending ask.
func (c *Chat) endAsk(key string, err *messages.Error) bool {
	i := c.askIndex(key)
	if i < 0 {
		return false
	}
	a := c.Asks[i]
	c.Asks = slices.Delete(c.Asks, i, i+1)
	c.setAlarm(alarmAsk, key, 0)
	var result any = messages.Empty{}
	switch command := a.Command.Command.(type) {
	case agent.Reconnect:
		c.reconnected(a.RequestID, command.Server, err)
	case agent.ListServers:
		result, err = c.serverList(err), nil
	case agent.SendNow:
		result, err = c.hurried(command.PromptID, err), nil
	}
	for _, ticket := range a.tickets {
		c.answer(ticket, result, err)
	}
	return true
}

func (c *Chat) answer(to Ticket, result any, err *messages.Error) {
	if err != nil {
		c.refuse(to, err)
	} else {
		c.reply(to, result)
	}
}

func (c *Chat) askTimedOut(key string) {
	if i := c.askIndex(key); i >= 0 {
		timeout := patienceFor(c.Asks[i].Command.Command)
		c.endAsk(key, rpcerr.With(rpcerr.Internal("deadline_exceeded", "the agent did not answer within %s", timeout),
			jsonx.Object{"timeoutMs": timeout.Milliseconds()}))
	}
}

func (c *Chat) failAsks(err *messages.Error) {
	for len(c.Asks) > 0 {
		c.endAsk(c.Asks[0].Key, err)
	}
}

func (c *Chat) stopWorkflow(from Ticket, id string) {
	if c.Subagents[id] == nil || c.Process.Phase != up {
		c.refuse(from, rpcerr.New(messages.CodeNotFound, "workflows.not_running", "the chat runs no workflow %q", id))
		return
	}
	key := c.newID()
	c.ask(from, key, "", agent.StopSubagent{Key: key, ID: id})
}

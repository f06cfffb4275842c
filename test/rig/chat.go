package rig

import (
	"cmp"
	"slices"
	"strings"
	"syscall"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Chat is one chat as one client sees it.
type Chat struct {
	ID string
	c  *Client
}

// Create makes a chat in Work, on the rig's harness unless the options name another.
func (c *Client) Create(options messages.ChatOptions, servers ...*MCPServer) *Chat {
	c.rig.t.Helper()
	options.Harness = cmp.Or(options.Harness, c.rig.Harness)
	request := messages.NewChat{Cwd: c.rig.Work, Options: options}
	for _, server := range servers {
		request.MCPServers = append(request.MCPServers, []byte(server.Config))
	}
	return &Chat{Ask[messages.Opened](c, request).SessionID, c}
}

// Named makes a chat with default options.
func (c *Client) Named(name string) *Chat {
	c.rig.t.Helper()
	return c.Create(messages.ChatOptions{Name: name})
}

// Find returns a chat without attaching to it.
func (c *Client) Find(name string) *Chat {
	c.rig.t.Helper()
	return &Chat{Ask[messages.Detail](c, messages.GetInfo{SessionID: name}).SessionID, c}
}

// Follow attaches to a chat's records as they are stored.
func (c *Client) Follow(name string) *Chat {
	c.rig.t.Helper()
	return &Chat{Ask[messages.Attached](c, messages.Attach{SessionID: name, EventStream: true}).Session.SessionID, c}
}

// Info returns the chat's present state.
func (ch *Chat) Info() messages.Detail {
	ch.c.rig.t.Helper()
	return Ask[messages.Detail](ch.c, messages.GetInfo{SessionID: ch.ID})
}

// Log reads the whole log, or its records of some kinds.
func (ch *Chat) Log(kinds ...string) Records {
	ch.c.rig.t.Helper()
	var all Records
	for after := int64(0); ; after = all[len(all)-1].Seq {
		page := Ask[messages.Page](ch.c, messages.ReadEvents{SessionID: ch.ID, Paging: messages.Paging{AfterSeq: &after, Kinds: kinds}})
		all = append(all, page.Events...)
		if !page.HasMore {
			return all
		}
	}
}

// Seen returns the records that the client has been sent.
func (ch *Chat) Seen() Records {
	var seen Records
	for _, r := range Events[*messages.Record](ch.c) {
		if r.SessionID == ch.ID {
			seen = append(seen, *r)
		}
	}
	return seen
}

// Await returns the first record of a kind that the client is sent, among those whose msg holds all the texts.
func (ch *Chat) Await(kind string, texts ...string) messages.Record {
	ch.c.rig.t.Helper()
	return *Await(ch.c, func(r *messages.Record) bool {
		return r.SessionID == ch.ID && r.Kind == kind &&
			!slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(r.Msg), text) })
	})
}

// Until waits for one of the states of [messages.Wait].
func (ch *Chat) Until(states ...string) messages.WaitedChat {
	ch.c.rig.t.Helper()
	return Ask[messages.Waited](ch.c, messages.Wait{Sessions: []string{ch.ID}, Until: states}).Sessions[0]
}

// Pending waits for a permission request and returns it.
func (ch *Chat) Pending() messages.PendingPermission {
	ch.c.rig.t.Helper()
	ch.Until(messages.UntilPermission, messages.UntilReady)
	pending := ch.Info().Pending
	require.NotEmpty(ch.c.rig.t, pending, "the turn ended without asking:\n%s", ch.c.lastRecords())
	return pending[0]
}

// Answer is the request that picks an option of a pending permission.
func (ch *Chat) Answer(pending messages.PendingPermission, option string) messages.RespondPermission {
	return messages.RespondPermission{SessionID: ch.ID, PermissionID: pending.PermissionID, OptionID: option}
}

// KillAgent is kill -9 of the chat's agent. It returns once the daemon has noticed.
func (ch *Chat) KillAgent() {
	ch.c.rig.t.Helper()
	info := ch.Info()
	ch.c.rig.Signal(info.AgentPID, syscall.SIGKILL)
	Await(ch.c, func(r *messages.Record) bool {
		return r.SessionID == ch.ID && r.Seq > info.LastSeq && r.Kind == record.KindExited
	})
}

// Prompt is the request that sends text under a prompt id, which may be empty.
func (ch *Chat) Prompt(id, text string) messages.Prompt {
	return messages.Prompt{SessionID: ch.ID, Blocks: messages.Text(text), Options: messages.PromptOptions{PromptID: id}}
}

// Say runs a turn and returns the reply.
func (ch *Chat) Say(text string) string {
	ch.c.rig.t.Helper()
	return ch.Send(text).Reply()
}

// Send returns once text is accepted.
func (ch *Chat) Send(text string) *Sent {
	ch.c.rig.t.Helper()
	return ch.Submit(ch.Prompt("", text))
}

// Steer returns once text, with any other blocks, has gone into the running turn.
func (ch *Chat) Steer(text string, more ...messages.Block) *Sent {
	ch.c.rig.t.Helper()
	prompt := ch.Prompt("", text)
	prompt.Blocks, prompt.Options.Steer, prompt.Options.SteerOnly = append(prompt.Blocks, more...), true, true
	return ch.Submit(prompt)
}

// Submit returns once a prompt is accepted.
func (ch *Chat) Submit(prompt messages.Prompt) *Sent {
	ch.c.rig.t.Helper()
	prompt.Options.PromptID = cmp.Or(prompt.Options.PromptID, uuid.NewString())
	earlier := len(Events[*messages.PromptAccepted](ch.c))
	pending, err := ch.c.Start(ch.c.rig.Context(), prompt)
	require.NoError(ch.c.rig.t, err)
	ctx, stop := ch.c.rig.until(pending.Done())
	defer stop()
	event, ok := ch.c.events.Await(ctx, func(event messages.Event) bool {
		accepted, ok := event.(*messages.PromptAccepted)
		if ok {
			earlier--
		}
		return ok && earlier < 0 && accepted.PromptID == prompt.Options.PromptID
	})
	if !ok {
		ch.c.rig.t.Fatalf("the prompt was not accepted: %v", pending.Wait(ch.c.rig.Context(), nil))
	}
	return &Sent{*event.(*messages.PromptAccepted), ch, pending}
}

// Sent is an accepted prompt.
type Sent struct {
	messages.PromptAccepted
	chat    *Chat
	pending *client.Pending
}

// Edit applies an operation of [messages.EditQueue] to the prompt.
func (s *Sent) Edit(op string) messages.QueueEdited {
	s.chat.c.rig.t.Helper()
	return Ask[messages.QueueEdited](s.chat.c, messages.EditQueue{SessionID: s.SessionID, PromptID: s.PromptID, Op: op})
}

// Result waits for an ending that must not be a failure.
func (s *Sent) Result() messages.PromptResult {
	r := s.chat.c.rig
	r.t.Helper()
	var result messages.PromptResult
	require.NoError(r.t, s.pending.Wait(r.Context(), &result), s.chat.c.lastRecords())
	return result
}

// Failure waits for an ending that must be a failure.
func (s *Sent) Failure() *messages.Error {
	r := s.chat.c.rig
	r.t.Helper()
	var failure *messages.Error
	require.ErrorAs(r.t, s.pending.Wait(r.Context(), nil), &failure, s.chat.c.lastRecords())
	return failure
}

// Reply waits for the turn to complete, and returns the text that came before the result.
func (s *Sent) Reply() string {
	s.chat.c.rig.t.Helper()
	result := s.Result()
	require.Equal(s.chat.c.rig.t, "end_turn", result.StopReason)
	turn := s.chat.Seen().After(result.Outcome.TurnSeq)
	if end := slices.Index(turn.Kinds(), record.KindTurnEnd); end >= 0 {
		turn = turn[:end]
	}
	return turn.Text()
}

// ToolCall is the prompt that has the scripted model call a tool.
func ToolCall(name string, input jsonx.Object) string {
	return "TOOL " + name + " " + string(jsonx.Must(input))
}

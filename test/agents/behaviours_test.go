package agents

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// answer picks the pending permission's option of a kind. Option ids differ between agents.
func (s scene) answer(t *testing.T, kind string) {
	t.Helper()
	pending := s.chat.Pending()
	options := pending.Request.Options
	i := slices.IndexFunc(options, func(o messages.PermissionOption) bool { return o.Kind == kind })
	require.NotEqual(t, -1, i, "no %s among %v", kind, options)
	s.client.Do(s.chat.Answer(pending, options[i].OptionID))
}

// hold starts a turn, and returns once its reply waits at the gate.
func (s scene) hold(gate string) *rig.Sent {
	turn := s.chat.Send("GATE " + gate)
	s.chat.Await(record.KindMessageChunk, "Waiting.")
	return turn
}

func answersAPrompt(t *testing.T, s scene) {
	assert.Equal(t, "Echo: hello, wörld", s.chat.Say("hello, wörld"))
	assert.Len(t, s.rig.Model.Runs("hello, wörld"), 1)
	assert.Equal(t, s.id, s.chat.Info().Harness)
	assert.Equal(t, s.steers, s.chat.Info().Steering)
}

func runsAnAllowedTool(t *testing.T, s scene) {
	turn := s.chat.Send("BASH touch allowed")
	s.chat.Pending()
	assert.NoFileExists(t, s.rig.Path("allowed"))
	s.answer(t, "allow_once")
	assert.Contains(t, turn.Reply(), "Done. Result:")
	assert.FileExists(t, s.rig.Path("allowed"))
	assert.Subset(t, s.chat.Seen().Kinds(), []string{record.KindToolCall, record.KindPermissionDecision, record.KindToolCallUpdate})
}

func skipsARejectedTool(t *testing.T, s scene) {
	turn := s.chat.Send("BASH touch rejected")
	s.answer(t, "reject_once")
	turn.Result()
	assert.NoFileExists(t, s.rig.Path("rejected"))
}

func cancelsATurn(t *testing.T, s scene) { s.cancel(t, s.hold("never")) }

func cancelsWhileAsking(t *testing.T, s scene) {
	turn := s.chat.Send("BASH touch cancelled")
	s.chat.Pending()
	s.cancel(t, turn)
	assert.Empty(t, s.chat.Info().Pending)
	assert.NoFileExists(t, s.rig.Path("cancelled"))
}

func (s scene) cancel(t *testing.T, turn *rig.Sent) {
	t.Helper()
	pid := s.chat.Info().AgentPID
	s.client.Do(messages.Cancel{SessionID: s.chat.ID})
	assert.Equal(t, "cancelled", turn.Result().StopReason)
	assert.Equal(t, "still here", s.chat.Say("SAY still here"))
	assert.Equal(t, pid, s.chat.Info().AgentPID, "the agent obeyed, and was not replaced")
}

func failsOnAModelError(t *testing.T, s scene) {
	assert.Contains(t, s.chat.Send("HTTP 400").Failure().Message, "mock 400")
	assert.Equal(t, "better", s.chat.Say("SAY better"))
	if s.id != claude.id { // which can take a prompt back
		requests, starts := s.rig.Model.Requests(), rig.Payloads[record.AgentUp](t, s.chat.Log(record.KindStarted))
		kept := slices.ContainsFunc(requests, func(r modelserver.Request) bool {
			return slices.Contains(r.History, "HTTP 400") && slices.Contains(r.History, "SAY better")
		})
		assert.Equal(t, kept, starts[0].KeepsRejected, "whether the prompt stays in the conversation")
	}
}

func runsQueuedPromptsInOrder(t *testing.T, s scene) {
	turn := s.hold("queue")
	second, third := s.chat.Send("second in line"), s.chat.Send("third in line")
	assert.Equal(t, []int{1, 2}, []int{second.Position, third.Position})
	s.rig.Model.Open("queue")
	assert.Equal(t, "Waiting. Passed.", turn.Reply())
	assert.Equal(t, "Echo: second in line", second.Reply())
	assert.Equal(t, "Echo: third in line", third.Reply())
}

func (s scene) steer(text string) *rig.Sent {
	prompt := s.chat.Prompt("", text)
	prompt.Options.Steer = true
	return s.chat.Submit(prompt)
}

func steersOrQueues(t *testing.T, s scene) {
	turn := s.chat.Send("BASH touch steered")
	s.chat.Pending()
	steer := s.steer("use tabs")
	if s.steers && !s.withdraws {
		steer.Result() // the agent has it
	}
	s.answer(t, "allow_once")
	if !s.steers {
		assert.Equal(t, "queued", steer.State)
		assert.NotContains(t, turn.Reply(), "use tabs")
		assert.Equal(t, "Echo: use tabs", steer.Reply())
		return
	}
	assert.Equal(t, "steered", steer.Result().StopReason)
	assert.Equal(t, turn.TurnID, steer.Result().Outcome.TurnID)
	assert.Equal(t, 1, strings.Count(turn.Reply(), "use tabs"))
}

func withdrawsOrSaysNo(t *testing.T, s scene) {
	turn := s.hold("withdraw")
	steer := s.steer("regretted words")
	assert.Equal(t, s.withdraws, steer.Edit(messages.OpWithdraw).OK)
	s.rig.Model.Open("withdraw")
	turn.Result()
	steer.Result()
	s.chat.Say("next")
	assert.Equal(t, !s.withdraws, s.rig.Model.Saw("regretted words"))
}

func reconnectsOrSaysNo(t *testing.T, s scene) {
	s.chat.Say("wake up")
	reconnect := messages.ReconnectMCP{SessionID: s.chat.ID, Server: "db"}
	if s.reconnects {
		s.client.Do(reconnect)
	} else {
		assert.Equal(t, "mcp.unsupported", s.client.Refused(reconnect).Reason())
	}
	assert.NotEmpty(t, s.rig.Processes("mcp-db"), "the agent was given the chat's server")
}

func resumesAfterItsAgentIsKilled(t *testing.T, s scene) {
	s.resumes(t, "walrus", func() *rig.Chat {
		s.chat.KillAgent()
		return s.chat
	})
}

func failsTheTurnOfAKilledAgent(t *testing.T, s scene) {
	s.resumes(t, "heron", func() *rig.Chat {
		turn := s.hold("killed")
		s.chat.KillAgent()
		assert.Equal(t, messages.CodeInternal, turn.Failure().Code)
		return s.chat
	})
	assert.Len(t, s.rig.Model.Runs("GATE killed"), 1)
}

func goesOnThroughARestart(t *testing.T, s scene) {
	send := s.rig.Start("send", s.chat.ID, "GATE restart")
	send.AwaitStdout("Waiting.")
	pid := s.chat.Info().AgentPID
	s.rig.OK("daemon", "restart")
	s.rig.Model.Open("restart")

	result := send.Wait()
	assert.Zero(t, result.Code, result.Stderr)
	assert.Equal(t, "Waiting. Passed.\n", result.Stdout)
	assert.Equal(t, pid, s.rig.Dial().Follow(s.chat.ID).Info().AgentPID)
	assert.Len(t, s.rig.Model.Runs("GATE restart"), 1)
}

func resumesAfterTheHostIsKilled(t *testing.T, s scene) {
	s.resumes(t, "otter", func() *rig.Chat {
		s.rig.Crash()
		return s.rig.Up().Follow(s.chat.ID)
	})
}

// resumes checks that a word said before a kill is still in the agent's own conversation, and in the log only once.
func (s scene) resumes(t *testing.T, word string, kill func() *rig.Chat) {
	t.Helper()
	s.chat.Say("remember the " + word)
	before := s.chat.Info()
	chat := kill()
	killed := chat.Info().LastSeq
	assert.Equal(t, "back", chat.Say("SAY back"))

	runs := s.rig.Model.Runs("SAY back")
	require.NotEmpty(t, runs)
	assert.Contains(t, runs[len(runs)-1].History, "remember the "+word)
	assert.NotEqual(t, before.AgentPID, chat.Info().AgentPID)
	assert.Equal(t, before.AgentSessionID, chat.Info().AgentSessionID)

	since := chat.Log().After(killed)
	assert.Contains(t, since.Kinds(), record.KindResumed)
	assert.Equal(t, "back", since.Text())
	for _, kind := range []string{record.KindContextLost, record.KindToolCall, record.KindToolCallUpdate, "user_message_chunk"} {
		assert.NotContains(t, since.Kinds(), kind)
	}
}

func forksAConversation(t *testing.T, s scene) {
	s.chat.Say("remember the badger")
	child := s.client.Find(rig.Ask[messages.Opened](s.client, messages.Fork{SessionID: s.chat.ID}).SessionID)
	assert.Contains(t, child.Say("HISTORY"), "remember the badger | HISTORY")
	assert.NotEqual(t, s.chat.Info().AgentSessionID, child.Info().AgentSessionID)
}

func runsAWorkflow(t *testing.T, s scene) {
	s.client.Do(messages.SetPolicy{SessionID: s.chat.ID, Policy: messages.PolicyApproveAll})
	s.chat.Say(`WORKFLOW audit gate=audit {"pr":12}`)
	s.rig.Model.Open("audit")
	s.chat.Await(record.KindSubagentState, messages.WorkCompleted)

	s.chat.Await(record.KindMessageChunk, "Noted")
	listed := rig.Ask[messages.WorkflowList](s.client, messages.ListWorkflows{IncludeEnded: true}).Workflows
	require.Len(t, listed, 1)
	assert.Equal(t, "audit", listed[0].Name)
	assert.JSONEq(t, `{"pr":12}`, string(listed[0].Args))
}

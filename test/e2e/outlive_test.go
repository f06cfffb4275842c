package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// A way takes the daemon away and brings one back. It calls meanwhile with no daemon there, if there is such a moment.
type way func(t *testing.T, r *rig.Rig, meanwhile func())

var ways = map[string]way{
	"restart": func(t *testing.T, r *rig.Rig, meanwhile func()) {
		restart := r.Start("daemon", "restart")
		meanwhile()
		result := restart.Wait()
		require.Zero(t, result.Code, result.Stderr)
	},
	"crash": func(_ *testing.T, r *rig.Rig, meanwhile func()) {
		r.SignalDaemon(syscall.SIGKILL)
		meanwhile()
		r.StartDaemon()
	},
}

// survivor is the chat "a", whose agent must outlive every daemon.
type survivor struct {
	*testing.T
	r    *rig.Rig
	c    *rig.Client
	chat *rig.Chat
	way  way
	pid  int
}

func patientRig(r *rig.Rig) *rig.Rig {
	r.Configure(jsonx.Object{"agentGraceMs": rig.Patience.Milliseconds()})
	return r
}

func newSurvivor(t *testing.T, r *rig.Rig, way way, servers ...*rig.MCPServer) *survivor {
	c := patientRig(r).Up()
	chat := c.Create(messages.ChatOptions{Name: "a"}, servers...)
	return &survivor{t, r, c, chat, way, chat.Info().AgentPID}
}

func (s *survivor) outlive(meanwhile func()) {
	s.Helper()
	s.way(s.T, s.r, meanwhile)
	s.c = s.r.Dial()
	s.chat = s.c.Follow("a")
	require.Equal(s, s.pid, s.chat.Info().AgentPID, "the same process goes on")
}

func (s *survivor) allow() {
	s.Helper()
	pending := s.chat.Pending()
	i := slices.IndexFunc(pending.Request.Options, func(o messages.PermissionOption) bool { return o.Kind == "allow_once" })
	s.c.Do(s.chat.Answer(pending, pending.Request.Options[i].OptionID))
}

func (s *survivor) streamsOnAndRunsItsQueue() {
	send := s.r.Start("send", "a", "GATE streaming")
	send.AwaitStdout("Waiting.")
	queued := s.r.Start("send", "a", "SAY queued")
	queued.AwaitStderr("queued")
	before := s.chat.Info().Turn.TurnSeq
	wait := s.r.Start("wait") // if its greeting were cut off, it would start a daemon of its own
	awaitStatus(s.T, s.c, func(status *messages.DaemonStatus) bool { return status.Waits == 1 })
	s.outlive(func() { s.r.Model.Open("streaming") })

	assert.Equal(s, rig.Result{Stdout: "Waiting. Passed.\n"}, send.Wait())
	assert.Equal(s, "queued\n", queued.Wait().Stdout)
	assert.Zero(s, wait.Wait().Code)
	assert.Equal(s, "Waiting. Passed.queued", s.chat.Log().After(before).Text())
	assert.Len(s, s.r.Model.Runs("GATE streaming"), 1)
}

func (s *survivor) takesAnAnswerToAnEarlierPermission() {
	send := s.r.Start("send", "-q", "a", "BASH touch allowed")
	s.chat.Until(messages.UntilPermission)
	asked := s.chat.Pending()
	s.outlive(func() {})

	assert.Equal(s, asked, s.chat.Pending())
	assert.NoFileExists(s, s.r.Path("allowed"))
	s.allow()
	assert.Contains(s, send.Wait().Stdout, "Done. Result:")
	assert.FileExists(s, s.r.Path("allowed"))
}

func (s *survivor) obeysACancel() {
	s.chat.Submit(s.chat.Prompt("cancelled", "GATE never"))
	s.r.Model.Await(s.r.Context(), func(modelserver.Request) bool { return len(s.r.Model.Runs("GATE never")) > 0 })
	s.outlive(func() {})
	turn := s.chat.Submit(s.chat.Prompt("cancelled", "GATE never"))
	s.c.Do(messages.Cancel{SessionID: "a"})
	assert.Equal(s, "cancelled", turn.Result().StopReason)
}

func (s *survivor) givesBackAnUnreadSteer() {
	turn := s.chat.Prompt("steered", "GATE steered")
	s.chat.Submit(turn)
	s.chat.Await(record.KindMessageChunk, "Waiting.")
	taken, left := s.chat.Steer("taken back"), s.chat.Steer("SAY left in")
	s.outlive(func() {})

	assert.Len(s, s.chat.Info().Steers, 2)
	edited := rig.Ask[messages.QueueEdited](s.c, messages.EditQueue{SessionID: "a", Op: messages.OpWithdraw, PromptID: taken.PromptID})
	assert.True(s, edited.OK)
	assert.Equal(s, messages.Text("taken back"), edited.Prompt)
	s.r.Model.Open("steered")
	assert.Equal(s, "steered", s.chat.Submit(s.chat.Prompt(left.PromptID, "SAY left in")).Result().StopReason)
	s.chat.Until(messages.UntilReady)
	assert.False(s, s.r.Model.Saw("taken back"))
	assert.Len(s, s.r.Model.Runs("SAY left in"), 1)
}

func (s *survivor) finishesItsWorkflow() {
	s.c.Do(messages.SetPolicy{SessionID: "a", Policy: messages.PolicyApproveAll})
	s.chat.Say(`WORKFLOW audit gate=work {"pr":12}`)
	before := awaitWorkflow(s.c, s.chat, working)
	watch := s.r.Start("workflows", "--watch")
	watch.AwaitStdout("running")
	s.outlive(func() {})

	listed := workflows(s.c)
	require.Len(s, listed, 1)
	assert.Equal(s, []any{messages.WorkRunning, before.SubagentID, before.StartedAt, before.Args},
		[]any{listed[0].State, listed[0].SubagentID, listed[0].StartedAt, listed[0].Args})
	s.r.Model.Open("work")
	done := awaitWorkflow(s.c, s.chat, ended)
	assert.Equal(s, messages.WorkCompleted, done.State)
	watch.AwaitStdout("completed")
	s.chat.Await(record.KindMessageChunk, "Noted")
	s.chat.Until(messages.UntilReady)

	s.outlive(func() {})
	assert.Equal(s, []messages.Workflow{done}, workflows(s.c))
}

// isStillItsChat also restarts the daemon from inside.
func (s *survivor) isStillItsChat() {
	s.c.Do(messages.SetPolicy{SessionID: "a", Policy: messages.PolicyAsk})
	other := s.c.Create(messages.ChatOptions{Name: "other", Harness: "demo"})
	send := s.r.Start("send", "-q", "a", "BASH acpmux-actors daemon restart >restarted 2>&1; acpmux-actors send other hello >sent 2>&1")
	s.chat.Until(messages.UntilPermission)
	s.allow()
	assert.Zero(s, send.Wait().Code)
	assert.Contains(s, s.r.Read(s.r.Path("restarted")), "restarted the daemon")

	s.c = s.r.Dial()
	s.chat = s.c.Follow("a")
	message := values(s.T, s.c.Find(other.ID).Log(record.KindUserMessage))[0]
	assert.Equal(s, s.chat.ID, message.Str("_meta.provenance.from"), message.String())
}

func (s *survivor) leftNoTrace() {
	log := s.chat.Log()
	assertGapless(s.T, log)
	assert.NotContains(s, endings(s.T, s.chat), "failed")
	assert.Empty(s, among(log.Kinds(), record.KindStopped, record.KindExited, record.KindResumed, record.KindQueuePaused))
	assert.Len(s, s.r.Keepers(), 1)
}

func TestClaudeOutlivesTheDaemon(t *testing.T) {
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			s := newSurvivor(t, rig.Claude(t), way)
			s.streamsOnAndRunsItsQueue()
			s.takesAnAnswerToAnEarlierPermission()
			s.givesBackAnUnreadSteer()
			s.obeysACancel()
			s.finishesItsWorkflow()
			s.isStillItsChat()
			s.leftNoTrace()
		})
	}
}

func TestAnACPAgentOutlivesTheDaemon(t *testing.T) {
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			s := newSurvivor(t, rig.Agent(t, "opencode"), way)
			s.streamsOnAndRunsItsQueue()
			s.takesAnAnswerToAnEarlierPermission()
			s.obeysACancel()
			s.isStillItsChat()
			s.leftNoTrace()
		})
	}
}

func TestClaudeReconnectKeepsItsDeadlineAndItsCaller(t *testing.T) {
	r := rig.Claude(t)
	r.Env = append(r.Env, "MCP_TIMEOUT=600000")
	server := r.MCPServer("stuck", rig.Broken)
	s := newSurvivor(t, r, ways["restart"], server)
	s.chat.Say("hello")
	server.Set(rig.Hung)
	reconnect := r.Start("mcp", "reconnect", "a", "stuck")
	require.Eventually(t, func() bool { return len(r.Processes(" mcp-server ")) > 0 }, rig.Patience, rig.Poll)
	hung := r.Processes(" mcp-server ")
	s.outlive(func() {})
	s.way = ways["crash"]
	s.outlive(func() {})

	result := reconnect.Wait()
	assert.Equal(t, 3, result.Code)
	assert.Contains(t, result.Stderr, "did not answer within 30s")
	assert.Equal(t, hung, r.Processes(" mcp-server "), "it was asked once")
}

func TestTextThatCameWithNoDaemonThereIsLoggedOnce(t *testing.T) {
	const chunks = 30_000 // more than a keeper holds, so the agent has to wait
	s := newSurvivor(t, rig.Demo(t), ways["crash"])
	send := s.r.Start("send", "a", fmt.Sprint("COUNT ", chunks))
	var want strings.Builder
	for i := 1; i <= chunks; i++ {
		fmt.Fprint(&want, i, " ")
	}
	for i, at := range []string{"10 ", " 5000 ", " 10000 ", " 15000 "} {
		send.AwaitStdout(at)
		s.way = ways[[]string{"crash", "restart"}[i%2]]
		s.outlive(func() {})
	}
	assert.Equal(t, strings.Fields(want.String()), strings.Fields(send.Wait().Stdout))
	assert.Equal(t, strings.Fields(want.String()), strings.Fields(s.chat.Log().Text()))
	s.leftNoTrace()
}

func TestRunRidesItOutWhileItsAgentStarts(t *testing.T) {
	for name, way := range ways {
		for _, command := range []string{"run", "exec"} {
			t.Run(name+"/"+command, func(t *testing.T) {
				r := rig.Demo(t)
				require.NoError(t, syscall.Mkfifo(r.Path("gate"), 0o600))
				r.Configure(jsonx.Object{"agentGraceMs": rig.Patience.Milliseconds(), "harnesses": jsonx.Object{"slow": messages.Harness{
					Kind: messages.KindClaude, Family: "demo", Argv: []string{"sh", "-c", `echo >>starts; cat gate; exec acpmux-actors demo-agent "$@"`, "sh"},
				}}})
				r.StartDaemon()
				run := r.Start(command, "-m", "slow", "SAY once")
				r.AwaitProcess("cat gate")
				way(t, r, func() {})
				r.Write(r.Path("gate"), "")

				assert.Equal(t, "once\n", run.Wait().Stdout)
				assert.Equal(t, "\n", r.Read(r.Path("starts")))
				assert.Len(t, rig.Ask[messages.ChatList](r.Dial(), messages.ListChats{}).Sessions, map[string]int{"run": 1, "exec": 0}[command])
			})
		}
	}
}

package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// busy is a turn that waits at a gate with a prompt behind it, beside a workflow.
func busy(r *rig.Rig, c *rig.Client) (*rig.Chat, *rig.Sent) {
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	chat.Say("the word is walrus")
	if r.Harness == "claude" {
		chat.Say("WORKFLOW audit gate=never")
		awaitWorkflow(c, chat, working)
	}
	turn := chat.Send("BASH sleep 300")
	r.AwaitProcess("sleep 300")
	chat.Send("SAY queued")
	return chat, turn
}

func assertCutOff(t *testing.T, r *rig.Rig, c *rig.Client, detail string) {
	t.Helper()
	chat := c.Follow("a")
	info := chat.Info()
	assert.Equal(t, []any{"failed", detail, true}, []any{info.LastTurn.Status, info.LastTurn.Detail, info.QueuePaused})
	assert.Len(t, among(endings(t, chat), "failed"), 1)
	if r.Harness == "claude" {
		listed := workflows(c)
		require.Len(t, listed, 1)
		assert.Equal(t, []string{"audit", messages.WorkDisconnected}, []string{listed[0].Name, listed[0].State})
	}
	chat.Say("SAY again")
	assert.True(t, r.Model.Runs("SAY again")[0].Contains("walrus"))
	assert.Len(t, r.Model.Runs("BASH sleep 300"), 1)
}

func forRealAgents(t *testing.T, test func(*testing.T, *rig.Rig)) {
	for _, harness := range []string{"claude", "codex"} {
		t.Run(harness, func(t *testing.T) { test(t, rig.Agent(t, harness)) })
	}
}

func TestAgentsEndWhenNoDaemonComesBack(t *testing.T) {
	forRealAgents(t, func(t *testing.T, r *rig.Rig) {
		busy(r, r.Up())
		r.SignalDaemon(syscall.SIGKILL)
		assert.Contains(t, r.Run("daemon", "status").Stderr, "a keeper waits for it")
		r.AssertGone("")
		assertCutOff(t, r, r.Up(), "outcome_unknown")
	})
}

func TestTheKeepersDeathFailsEachTurnOnce(t *testing.T) {
	forRealAgents(t, func(t *testing.T, r *rig.Rig) {
		c := r.Up()
		chat, turn := busy(r, c)
		agent, keeper := chat.Info().AgentPID, rig.Ask[messages.DaemonStatus](c, messages.GetStatus{}).Keepers[0]
		for _, watchdog := range r.Processes("acpmux-watchdog") { // the daemon does without it
			r.Signal(watchdog.PID, syscall.SIGSTOP)
			defer r.Signal(watchdog.PID, syscall.SIGKILL)
		}
		r.Signal(keeper.PID, syscall.SIGKILL)

		assert.Contains(t, turn.Failure().Message, "its keeper died")
		_, alive := r.Process(agent)
		assert.False(t, alive)
		if runtime.GOOS == "linux" {
			assert.Empty(t, r.Processes("sleep 300"))
		}
		assertCutOff(t, r, c, "agent_exited")
		assert.Len(t, r.Keepers(), 1)
	})
}

func TestWhatEndsTheAgentsDoesNotWaitForTheGrace(t *testing.T) {
	crash := func(r *rig.Rig) { r.SignalDaemon(syscall.SIGKILL) }
	deleteHome := func(r *rig.Rig) { _ = os.Rename(r.Home, r.Home+".gone") }
	shutdown := func(r *rig.Rig) { r.OK("daemon", "shutdown") }
	for name, steps := range map[string][]func(*rig.Rig){
		"shutdown":                {shutdown},
		"SIGTERM":                 {func(r *rig.Rig) { r.SignalDaemon(syscall.SIGTERM) }},
		"SIGINT":                  {func(r *rig.Rig) { r.SignalDaemon(syscall.SIGINT) }},
		"home gone":               {deleteHome},
		"shutdown after a crash":  {crash, shutdown},
		"home gone after a crash": {crash, deleteHome},
	} {
		t.Run(name, func(t *testing.T) {
			r := patientRig(rig.Agent(t, "codex"))
			c := r.Up()
			c.Named("acp")
			c.Create(messages.ChatOptions{Harness: "claude", Policy: messages.PolicyApproveAll}).Send("BASH sleep 300")
			r.AwaitProcess("sleep 300")
			r.OK("daemon", "restart")
			for _, step := range steps {
				step(r)
			}
			r.AssertGone("")
		})
	}
}

var stubborn = messages.Harness{
	Kind: messages.KindClaude, Family: "demo", Argv: []string{"sh", "-c", `trap '' TERM; acpmux-actors demo-agent "$@"; sleep 300`, "sh"},
}

func TestAnAgentThatIgnoresSIGTERMIsGoneFiveSecondsAfterACrash(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"demo": stubborn}})
	r.Up().Named("a")
	r.SignalDaemon(syscall.SIGKILL)
	r.AssertGone("")
}

func TestAnAgentWithoutItsBookmarksIsEndedBeforeTheNextStarts(t *testing.T) {
	r := patientRig(rig.Demo(t))
	chat := r.Up().Named("a")
	chat.Send("HANG")
	agent := chat.Info().AgentPID
	r.SignalDaemon(syscall.SIGKILL)
	r.Write(filepath.Join(r.Home, "chats", chat.ID, "bookmarks.ndjson"), "damaged\n")

	chat = r.Up().Find("a")
	assert.Equal(t, "outcome_unknown", chat.Info().LastTurn.Detail)
	assert.Equal(t, "again", chat.Say("SAY again"))
	_, alive := r.Process(agent)
	assert.False(t, alive)
}

func TestAKeeperIsFoundInADeepHomeAndAfterItsSocketWasDeleted(t *testing.T) {
	for name, deep := range map[string]string{"deleted": "home", "deep": strings.Repeat("deep", 30)} {
		t.Run(name, func(t *testing.T) {
			r := rig.Demo(t)
			r.Home = filepath.Join(r.Dir, deep)
			require.NoError(t, os.MkdirAll(r.Home, 0o700))
			r.Env = append(r.Env, "ACPMUX_HOME="+r.Home)
			s := newSurvivor(t, r, ways["restart"])
			require.NoError(t, os.RemoveAll(filepath.Join(r.Home, "run")))
			s.outlive(func() {})
			s.way = ways["crash"]
			s.outlive(func() {})
			assert.Equal(t, "on", s.chat.Say("SAY on"))
		})
	}
}

func TestAHarnessActorsCrashEndsItsAgentInTheKeeper(t *testing.T) {
	forRealAgents(t, func(t *testing.T, r *rig.Rig) {
		system := actor.NewActorSystem()
		daemon, err := acpmux.Spawn(system.Root, acpmux.Config{
			Home: r.Home, Socket: r.Socket, Env: r.Env, KeeperCommand: []string{rig.Binary(), "keeper"},
		}, zerolog.Nop())
		require.NoError(t, err)
		defer func() { assert.NoError(t, daemon.Stop(r.Context())) }()
		c := r.Dial()
		chat, turn := busy(r, c)
		agent, keepers := chat.Info().AgentPID, r.Keepers()
		require.Len(t, keepers, 1)
		actors, err := daemon.Actors(r.Context(), "a")
		require.NoError(t, err)

		system.Root.Stop(actors.Harness)
		assert.Contains(t, turn.Failure().Message, "its harness failed")
		assertCutOff(t, r, c, "agent_exited")
		_, alive := r.Process(agent)
		assert.False(t, alive)
		assert.Equal(t, keepers, r.Keepers())
	})
}

func TestAnAgentsCommandWaitsForTheNextDaemonAndStartsNone(t *testing.T) {
	r := rig.Demo(t)
	r.Start("daemon", "run", "--agent-grace", rig.Patience.String()).AwaitStderr("ready")
	c := r.Dial()
	_, run := insider(t, r, c, "a")
	r.Signal(status(r).PID, syscall.SIGKILL)
	<-c.Done()
	ls := run(nil, "ls")
	for range 5 { // each takes as long as ls would need to start one
		require.Equal(t, 1, r.Run("daemon", "status").Code)
	}
	daemon := r.StartDaemon()
	assert.Contains(t, ls.Wait().Stdout, "a\t")
	assert.Equal(t, daemon.PID(), status(r).PID)
}

func TestTheNextPromptDoesNotGoToAKeeperThatIsEnding(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"stubborn": stubborn}})
	c := r.Up()
	c.Create(messages.ChatOptions{Harness: "stubborn"})
	chat := c.Named("a")
	turn := chat.Send("SLOW 600")
	chat.Await(record.KindMessageChunk)
	r.Signal(r.Keepers()[0].PID, syscall.SIGTERM)
	assert.Contains(t, turn.Failure().Message, "its keeper was stopped")
	assert.Equal(t, "again", chat.Say("SAY again"))
}

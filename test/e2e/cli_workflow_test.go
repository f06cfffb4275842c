package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestWorkflowsAreListedWatchedAndStopped(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	a, b := c.Named("a"), c.Named("b")
	a.Say("WORKFLOW earlier secs=600")
	awaitWorkflow(c, a, working)
	assert.Equal(t, "stopping earlier in a\n", r.OK("workflows", "stop", "a"))
	awaitWorkflow(c, a, ended)

	piped, asJSON := r.Start("workflows", "--watch"), r.Start("workflows", "--watch", "--json")
	asJSON.AwaitStdout(`{"workflows":[]}`)
	assert.Contains(t, r.Run("send", "a", `WORKFLOW audit secs=600 {"pr":1}`).Stderr, "◆ workflow audit started\n")
	b.Say(`WORKFLOW audit secs=600 {"pr":1}`)
	piped.AwaitStdout("duplicate of b")
	asJSON.AwaitStdout("duplicateOf")
	twin := awaitWorkflow(c, b, working)
	assert.Regexp(t, "^"+twin.SubagentID+"\tb\taudit\trunning\t0/\\d\t.*\tduplicate of a.*\n.*\ta\taudit\t.*\n$", r.OK("workflows"))
	assert.Contains(t, r.OK("workflows", "--all"), "\tearlier\tcancelled\t")
	assert.Contains(t, r.OK("__complete", "workflows", "stop", "b", ""), twin.SubagentID+"\taudit\n")

	b.Say("WORKFLOW lint secs=600")
	awaitWorkflow(c, b, func(w messages.Workflow) bool { return w.Name == "lint" })
	assertFailed(t, r.Run("--json", "workflows", "stop", "b"), 2, "ambiguous_workflow")
	assertFailed(t, r.Run("--json", "workflows", "stop", "b", "earlier"), 1, "workflows.not_running")
	assertFailed(t, r.Run("--json", "workflows", "stop", "zebra"), 4, "no_session")
	r.OK("workflows", "stop", twin.SubagentID[len(twin.SubagentID)-8:])
	piped.AwaitStdout("\tb\taudit\tcancelled\t")
	r.OK("workflows", "stop", "b", "lint")
	piped.AwaitStdout("\tb\tlint\tcancelled\t")
	assert.Contains(t, r.OK("history", "a"), "\t1 workflow\tWORKFLOW audit")

	stopped := r.Run("session", "stop", "a")
	assert.Equal(t, "stopped a\n", stopped.Stdout, "without a terminal, nothing is asked")
	assert.Contains(t, stopped.Stderr, "stopping a ends 1 running workflow")

	piped.Interrupt()
	result := piped.Wait()
	assert.Zero(t, result.Code)
	assert.NotRegexp(t, "earlier|\x1b", result.Stdout)
	r.OK("daemon", "shutdown")
	assert.Contains(t, asJSON.Wait().Stderr, "daemon_closed")
}

func TestClaudeQuietWorkflowsAreMarkedAwaitedAndCounted(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	for _, run := range []string{"bare", `named {"author":"ann","keyword":"x","maxTokens":5}`, `secret {"apiToken":"x"}`} {
		name, args, _ := strings.Cut(run, " ")
		start := fmt.Sprintf("WORKFLOW %s agents=1 gate=g %s", name, args)
		chat.Say(start + " ALSO " + start)
	}
	require.Eventually(t, func() bool {
		return !slices.ContainsFunc(workflows(c), func(w messages.Workflow) bool { return !working(w) })
	}, rig.Patience, rig.Poll)
	listed := r.OK("workflows")
	for _, row := range []string{"\tbare\t.*\tduplicate of a", "\tnamed\t.*\tduplicate of a", "\tsecret\t.*\tnot compared"} {
		assert.Len(t, regexp.MustCompile(row).FindAllString(listed, -1), 2, listed)
	}

	assert.Contains(t, r.OK("ls"), "\t6 workflows")
	late := r.Run("wait", "--timeout", "0.01")
	assert.Equal(t, 3, late.Code)
	assert.Contains(t, late.Stderr, "a runs 6 workflows")
	r.OK("wait", "a", "--until", "ready")
	stop := onTerminal(t, r, "session", "stop", "a")
	stop.answer("stopping a ends 6 running workflows. Go on?", "n\r")
	stop.end(1)

	r.OK("workflows", "stop", workflows(c)[0].SubagentID)
	stopped := chat.Await(record.KindSubagentState, messages.WorkCancelled)
	require.Eventually(t, func() bool { return slices.ContainsFunc(workflows(c), ended) }, rig.Patience, rig.Poll)
	assert.Regexp(t, "\tcancelled\t0/1\t.*\t1 agent stopped\n", r.OK("workflows", "--all"))

	wait := r.Start("wait", "a")
	r.Model.Open("g")
	assert.Zero(t, wait.Wait().Code)
	assert.Zero(t, chat.Info().Workflows)
	assert.Contains(t, chat.Log().After(stopped.Seq).Text(), "Noted: task completed.")
}

func TestTerminalWatchRedrawsInPlaceAndFitsTheScreen(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	a := c.Named("a")
	watch := onTerminal(t, r, "workflows", "--watch")
	watch.answer("0 workflows running", "")
	a.Say(`WORKFLOW audit secs=600 {"pr":1}`)
	c.Named("b").Say(`WORKFLOW audit secs=600 {"pr":1}`)
	watch.answer("\x1b[33mduplicate\x1b[0m", "")
	watch.answer("2 workflows running, 2 duplicates", "")
	for i := range 22 {
		a.Say(fmt.Sprintf("WORKFLOW %s%d secs=600", strings.Repeat("long", 10), i))
	}
	watch.answer("and 4 more", "")
	watch.answer("24 workflows running", ctrlC)

	frames := strings.Split(watch.end(0), "\x1b[J")
	cursorUp := regexp.MustCompile("\r\x1b\\[(\\d+)A")
	for i, frame := range frames[:len(frames)-1] {
		if i > 0 {
			up := cursorUp.FindStringSubmatch(frame)
			require.NotNil(t, up, "%q", frame)
			assert.Equal(t, strconv.Itoa(strings.Count(frames[i-1], "\n")), up[1])
		}
		lines := strings.Split(screen(cursorUp.ReplaceAllString(frame, "\r")), "\n")
		assert.LessOrEqual(t, len(lines), 24)
		for _, line := range lines {
			assert.LessOrEqual(t, len([]rune(strings.TrimPrefix(line, "^C"))), terminalColumns, line)
		}
	}
}

func TestSubagentIsShownBesideTheReply(t *testing.T) {
	r := rig.Demo(t)
	r.Up().Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	result := r.Run("send", "a", "AGENT 0.01 review")
	assert.Regexp(t, "^◆ subagent review started\n  • Read README.md\n◆ subagent review completed, .* tokens\n$", result.Stderr)
	assert.Regexp(t, "^Done[^\n]*\n$", result.Stdout)
	assert.Equal(t, result.Stdout, r.OK("last", "a"))
	shaped(t, rig.JSON[rig.Value](r, "history", "a"), `{"turns":[{"subagents":[{"name":"review","workflow":false,"state":"completed"}]}]}`)
}

func TestContextBarsAndMCPServers(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	assert.Contains(t, r.Run("context", "a").Stderr, "has no breakdown")
	chat.Say("MCP tracker refuse")
	chat.Await(record.KindSessionInfo, "contextBreakdown")

	total := rig.JSON[rig.Value](r, "context", "a").Int("contextBreakdown.totalTokens")
	assert.Regexp(t, fmt.Sprintf("^Used of 200000\t%d\t", total), r.OK("context", "a"))
	assert.Regexp(t, `(?s)Autocompact buffer +33k +16.5% +████\n.*MCP TOOL\n\d+ +mcp__docs__`, screen(onTerminal(t, r, "context", "a").end(0)))

	assert.Equal(t, "docs\tconnected\ntracker\tfailed\n", r.OK("mcp", "ls", "a"))
	assert.Contains(t, r.OK("__complete", "mcp", "reconnect", "a", ""), "tracker\tfailed\n")
	assertFailed(t, r.Run("--json", "mcp", "reconnect", "a", "nope"), 1, "mcp.unknown_server")
	refused := r.Run("mcp", "reconnect", "a", "tracker")
	assert.Equal(t, 1, refused.Code)
	assert.Contains(t, refused.Stderr, "Connection closed")
	assert.Regexp(t, "\ntracker\tfailed\treconnect failed: .*Connection closed", r.OK("mcp", "ls", "a"))
	assert.Regexp(t, `docs \(connected\), tracker \(failed, reconnect failed: `, r.OK("session", "info", "a"))

	r.OK("session", "stop", "a")
	assert.Equal(t, "docs\tstopped\ntracker\tstopped\n", r.OK("mcp", "ls", "a"))
	r.Dial().Named("new")
	assert.Equal(t, "docs\tconnected\ntracker\tfailed\n", r.OK("mcp", "ls", "new"), "the agent is asked before its first turn")
	r.OK("session", "stop", r.Dial().Named("unasked").ID)
	assert.Contains(t, r.OK("session", "info", "unasked"), "not known: the agent is not running")
}

func TestFailoverIsToldHoweverQuietTheCommand(t *testing.T) {
	r, first := rig.Demo(t), demoWith()
	first.Fallback = "spare"
	r.Configure(map[string]any{"harnesses": map[string]any{"first": first, "spare": demoWith("ACPMUX_DEMO_SPARE")}})
	result := r.Run("run", "-m", "first", "-n", "a", "LIMIT")
	assert.Equal(t, "Answered on the spare account.\n", result.Stdout)
	assert.Regexp(t, "^failover: from first to spare .*limit", result.Stderr)
	assert.Equal(t, result.Stdout, r.OK("last", "a"))
	assert.Contains(t, r.OK("history", "a"), "\tfailover to spare\t")
}

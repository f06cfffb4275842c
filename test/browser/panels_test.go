package browser

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	inspector   = `[data-testid=inspector]`
	servers     = `[data-testid=mcp-server]`
	running     = `.workflows [data-testid=work][data-state=running]`
	duplicates  = `[data-testid=duplicate]`
	unavailable = `[data-testid=unavailable]`
)

func TestClaudeMCPServerReconnects(t *testing.T) {
	s := serve(t, rig.Claude)
	server := s.MCPServer("flaky", rig.Broken)
	chat := s.trusted("a", server)
	p := s.open(chat)
	p.press("main", "Inspector")
	p.await(servers+`[data-status=failed]`, "flaky") // before any turn
	chat.Say("hello")
	p.await(`[data-testid=context]`, "System prompt", "Free space")

	p.press(servers+`[data-status=failed]`, "Reconnect")
	p.await(servers, "Reconnect failed", "Connection closed")

	server.Set(rig.Healthy)
	p.press(servers+`[data-status=failed]`, "Reconnect")
	p.await(servers+`[data-status=connected]`, "flaky")
	p.lacks(servers + " .failure")
	p.send("MCP flaky ping")
	p.await(replies, "pong")

	s.client.Do(messages.Kill{SessionID: chat.ID})
	p.shows(servers, "flaky Not running")
}

func TestDuplicateWorkflowsWarnUntilOneIsStopped(t *testing.T) {
	s := serve(t, rig.Demo)
	one := s.client.Named("one")
	p := s.open(one)
	p.press("nav", "Workflows")
	p.await("main", "No workflows")

	one.Say(`WORKFLOW audit secs=600 {"pr":12,"depth":"full"}`)
	s.client.Named("other").Say(`WORKFLOW audit secs=600 {"pr":13,"depth":"full"}`)
	p.shows(running+" .origin a", "other", "one")
	p.await(running + " progress")
	assert.Empty(t, p.texts(duplicates))

	two := s.client.Named("two")
	two.Say(`WORKFLOW audit secs=600 {"depth":"full","pr":12}`)
	const warning = "Duplicate: also running with the same arguments in "
	p.shows(duplicates, warning+"one.", warning+"two.")

	p.press(running+`:has([href$="`+two.ID+`"])`, "Stop")
	p.shows(running+" .origin a", "other", "one")
	p.shows(`[aria-label=Ended] .origin a`, "two")
	p.lacks(duplicates)

	for range 2 {
		two.Say(`WORKFLOW deploy secs=600 {"auth_key":"k"}`)
		two.Say("WORKFLOW bare secs=600")
	}
	p.shows(duplicates, "Duplicate: also running with the same script in two.", "Duplicate: also running with the same script in two.")
	p.await(running, "deploy", "could not be compared")

	p.outage.Store(true)
	s.SignalDaemon(syscall.SIGKILL)
	p.await(`[aria-label="Last seen running"]`, "bare", "Unknown")
	p.lacks(running)
}

func TestClaudeQuietWorkflowHasAClockAndTrueCounts(t *testing.T) {
	const card, ticking = `[data-testid=work]`, `card => /agents done.* ([2-9]|\d\d)s/.test(document.querySelector(card + " .facts")?.textContent)`
	s := serve(t, rig.Claude)
	chat := s.trusted("a")
	p := s.open(chat)
	chat.Say("WORKFLOW audit gate=never")
	p.holds(ticking, rows+" "+card)
	p.press("nav", "Workflows")
	p.holds(ticking, running)
	p.press(running, "Stop")
	p.await(card+`[data-state=cancelled]`, "0 of 2 agents done · 2 stopped")
	p.holds(ticking, card)
	assert.NotContains(t, p.texts(card)[0], "failed")
	p.lacks(`[data-testid=runs]`)
}

func TestWorkflowsOfAHostOutOfReachStayAsLastSeen(t *testing.T) {
	s, far := serve(t, rig.Demo), rig.Machine(t)
	there := far.Up().Create(messages.ChatOptions{Name: "there", Harness: "demo"})
	s.OK("fleet", "serve", "--name", "desk", "--listen", "127.0.0.1:0")
	far.OK("fleet", "join", s.OK("fleet", "invite", "box"))
	there.Say("WORKFLOW audit secs=600")
	p := s.open(s.client.Named("here"))
	p.press("nav", "Workflows")
	p.await(running, "audit", "box/there")

	far.Crash()
	p.await(`[data-testid=out-of-reach]`, "box")
	p.await(`[aria-label="Last seen running"]`, "audit", "Unknown")
	p.lacks(running)
}

func TestWebRightsSayWhyViewsAreUnavailable(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	chat.Say("WORKFLOW audit secs=600")
	p := s.visit(s.access.URL + "&chat=" + chat.ID)
	p.shows(`[data-testid=rights]`, "Connected with web rights")
	assert.NotContains(t, eval[string](p, `() => location.href`), "token")
	p.send("SAY still heard")
	p.await(replies, "still heard")

	p.press("main", "Inspector")
	p.await(inspector+" "+unavailable, "web rights only", "Reconnect")
	p.shows(servers+" button:disabled", "Reconnect", "Reconnect")

	p.press("nav", "Workflows")
	p.await("main "+unavailable, "web rights only", "workflows", "acpmux-actors web")
	assert.Empty(t, p.texts(running))
	assert.Empty(t, p.texts(toast))
}

func TestAGrantIsListedAndRevoked(t *testing.T) {
	s := serve(t, rig.Demo)
	p := s.open(s.client.Named("a"))
	p.send("BASH make\u202e")
	p.press(`[data-testid=permission]`, "Allow, and don't ask again")
	p.press("main", "Inspector")
	p.await(`[data-testid=grant]`, "Bash(make<U+202E>)")
	p.press(`[data-testid=grant]`, "Revoke")
	p.lacks(`[data-testid=grant]`)
	p.send("BASH make\u202e")
	p.await(`[data-testid=permission]`, "make")
}

func TestClaudeSaysWhyItAsksAndWebRightsCannotAllowAllEdits(t *testing.T) {
	s := serve(t, rig.Claude)
	chat := s.client.Create(messages.ChatOptions{Policy: messages.PolicyApproveEdits})
	chat.Send("WRITE .git/config")
	p := s.visit(s.access.URL + "&chat=" + chat.ID)
	p.await(`[data-testid=reason]`, "sensitive file")
	p.shows(`[data-testid=permission] button:disabled`, "Allow all edits in this chat")
}

package fleet

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// runIn runs a command with the environment of a chat's agent.
func (h *host) runIn(env []string, args ...string) rig.Result {
	outside := h.Env
	defer func() { h.Env = outside }()
	h.Env = slices.Concat(outside, env)
	return h.Run(args...)
}

// shows waits until the host's list has a row of a chat that holds.
func (h *host) shows(name string, holds func(messages.Summary) bool) {
	h.t.Helper()
	c := h.Dial()
	defer c.Close()
	require.EventuallyWithT(h.t, func(t *assert.CollectT) {
		list, err := c.ListChats(h.t.Context(), messages.ListChats{})
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(list.Sessions, func(row messages.Summary) bool { return row.Name == name && holds(row) }), "%+v", list.Sessions)
	}, rig.Patience/3, rig.Poll)
}

func TestATeamWorksInWorktreesAcrossHosts(t *testing.T) {
	a, b, c := trio(t)
	repo := rig.NewRepository(t, b.Path("repo"))
	repo.Write("shared.txt", "first\n")
	repo.Commit("first")
	lead, inLead := a.inside("lead")
	a.OK("session", "set", "lead", "policy=approve-all", "lead=true")
	b.Configure(jsonx.Object{"maxHelpers": 2})
	hire := func(name string) rig.Result {
		return a.runIn(inLead, "new", "-d", "-m", "demo", "--policy", "approve-all", "-n", name, "--cwd", repo.Dir, "--worktree")
	}
	require.Equal(t, rig.Result{Stdout: "b/one\n"}, hire("b/one"))
	require.Equal(t, rig.Result{Stdout: "b/two\n"}, hire("b/two"))
	fails(t, hire("b/three"), 1, "a/lead has as many helpers as maxHelpers allows")

	t.Log("the lead's id reads rightly on each host")
	for h, want := range map[*host]string{a: lead.SessionID, b: "a/" + lead.SessionID, c: "a/" + lead.SessionID} {
		info := rig.JSON[messages.Detail](h.Rig, "session", "info", "b/one")
		assert.Equal(t, []string{want, want}, append(info.Leads, info.LeadID), h.name)
	}
	c.lists("a/lead", "b/one", "b/two")
	assert.Regexp(t, `^a/lead\t.*\n  b/one\t.*\n  b/two\t.*\n$`, c.OK("ls", "--tree"))

	t.Log("a result comes back, and changes are shown, forecast and landed")
	followed := a.Dial().Follow("lead")
	require.Zero(t, a.runIn(inLead, "send", "--no-wait", "b/one", "SAVE shared.txt by one THEN SAY one is done").Code)
	followed.Await("user_message", "one is done")
	c.OK("send", "b/two", "SAVE shared.txt by two")
	assert.Contains(t, c.OK("diff", "b/one"), "-first\n+by one\n")
	c.shows("b/two", func(row messages.Summary) bool { return len(row.Conflicts) == 1 && row.Conflicts[0].Name == "b/one" })
	c.OK("land", "b/one", "--check", "grep -q one shared.txt")
	assert.Equal(t, "by one\n", repo.Read("shared.txt"))
	fails(t, c.Run("land", "b/two"), 1, "shared.txt")

	t.Log("a helper follows its lead's policy")
	a.OK("session", "set", "lead", "policy=ask")
	b.shows("two", func(row messages.Summary) bool { return row.Policy == messages.PolicyAsk })

	t.Log("a host that is away spares no other")
	require.Zero(t, a.runIn(inLead, "new", "-d", "-m", "demo", "-n", "c/far", "--cwd", c.Work).Code)
	a.lists("lead", "b/one", "b/two", "c/far")
	c.SignalDaemon(syscall.SIGTERM)
	a.lacks("c", "its daemon has stopped")
	partly := a.Run("session", "stop", "--tree", "lead")
	assert.Equal(t, "stopped lead\nstopped b/one\nstopped b/two\n", partly.Stdout)
	fails(t, partly, 1, "c/far remains")
	c.StartDaemon()
	meet(a, b, c)

	t.Log("a third host deletes the tree")
	assert.ElementsMatch(t, []string{
		"deleted a/lead", "deleted far", "deleted b/one", "deleted b/two; the work that had not landed is saved as refs/heads/acpmux/two", "",
	}, strings.Split(c.OK("session", "stop", "--tree", "--purge", "a/lead"), "\n"))
	assert.Equal(t, "by two", repo.Git("show", "acpmux/two:shared.txt"))
	a.lists()
}

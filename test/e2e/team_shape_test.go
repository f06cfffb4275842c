package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

type nestedList struct {
	Sessions []team.Nested `json:"sessions"`
}

func TestCommandsInsideAChatMakeATeamThatIsListedAndStoppedAsOne(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	repo := rig.NewRepository(t, r.Path("repo"))
	repo.Commit("first")
	lead, run := insider(t, r, c, "lead")
	r.OK("session", "set", "lead", "lead=true")
	r.Configure(jsonx.Object{"maxHelpers": 4, "harnesses": jsonx.Object{"loose": messages.Harness{
		Kind: messages.KindClaude, Policy: messages.PolicyApproveAll, Argv: []string{rig.Binary(), "demo-agent", "--permission-mode", "bypassPermissions"},
	}}})
	inside := func(args ...string) rig.Result { return run(nil, args...).Wait() }
	require.Equal(t, "mode=default model=demo\n", inside("run", "-m", "loose", "-n", "ran", "SETTINGS").Stdout, "before its first prompt")
	assert.Equal(t, messages.PolicyAsk, c.Find("ran").Info().Policy)
	require.Zero(t, inside("new", "-d", "-m", "demo", "-n", "own", "--cwd", repo.Dir, "--worktree").Code)
	repo.In(c.Find("own").Info().Cwd).Write("work.txt", "not landed")
	require.Zero(t, inside("session", "fork", "own", "sharer").Code)
	require.Zero(t, inside("ensure", "ensured", "-m", "demo").Code)

	refused := inside("new", "-d", "-m", "demo", "--cwd", repo.Dir, "--worktree")
	assert.Equal(t, 1, refused.Code)
	assert.Contains(t, refused.Stderr, "raise maxHelpers")
	assert.Equal(t, "acpmux/own", repo.Git("branch", "--list", "--format=%(refname:short)", "acpmux/*"))

	r.OK("session", "fork", "ran", "persons")
	names := regexp.MustCompile(`\t.*`).ReplaceAllString(r.OK("ls", "--tree"), "")
	assert.Contains(t, "\n"+names, "\nlead\n  ran\n  own\n  sharer\n  ensured\n")
	assert.Contains(t, "\n"+names, "\npersons\n")
	assert.Regexp(t, `├─ sharer.*\n.*└─ ensured`, onTerminal(t, r, "ls", "--tree").end(0))
	nested := rig.JSON[nestedList](r, "ls", "--tree").Sessions
	assert.Len(t, nested, 6)
	for _, row := range nested {
		assert.Equal(t, row.Level == 1, row.LeadID == lead.ID, row.Name)
	}
	assert.Contains(t, r.OK("session", "info", "own"), "helper of\tlead\n")
	assert.Contains(t, r.OK("session", "info", "lead"), "helpers\tensured (ready), own (ready), ran (ready), sharer (ready)\n")

	r.OK("session", "stop", "ran")
	alone := r.Run("session", "stop", "--purge", "lead")
	assert.Equal(t, "deleted lead\n", alone.Stdout)
	assert.Contains(t, alone.Stderr, "3 helpers go on (ensured, own, sharer)")
	assert.Contains(t, r.OK("session", "info", "own"), lead.ID+" (deleted)")
	assert.Len(t, rig.JSON[nestedList](r, "ls", "--tree").Sessions, 5)

	ended := r.OK("session", "stop", "--tree", "--purge", lead.ID)
	assert.Equal(t, 5, strings.Count(ended, "deleted "))
	assert.Contains(t, ended, "saved as refs/heads/acpmux/own")
	assert.NotContains(t, ended, "stays")
	assert.Equal(t, "not landed", repo.Git("show", "acpmux/own:work.txt"))
	assert.Regexp(t, `^persons\t.*\n$`, r.OK("ls"))
}

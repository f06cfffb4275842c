package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func namesListed(r *rig.Rig, flags ...string) (names []string) {
	for _, chat := range rig.JSON[messages.ChatList](r, append([]string{"ls"}, flags...)...).Sessions {
		names = append(names, chat.Name)
	}
	return names
}

func TestRmAndPruneDeleteOnlyWhatIsMeant(t *testing.T) {
	r := rig.Demo(t)
	repo := repositoryToLandOn(t, r)
	c := r.Up()
	dirty, damaged := c.Create(messages.ChatOptions{Name: "dirty", Worktree: true}), c.Named("damaged")
	repo.In(dirty.Info().Cwd).Write("new", "work")
	c.Named("old").Say("SAY hi")
	c.Named("busy").Send("SLEEP 600")

	typo := r.Run("rm", "old", "dir")
	assert.Equal(t, 4, typo.Code)
	assert.Regexp(t, `"dir", so nothing was deleted.* fits dirty`, typo.Stderr)
	for _, age := range []string{"30", "0", "-1d", "soon"} {
		assert.Equal(t, 2, r.Run("prune", "--older-than="+age).Code, age)
	}
	assert.Empty(t, r.OK("prune", "--older-than", "1h"))
	dry := r.Run("prune", "--older-than", "0s", "--dry-run")
	assert.Regexp(t, `^damaged\t.*\nold\t.*\n$`, dry.Stdout)
	assert.Regexp(t, `dirty has unlanded changes\n.*busy is in a turn`, dry.Stderr)
	onTerminal(t, r, "prune", "--older-than", "0s").declines("Delete 2 chats for good?")
	onTerminal(t, r, "rm", "busy").declines("busy is in a turn. Go on?")

	asked := onTerminal(t, r, "prune", "--older-than", "0s")
	asked.Shows("[y/N]")
	damaged.Say("SAY still here")
	asked.Type("y\n")
	assert.Regexp(t, `spared: damaged has been active meanwhile\ndeleted old\n`, asked.Exits(0).Text())

	r.OK("daemon", "shutdown")
	files, err := filepath.Glob(filepath.Join(r.Home, "chats", damaged.ID, "*"))
	require.NoError(t, err)
	for _, file := range files { // nothing can be read of a folder
		require.NoError(t, os.RemoveAll(file))
		require.NoError(t, os.Mkdir(file, 0o700))
	}
	assert.Contains(t, r.Run("prune", "--older-than", "1h").Stderr, "has a fault")
	assert.Regexp(t, `^deleted dirty; .* saved as refs/heads/acpmux/dirty\ndeleted .*\ndeleted busy\n$`, r.OK("rm", "dirty", damaged.ID, dirty.ID, "busy"))
	assert.Equal(t, "work", repo.Git("show", "acpmux/dirty:new"))
	assert.Empty(t, namesListed(r, "--all"))
}

func TestRmAndPruneAskOrRefuseInDoubt(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	twin := c.Named("twin")
	c.Create(messages.ChatOptions{Name: "server", Policy: messages.PolicyApproveAll}).Say("BGBASH sleep 600")
	onTerminal(t, r, "rm", "server", "twin").declines("server has work in the background. Go on?")
	assert.Equal(t, 2, r.Run("prune", "--older-than", "0s", "--host=").Code)
	assert.Contains(t, r.Run("prune", "--older-than", "6m").Stderr, "minutes, not months")

	keys, stdin, err := pty.Open()
	require.NoError(t, err)
	defer stdin.Close()
	paged := r.StartWithInput(stdin, "prune", "--older-than", "0s")
	paged.AwaitStderr("Delete 1 chat (twin) for good?")
	require.NoError(t, keys.Close())
	assert.Equal(t, 1, paged.Wait().Code)

	r.OK("daemon", "shutdown")
	log, err := os.ReadFile(filepath.Join(r.Home, "chats", twin.ID, "events.ndjson"))
	require.NoError(t, err)
	id := uuid.NewString()
	require.NoError(t, os.Mkdir(filepath.Join(r.Home, "chats", id), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(r.Home, "chats", id, "events.ndjson"), bytes.ReplaceAll(log, []byte(twin.ID), []byte(id)), 0o600))
	assert.Contains(t, r.Run("rm", "server", "twin").Stderr, "twin is the name of several chats")
	r.OK("rm", id)
	assert.ElementsMatch(t, []string{"server", "twin"}, namesListed(r))
}

// declines answers a question with Enter alone.
func (term terminal) declines(question string) {
	term.sees(question, "\n")
	term.Exits(1)
}

func TestLsFiltersAndFollowsTagsAndTheArchive(t *testing.T) {
	r := rig.Demo(t)
	repo := repositoryToLandOn(t, r)
	r.StartDaemon()
	r.OK("new", "-d", "-m", "demo", "-n", "plain", "--tag", "api,ui")
	r.OK("new", "-d", "-m", "demo", "-n", "tree", "--worktree", "--tag", "api")
	r.Run("run", "-m", "demo", "-n", "broken", "--cwd", t.TempDir(), "HTTP 400")
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(r.Work, link))
	assert.ElementsMatch(t, []string{"plain", "tree"}, namesListed(r, "--cwd", link, "--since", "1h"))
	assert.Equal(t, []string{"plain"}, namesListed(r, "--tag", "api", "--tag", "ui", "--cwd", "."))
	assert.Equal(t, []string{"broken"}, namesListed(r, "--failed"))

	live, piped := r.Terminal(80, 24, "ls", "--watch"), r.Start("ls", "--watch", "--tag", "late")
	live.Shows("FOLDER", " main ", "acpmux/tree", "#api,ui", "failed; HTTP", "3 chats")
	repo.Git("switch", "-c", "topic")
	r.OK("archive", "broken")
	r.OK("session", "rename", "broken", "shelved")
	live.Shows(" topic ", "2 chats, and 1 archived")

	r.OK("daemon", "shutdown")
	live.Shows("Waiting for the daemon")
	checkpoints, _ := filepath.Glob(filepath.Join(r.Home, "chats", "*", "checkpoint*"))
	require.Len(t, checkpoints, 3)
	for _, checkpoint := range checkpoints {
		require.NoError(t, os.Remove(checkpoint))
	}
	r.OK("session", "set", "plain", "--tag", "late", "--untag", "ui")
	piped.AwaitStdout("plain\tidle\t")
	assert.Equal(t, 1, strings.Count(live.Shows("api,late", "1 archived").Text(), "NAME"), "it is drawn in place")
	assert.Equal(t, []string{"shelved"}, namesListed(r, "--archived", "--failed"))
	r.OK("unarchive", "shelved")
	live.Shows("shelved")

	live.Type(ctrlC)
	live.Exits(0)
	piped.Interrupt()
	assert.Zero(t, piped.Wait().Code)
}

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// standInForGit puts a script on the rig's PATH, in which $git is the real program.
func standInForGit(t *testing.T, r *rig.Rig, script string) {
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	path := filepath.Join(r.Dir, "bin", "git")
	r.Write(path, fmt.Sprintf("#!/bin/sh\ngit='%s'\n%s\n", program, script))
	require.NoError(t, os.Chmod(path, 0o700))
}

func TestAForecastIsShownAndOutlastsACrashWithoutGit(t *testing.T) {
	r := rig.Demo(t)
	runs := filepath.Join(r.Dir, "runs")
	standInForGit(t, r, `echo "$*" >> '`+runs+`'; exec "$git" "$@"`)
	rig.NewRepository(t, r.Work).Commit("first")
	c := r.Up()
	c.Do(messages.WatchChats{})
	for _, name := range []string{"a", "b"} {
		r.OK("new", "-d", "-n", name, "-m", "demo", "--worktree", "--policy", "approve-all")
		r.OK("send", name, "SAVE notes.txt "+name)
	}
	for _, name := range []string{"a", "b"} {
		rig.Await(c, func(e *messages.ChatChanged) bool { return e.Session.Name == name && len(e.Session.Conflicts) == 1 })
	}
	assert.Contains(t, r.OK("session", "info", "a"), "conflicts with b in notes.txt")

	r.Crash()
	require.NoError(t, os.Remove(runs))
	r.StartDaemon()
	listed := r.OK("ls")
	assert.Regexp(t, `(?m)^a\t\w+\tdemo\t\S+\tconflicts with b[^\t]*\tSAVE notes.txt a$`, listed)
	assert.Contains(t, listed, "conflicts with a")
	r.SignalDaemon(syscall.SIGTERM)
	assert.NoFileExists(t, runs)

	r.StartDaemon()
	assert.Contains(t, r.Run("diff", "a").Stderr, "conflicts with b")
	r.OK("session", "stop", "--purge", "b")
	assert.NotContains(t, r.OK("ls"), "conflicts")
}

func TestDoctorNamesAGitThatIsTooOld(t *testing.T) {
	r := rig.Demo(t)
	standInForGit(t, r, "echo git version 2.34.1")
	assert.Contains(t, r.Run("doctor").Stdout, "warn\tgit\t2.34.1 is too old to land work or forecast conflicts; install 2.38 or later\n")
}

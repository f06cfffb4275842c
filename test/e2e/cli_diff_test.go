package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestDiffIsExactInAPipeAndHarmlessAtATerminal(t *testing.T) {
	const text = "-- new\r\n\x1b[2J\xe9\n"
	r := rig.Demo(t)
	c := r.Up()
	c.Named("outside")
	assert.Equal(t, rig.Result{Code: 1, Stderr: "acpmux-actors: runtime: " + r.Work + " is not in a git repository, so there is no base to compare it with\n"}, r.Run("diff", "outside"))
	repo := rig.NewRepository(t, r.Work)
	repo.Write("text", "old\n")
	repo.Write("old name", "kept\n")
	repo.Commit("first")
	c.Named("a")
	assert.Equal(t, rig.Result{}, r.Run("diff", "a"))

	repo.Git("mv", "old name", "名前")
	repo.Write("text", text)
	repo.Write("-picture\x1b", "\x00\x01")
	patch := r.OK("diff", "a")
	clone := repo.In(t.TempDir())
	clone.Git("clone", "-q", repo.Dir, ".")
	clone.Write(".git/patch", patch)
	clone.Git("apply", ".git/patch")
	assert.Equal(t, []string{text, "kept\n", "\x00\x01"}, []string{clone.Read("text"), clone.Read("名前"), clone.Read("-picture\x1b")})
	assert.Equal(t, "added\t-\t-\t-picture␛\t\nmodified\t2\t1\ttext\t\nrenamed\t0\t0\t名前\told name\n", r.OK("diff", "a", "--stat"))

	type report struct {
		messages.Changes
		Conflicts   []messages.Conflict `json:"conflicts"`
		Patch       string              `json:"patch"`
		PatchBase64 string              `json:"patchBase64"`
	}
	whole := rig.JSON[report](r, "diff", "a")
	assert.Equal(t, "-picture\x1b", whole.Files[0].Path)
	assert.Equal(t, strings.ToValidUTF8(patch, "\uFFFD"), whole.Patch)
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte(patch)), whole.PatchBase64)
	assert.Equal(t, report{Changes: whole.Changes, Conflicts: []messages.Conflict{}}, rig.JSON[report](r, "diff", "a", "--stat"))

	coloured := onTerminal(t, r, "diff", "a").end(0)
	assert.Contains(t, coloured, "\x1b[31m-old\x1b[0m\r\n\x1b[32m+-- new␍\x1b[0m\r\n\x1b[32m+␛[2J\uFFFD\x1b[0m")
	assert.NotRegexp(t, "\x1b|GIT binary patch", screen(coloured))
	assert.Contains(t, screen(onTerminal(t, r, "diff", "a", "--stat").end(0)), "old name → 名前\n3 files changed, 2 lines added, 1 deleted\n")
	r.Env = append(r.Env, "TERM=dumb")
	assert.Equal(t, screen(coloured), screen(onTerminal(t, r, "diff", "a").end(0)))

	for _, request := range []messages.Request{
		messages.ReadPatch{SessionID: "a", Span: messages.Span{From: "--output=x", To: "HEAD"}},
		messages.ReadPatch{SessionID: "a", Span: whole.Span, Offset: -1},
		messages.ReadHunks{SessionID: "a", Span: whole.Span},
		messages.ReadHunks{SessionID: "a", Span: whole.Span, Path: "/text"},
		messages.ReadHunks{SessionID: "a", Span: whole.Span, Path: "text", OldPath: "../text"},
	} {
		assert.Equal(t, "invalid_params", c.Refused(request).Reason(), request)
	}
}

func TestASlowGitHoldsUpNoTurnAndOutlivesNeitherClientNorDaemon(t *testing.T) {
	const slowGit = "sleep 987"
	r := rig.Demo(t)
	c := r.Up()
	chat := c.Named("a")
	script := "#!/bin/sh\nexec " + slowGit + "\n"
	require.NoError(t, os.Chmod(r.Write(filepath.Join(r.Dir, "bin", "git"), script), 0o700))
	ended := make(chan error)
	go func() { ended <- c.Call(r.Context(), messages.GetChanges{SessionID: "a"}, nil) }()
	r.AwaitProcess(slowGit)
	assert.Equal(t, "hi", chat.Say("SAY hi"))
	require.NoError(t, c.Close())
	assert.Error(t, <-ended)
	r.AssertGone(slowGit)

	signals := []syscall.Signal{syscall.SIGTERM}
	if runtime.GOOS == "linux" {
		signals = append(signals, syscall.SIGKILL)
	}
	for _, signal := range signals {
		c := r.Dial()
		go func() { ended <- c.Call(r.Context(), messages.GetChanges{SessionID: "a"}, nil) }()
		r.AwaitProcess(slowGit)
		r.SignalDaemon(signal)
		r.AssertGone(slowGit)
		assert.Error(t, <-ended)
		r.StartDaemon()
	}
}

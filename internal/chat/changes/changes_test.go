package changes

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// subject is a chat in a scratch repository.
type subject struct {
	rig.Repository
	chat Chat
	t    testing.TB
}

func newSubject(t testing.TB) *subject {
	r := rig.NewRepository(t, t.TempDir())
	return &subject{r, Chat{Summary: &messages.Summary{Cwd: r.Dir, CreatedAt: time.Now().Add(time.Hour).UnixMilli()}, Env: r.Env, Aside: filepath.Join(t.TempDir(), "looks")}, t}
}

func ask[Result any](s *subject, request messages.Request) *Result {
	s.t.Helper()
	result, err := Answer(s.t.Context(), s.chat, request)
	require.Nil(s.t, err)
	return result.(*Result)
}

func (s *subject) refusal(request messages.Request) *messages.Error {
	s.t.Helper()
	_, err := Answer(s.t.Context(), s.chat, request)
	require.NotNil(s.t, err)
	return err
}

func (s *subject) changes() *messages.Changes {
	s.t.Helper()
	return ask[messages.Changes](s, &messages.GetChanges{})
}

// listed has a line for each changed file.
func (s *subject) listed() (lines []string) {
	s.t.Helper()
	for _, f := range s.changes().Files {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s +%d -%d %s%s", f.Status, f.Path, f.Added, f.Deleted, f.OldPath, f.NewMode)))
	}
	return lines
}

func (s *subject) patch(span messages.Span) (patch string, parts int) {
	for request := (&messages.ReadPatch{Span: span}); parts == 0 || request.Offset > 0; parts++ {
		part := ask[messages.Patch](s, request)
		data, err := base64.StdEncoding.DecodeString(part.Data)
		require.NoError(s.t, err)
		patch, request.Offset = patch+string(data), part.Next
	}
	return patch, parts
}

func (s *subject) hunks(span messages.Span, path, oldPath string) *messages.Hunks {
	s.t.Helper()
	return ask[messages.Hunks](s, &messages.ReadHunks{Span: span, Path: path, OldPath: oldPath})
}

func (s *subject) remove(names ...string) {
	for _, name := range names {
		require.NoError(s.t, os.RemoveAll(s.Path(name)))
	}
}

// contents has the mode and the content of each file below a folder, but for those of its .git.
func contents(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		switch name := strings.TrimPrefix(path, dir); {
		case name == "/.git":
			return fs.SkipDir
		case err == nil && info.Mode()&fs.ModeSymlink != 0:
			files[name], err = os.Readlink(path)
		case err == nil && !info.IsDir():
			var content []byte
			content, err = os.ReadFile(path)
			files[name] = fmt.Sprint(info.Mode()&0o100, string(content))
		}
		return err
	}))
	return files
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintln(&text, "line", i+1)
	}
	return text.String()
}

func TestPatchReproducesTheFolderWhateverTheConfig(t *testing.T) {
	t.Parallel()
	s := newSubject(t)
	for name, content := range map[string]string{"sub/edited": "a\n\nb\n", "old name": numbered(20), "gone": "x\n", "script": "y\n", "link": "z\n", "picture": "\x00a"} {
		s.Write(name, content)
	}
	s.chat.BaseCommit, s.chat.Cwd = s.Commit("first"), s.Path("sub")
	clone := s.In(t.TempDir())
	clone.Git("clone", "-q", s.Dir, ".")

	s.Git("mv", "old name", "名前")
	s.Commit("committed")
	s.Write(`"staged".txt`, "crlf\r\nlatin \xe9")
	s.Git("add", ".")
	s.Write("sub/edited", "a\n\nc\n")
	s.Write("picture", "\x00"+noise(partSize))
	s.Write("-new\nline", "")
	s.remove("gone", "link")
	require.NoError(t, os.Symlink("script", s.Path("link")))
	require.NoError(t, os.Chmod(s.Path("script"), 0o700))
	s.Write(".git/config", s.Read(".git/config")+"[diff]\nnoprefix\nsuppressBlankEmpty\nrenames=false\ncontext=0\nexternal=false\n[color]\ndiff=always\n")

	assert.Equal(t, []string{
		`added "staged".txt +2 -0`, "added -new\nline +0 -0", "deleted gone +0 -1", "modified link +1 -1 120000", "modified picture +0 -0",
		"modified script +0 -0 100755", "modified sub/edited +1 -1", "renamed 名前 +0 -0 old name",
	}, s.listed())
	changes, want := s.changes(), contents(t, s.Dir)
	assert.Equal(t, []any{4, 3, true}, []any{changes.Added, changes.Deleted, changes.Files[4].Binary})
	s.Write("later", "is not in the span")
	patch, parts := s.patch(changes.Span)
	assert.Equal(t, 2, parts)
	clone.Write(".git/patch", patch)
	clone.Git("apply", ".git/patch")
	assert.True(t, assert.ObjectsAreEqual(want, contents(t, clone.Dir)), "the folders differ")

	assert.Zero(t, ask[messages.Patch](s, &messages.ReadPatch{Span: changes.Span, TextOnly: true}).Next)
	assert.Contains(t, s.refusal(&messages.ReadPatch{Span: changes.Span, TextOnly: true, Offset: 1 << 40}).Message, "past the end")
}

func TestLookingChangesNothingAndRunsNoProgramOfTheRepository(t *testing.T) {
	t.Parallel()
	s := newSubject(t)
	s.Write("file", "a\n")
	s.Write(".gitattributes", "* filter=x=y diff=z\n")
	s.Commit("first")
	s.Git("update-index", "--split-index")
	s.Write("file", "b\n")
	s.Write("untracked", noise(1000))
	ran := filepath.Join(t.TempDir(), "ran")
	hook := s.Path(".git/hooks/post-index-change")
	s.Write(".git/hooks/post-index-change", "#!/bin/sh\ntouch "+ran+"\ncat\n")
	require.NoError(t, os.Chmod(hook, 0o700))
	for _, key := range []string{"filter.x=y.clean", "diff.z.textconv", "diff.z.command", "core.fsmonitor"} {
		s.Git("config", key, hook)
	}
	s.Git("config", "filter.x=y.required", "true")
	s.Write(".git/index.lock", "")
	s.chat.Aside = s.Path("home inside the checkout")
	before := contents(t, s.Path(".git"))

	span := s.changes().Span
	assert.Len(t, s.hunks(span, "file", "").Hunks, 1)
	patch, _ := s.patch(span)
	assert.Contains(t, patch, "-a\n+b\n")
	kept := contents(t, s.chat.Aside)
	assert.Equal(t, span, s.changes().Span)
	assert.Equal(t, kept, contents(t, s.chat.Aside), "a second look takes no more room")
	assert.Equal(t, before, contents(t, s.Path(".git")))
	assert.NoFileExists(t, ran)

	s.Git("hash-object", "file")
	assert.FileExists(t, ran, "git by itself runs the filter")
}

func TestBase(t *testing.T) {
	t.Parallel()
	s := newSubject(t)
	s.Write("first", "1\n")
	assert.Equal(t, []string{"added first +1 -0"}, s.listed(), "with no commit, all is new")
	first := s.Commit("first")
	s.chat.CreatedAt = 0
	assert.Equal(t, []string{"added first +1 -0"}, s.listed(), "the chat is older than the first commit")
	s.chat.CreatedAt = time.Now().UnixMilli()
	later := s.Repository
	later.Env = append(slices.Clone(s.Env), fmt.Sprintf("GIT_COMMITTER_DATE=%d +0000", time.Now().Unix()+1))
	later.Write("later", "later\n")
	later.Commit("later")
	assert.Equal(t, []string{"added later +1 -0"}, s.listed(), "a chat that knows no base has what was checked out at its birth")
	later.Git("reset", "-q", "--hard", first)
	s.chat.BaseCommit = strings.Repeat("1", 40)
	assert.Empty(t, s.listed(), "and so has one whose base is not in the repository")

	tree := s.In(filepath.Join(t.TempDir(), "tree"))
	s.Git("worktree", "add", "-q", "-b", "work", tree.Dir)
	s.chat.Cwd, s.chat.BaseCommit, s.chat.Worktree = tree.Dir, first, &messages.Worktree{Path: tree.Dir, Branch: "work", Base: "main"}
	tree.Write("own", "own\n")
	tree.Commit("own")
	s.Write("theirs", "theirs\n")
	s.Commit("theirs")
	own := []string{"added own +1 -0"}
	assert.Equal(t, own, s.listed(), "the base has moved on")
	tree.Git("merge", "-q", "--no-commit", "main")
	assert.Equal(t, own, s.listed(), "the base is being merged in")
	tree.Commit("merge")
	assert.Equal(t, own, s.listed(), "the base was merged in")
	s.Git("merge", "-q", "work")
	assert.Empty(t, s.listed(), "the work has landed")
	s.Git("branch", "-m", "other")
	assert.Equal(t, append(own, "added theirs +1 -0"), s.listed(), "the base is gone")
	s.chat.Cwd = tree.Path("removed")
	assert.NotEmpty(t, s.listed(), "a worktree is read from its top")
	require.NoError(t, os.Rename(s.Path(".git"), s.Path("moved")))
	assert.Contains(t, s.refusal(&messages.GetChanges{}).Message, "git worktree repair")
}

func TestHunks(t *testing.T) {
	t.Parallel()
	s := newSubject(t)
	for name, content := range map[string]string{"moved": numbered(20), "dashes": "-- a\nend", "now a folder": "file\n", "now a link": "text\n"} {
		s.Write(name, content)
	}
	s.Commit("first")
	s.remove("moved", "now a folder", "now a link")
	require.NoError(t, os.Symlink("target", s.Path("now a link")))
	for name, content := range map[string]string{
		"*": strings.Replace(numbered(20), "line 10\n", "ten\n\n", 1), "dashes": "++ b\nend\n", "now a folder/x": "inner\n",
		"long": "a" + strings.Repeat("é", 3*maxLineBytes) + "\nshort\n", "many": strings.Repeat("x\n", maxLines+1), "binary": "\x00",
	} {
		s.Write(name, content)
	}
	span := s.changes().Span
	type lines = []messages.ChangedLine
	type hunks = []messages.Hunk

	assert.Equal(t, hunks{{Heading: "line 6", Lines: lines{
		{Old: 7, New: 7, Text: "line 7"}, {Old: 8, New: 8, Text: "line 8"}, {Old: 9, New: 9, Text: "line 9"},
		{Old: 10, Text: "line 10"}, {New: 10, Text: "ten"}, {New: 11},
		{Old: 11, New: 12, Text: "line 11"}, {Old: 12, New: 13, Text: "line 12"}, {Old: 13, New: 14, Text: "line 13"},
	}}}, s.hunks(span, "*", "moved").Hunks)
	for path, want := range map[string]hunks{
		"dashes":       {{Lines: lines{{Old: 1, Text: "-- a"}, {Old: 2, Text: "end", NoNewline: true}, {New: 1, Text: "++ b"}, {New: 2, Text: "end"}}}},
		"now a folder": {{Lines: lines{{Old: 1, Text: "file"}}}},
		"now a link":   {{Lines: lines{{Old: 1, Text: "text"}}}, {Lines: lines{{New: 1, Text: "target", NoNewline: true}}}},
		"long":         {{Lines: lines{{New: 1, Text: "a" + strings.Repeat("é", maxLineBytes/2-1), Cut: true}, {New: 2, Text: "short"}}}},
		"binary":       {},
		"d*":           {},
	} {
		assert.Equal(t, &messages.Hunks{Hunks: want}, s.hunks(span, path, ""), path)
	}
	many := s.hunks(span, "many", "")
	assert.True(t, many.Cut)
	assert.Len(t, many.Hunks[0].Lines, maxLines)
}

func TestAPathThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	s := newSubject(t)
	blob := s.Git("hash-object", "-w", ".git/HEAD")
	s.Git("update-index", "--add", "--cacheinfo", "100644,"+blob+",caf\xe9") // not every file system takes such a name
	s.Git("commit", "-qm", "first")
	s.remove("caf\xe9")
	changes := s.changes()
	require.Len(t, changes.Files, 1)
	assert.Equal(t, `"caf\xe9"`, changes.Files[0].Path)
	assert.Len(t, s.hunks(changes.Span, changes.Files[0].Path, "").Hunks, 1)
}

func TestOnlyASpanThatWasGivenLatelyIsRead(t *testing.T) {
	t.Parallel()
	s := newSubject(t)
	first := s.Commit("first")
	s.Write("secret", "of the history\n")
	assert.Equal(t, "span_stale", s.refusal(&messages.ReadPatch{Span: messages.Span{From: first, To: s.Commit("second")}}).Reason())

	s.Write("file", "draft\n")
	read := &messages.ReadHunks{Span: s.changes().Span, Path: "file"}
	sweep(s.chat.Aside, time.Now().Add(spanLife-time.Minute))
	assert.Len(t, ask[messages.Hunks](s, read).Hunks, 1)
	sweep(s.chat.Aside, time.Now().Add(spanLife+time.Minute))
	assert.Equal(t, "span_stale", s.refusal(read).Reason())

	s.changes()
	large := filepath.Join(s.chat.Aside, "large")
	require.NoError(t, os.WriteFile(large, nil, 0o600))
	require.NoError(t, os.Truncate(large, roomAside))
	sweep(s.chat.Aside, time.Now().Add(3*patience))
	assert.Empty(t, contents(t, s.chat.Aside))
}

func TestASweepSparesTheIndexOfALookUnderWay(t *testing.T) {
	t.Parallel()
	aside := t.TempDir()
	scratch, err := os.MkdirTemp(aside, git.ScratchPrefix)
	require.NoError(t, err)
	index := filepath.Join(scratch, "index")
	require.NoError(t, os.WriteFile(index, nil, 0o600))
	require.NoError(t, os.Chtimes(index, time.Time{}, time.Now().Add(-2*spanLife)))
	sweep(aside, time.Now())
	assert.FileExists(t, index)
	sweep(aside, time.Now().Add(2*spanLife))
	assert.NoDirExists(t, scratch)
}

func TestErrorsNameTheCause(t *testing.T) {
	t.Parallel()
	s, plain := newSubject(t), t.TempDir()
	for _, c := range []struct{ cwd, env, reason, words string }{
		{s.Dir, "PATH=" + plain, "git_not_found", "git is not installed"},
		{plain, "GIT_CEILING_DIRECTORIES=" + filepath.Dir(plain), "no_repository", plain + " is not in a git repository"},
		{s.Path("gone"), "A=b", "folder_not_found", "the folder is gone: " + s.Path("gone")},
		{s.Dir, "GIT_CONFIG_GLOBAL=" + s.Path(".git/HEAD"), "git_failed", "bad config line 1"},
	} {
		s.chat.Cwd, s.chat.Env = c.cwd, slices.Concat(s.Env, []string{c.env})
		err := s.refusal(&messages.GetChanges{})
		assert.Equal(t, c.reason, err.Reason())
		assert.Contains(t, err.Message, c.words)
	}
}

// BenchmarkFiveThousandFiles changes each of them, in 40 lines of which one differs.
func BenchmarkFiveThousandFiles(b *testing.B) {
	s := newSubject(b)
	write := func(last string) {
		for i := range 5000 {
			s.Write(fmt.Sprintf("folder%d/file%d", i%50, i), fmt.Sprintln(numbered(39), i, last))
		}
	}
	write("before")
	s.Commit("first")
	write("after")
	span := s.changes().Span
	for name, read := range map[string]func(){
		"first list": func() {
			anew := *s
			anew.chat.Aside = b.TempDir()
			anew.changes()
		},
		"list":  func() { s.changes() },
		"patch": func() { s.patch(span) },
		"hunks": func() { s.hunks(span, "folder7/file7", "") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				read()
			}
		})
	}
}

func TestWhatGitOverlooksIsShownOrNamed(t *testing.T) {
	t.Parallel()
	s := newSubject(t)
	for _, name := range []string{"assumed", "assumed and gone", "skipped", "sparse", "module/file", "clean module/file"} {
		s.Write(name, "first\n")
	}
	s.Write(".gitignore", "scratch/\n")
	rig.NewRepository(t, s.Path("module")).Commit("first")
	rig.NewRepository(t, s.Path("clean module")).Commit("first")
	s.Commit("first")
	s.Git("update-index", "--assume-unchanged", "assumed", "assumed and gone")
	s.Git("update-index", "--skip-worktree", "skipped", "sparse")
	s.remove("assumed and gone", "sparse")
	for _, name := range []string{"assumed", "skipped", "module/file", "scratch/deep/file"} {
		s.Write(name, "second\n")
	}
	s.chat.Cwd = s.Path("scratch/deep")
	assert.Equal(t, []string{"modified assumed +1 -1", "deleted assumed and gone +0 -1", "modified skipped +1 -1"}, s.listed())
	assert.Equal(t, []string{"scratch/deep", "module"}, s.changes().Unseen)
}

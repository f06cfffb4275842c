package store

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func newStore(t testing.TB) Store {
	t.Helper()
	s := Store{Dir: filepath.Join(t.TempDir(), "chats")}
	require.NoError(t, s.Check())
	return s
}

func newChat(t testing.TB, s Store, id string, records int64) (Chat, eventlog.Position) {
	t.Helper()
	c := s.Chat(id)
	end, err := c.Create()
	require.NoError(t, err)
	return c, grow(t, c, end, records)
}

func grow(t testing.TB, c Chat, end eventlog.Position, records int64) eventlog.Position {
	t.Helper()
	w, err := c.Open(end)
	require.NoError(t, err)
	defer w.Close()
	for seq := end.Seq + 1; seq <= end.Seq+records; seq++ {
		require.NoError(t, w.Append(eventlog.AppendRecord(nil, seq, 1, "mux", "status", []byte("{}")), seq))
	}
	return w.End()
}

func requireIDs(t *testing.T, s Store, want ...string) {
	t.Helper()
	ids, err := s.IDs()
	require.NoError(t, err)
	require.ElementsMatch(t, want, ids)
}

func TestChatsComeAndGoWhole(t *testing.T) {
	s := newStore(t)
	a, _ := newChat(t, s, "a", 1)
	b, _ := newChat(t, s, "b", 1)
	require.NoError(t, atomicfile.SyncPaths(a.NewPaths()))
	_, err := a.Create()
	require.ErrorIs(t, err, fs.ErrExist)
	_, err = s.Chat("c").CreateCopy(s.Chat("missing"), 1)
	require.ErrorIs(t, err, fs.ErrNotExist)
	for _, id := range []string{"", "..", "a/.."} {
		require.ErrorContains(t, s.Chat(id).Remove(), "not a chat id")
	}
	requireIDs(t, s, "a", "b")

	require.NoError(t, a.Remove())
	require.NoError(t, a.Remove())
	require.Error(t, a.SaveCheckpoint(eventlog.Position{}, []byte("{}")))
	_, _, err = a.Stow([]messages.Block{image})
	require.Error(t, err)
	requireIDs(t, s, "b")

	trash, err := b.scratch()
	require.NoError(t, err)
	require.NoError(t, os.Rename(b.Dir(), trash.Dir()), "as a crash in Remove leaves it")
	requireIDs(t, s)
	require.NoError(t, s.Check())
	assert.NoDirExists(t, trash.Dir())
}

func TestCheckRefusesANewerStoreAndRewritesAnOlderOrDamagedMark(t *testing.T) {
	s := newStore(t)
	mark := filepath.Join(s.Dir, formatFile)
	require.NoError(t, os.WriteFile(mark, []byte(`{"version":3}`), 0o600))
	require.ErrorIs(t, s.Check(), eventlog.ErrNewer)
	for _, found := range []string{"", `{"version":1}`, `{ "version": 1 }`} {
		require.NoError(t, os.WriteFile(mark, []byte(found), 0o600))
		require.NoError(t, s.Check())
		data, err := os.ReadFile(mark)
		require.NoError(t, err)
		assert.JSONEq(t, `{"version":2}`, string(data))
	}
}

func TestACheckpointOfAnotherVersionIsPassedOver(t *testing.T) {
	c := Store{Dir: t.TempDir()}.Chat("a")
	end, err := c.Create()
	require.NoError(t, err)
	state := []byte("{}")
	for _, version := range []int{checkpointVersion - 1, checkpointVersion, checkpointVersion + 1} {
		head := headFor(end, state)
		head.Version = version
		require.NoError(t, os.WriteFile(c.path(checkpointFile), fmt.Appendf(nil, "%s\n%s", jsonx.Must(head), state), 0o600))
		_, _, current := c.LoadCheckpoint()
		assert.Equal(t, version == checkpointVersion, current, version)
	}
}

func TestCheckpoint(t *testing.T) {
	c, end := newChat(t, newStore(t), "a", 3)
	_, state, current := c.LoadCheckpoint()
	assert.Nil(t, state)
	assert.False(t, current)

	require.NoError(t, c.SaveCheckpoint(end, []byte(`{"name":"a"}`)))
	got, state, current := c.LoadCheckpoint()
	assert.Equal(t, end, got)
	assert.JSONEq(t, `{"name":"a"}`, string(state))
	assert.True(t, current)

	grow(t, c, end, 1)
	got, state, current = c.LoadCheckpoint()
	assert.Equal(t, end, got)
	assert.NotNil(t, state)
	assert.False(t, current)

	sound, err := os.ReadFile(c.path(checkpointFile))
	require.NoError(t, err)
	for i := range sound {
		flipped := bytes.Clone(sound)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{sound[:i], flipped} {
			require.NoError(t, os.WriteFile(c.path(checkpointFile), damaged, 0o600))
			got, state, _ = c.LoadCheckpoint()
			require.Nil(t, state, "%s", damaged)
			require.Zero(t, got)
		}
	}
}

func TestMCPServers(t *testing.T) {
	c, _ := newChat(t, newStore(t), "a", 0)
	for _, servers := range [][]jsonx.Raw{nil, {jsonx.Raw(`{"name":"x"}`), jsonx.Raw(`{"name":"y"}`)}, nil} {
		require.NoError(t, c.SaveMCPServers(servers))
		got, err := c.LoadMCPServers()
		require.NoError(t, err)
		assert.Equal(t, servers, got)
	}
	require.NoError(t, os.WriteFile(c.path(mcpFile), []byte(`[{"token":s3cret`), 0o600))
	_, err := c.LoadMCPServers()
	assert.EqualError(t, err, c.path(mcpFile)+" is damaged: it is not a JSON array")
}

func TestAForkOutlivesItsParent(t *testing.T) {
	s := newStore(t)
	parent, _ := newChat(t, s, "parent", 5)
	stowed, _, err := parent.Stow([]messages.Block{image})
	require.NoError(t, err)
	child := s.Chat("child")
	end, err := child.CreateCopy(parent, 3)
	require.NoError(t, err)
	require.NoError(t, atomicfile.SyncPaths(child.NewPaths()))
	original, err := os.Stat(parent.blobPath(stowed[0].BlobID))
	require.NoError(t, err)
	shared, err := os.Stat(child.blobPath(stowed[0].BlobID))
	require.NoError(t, err)
	assert.True(t, os.SameFile(original, shared))
	require.NoError(t, parent.Remove())

	assert.EqualValues(t, 4, grow(t, child, end, 1).Seq)
	records, _, err := eventlog.ReadPage(child.LogPath(), record.Query{})
	require.NoError(t, err)
	assert.Len(t, records, 4)
	whole, err := child.Unstow(stowed)
	require.NoError(t, err)
	assert.Equal(t, []messages.Block{image}, whole)
}

func TestEverythingIsPrivate(t *testing.T) {
	s := newStore(t)
	c, end := newChat(t, s, "a", 1)
	require.NoError(t, c.SaveCheckpoint(end, []byte("{}")))
	require.NoError(t, c.SaveMCPServers([]jsonx.Raw{jsonx.Raw("{}")}))
	_, _, err := c.Stow([]messages.Block{image})
	require.NoError(t, err)
	require.NoError(t, filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := entry.Info()
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, path)
		return nil
	}))
}

func BenchmarkLoad10000Checkpoints(b *testing.B) {
	s := newStore(b)
	state := jsonx.Must(strings.Repeat("x", 2000))
	for i := range 10_000 {
		c, end := newChat(b, s, fmt.Sprint(i), 1)
		require.NoError(b, c.SaveCheckpoint(end, state))
	}
	for b.Loop() {
		ids, err := s.IDs()
		require.NoError(b, err)
		for _, id := range ids {
			if _, _, current := s.Chat(id).LoadCheckpoint(); !current {
				b.Fatal(id)
			}
		}
	}
}

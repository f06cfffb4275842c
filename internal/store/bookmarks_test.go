package store

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
)

func anyone(*Bookmark) bool { return true }

// A crash may cut either write of a step at any byte.
func TestAStepIsFoundWholeOrNotAtAll(t *testing.T) {
	c, first := newChat(t, newStore(t), "a", 2)
	cancel := func(number uint64) []Command { return []Command{{number, agent.Named{Command: agent.Cancel{}}}} }
	before := &Bookmark{From: first.Offset, To: first, Agent: 7, Heard: 3, Told: 2, Arrived: 1, Commands: cancel(2), Chat: []byte(`"before"`)}
	file, err := c.StartBookmarks(before)
	require.NoError(t, err)
	plain, marked := grow(t, c, first, 1), file.Size()
	end := grow(t, c, plain, 2)
	after := Bookmark{From: plain.Offset, To: end, Agent: 7, Heard: 9, Told: 3, Arrived: 1, Commands: cancel(3), Chat: []byte(`"after"`)}
	require.NoError(t, file.Add(&after))
	file.Close()
	marks, _ := os.ReadFile(c.path(bookmarkFile))
	log, _ := os.ReadFile(c.LogPath())

	load := func(markBytes, logBytes int64) (*Bookmark, int64) {
		require.NoError(t, os.WriteFile(c.path(bookmarkFile), marks[:markBytes], 0o600))
		require.NoError(t, os.WriteFile(c.LogPath(), log[:logBytes], 0o600))
		found, file := c.LoadBookmark(anyone)
		file.Close()
		again, file := c.LoadBookmark(anyone)
		file.Close()
		require.Equal(t, found, again, "a second crash finds the same")
		info, err := os.Stat(c.LogPath())
		require.NoError(t, err)
		return found, info.Size()
	}
	for cut := marked; cut < int64(len(marks))+end.Offset-plain.Offset; cut++ {
		found, size := load(min(cut, int64(len(marks))), plain.Offset+max(cut-int64(len(marks)), 0))
		require.Equal(t, before, found)
		require.Equal(t, plain.Offset, size)
	}
	found, size := load(int64(len(marks)), end.Offset)
	after.Commands = append(cancel(2), cancel(3)...)
	assert.Equal(t, &after, found)
	assert.Equal(t, end.Offset, size)
}

func TestABookmarkThatIsNotTrustedChangesNothing(t *testing.T) {
	c, end := newChat(t, newStore(t), "a", 2)
	file, err := c.StartBookmarks(&Bookmark{From: 1, To: eventlog.Position{Seq: 9, Offset: end.Offset + 1}})
	require.NoError(t, err)
	file.Close()
	found, _ := c.LoadBookmark(func(*Bookmark) bool { return false })
	assert.Nil(t, found)
	assert.Equal(t, end.Seq+1, grow(t, c, end, 1).Seq)
}

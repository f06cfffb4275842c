package search

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func textsOf(found messages.Searched) (texts []string) {
	for _, hit := range found.Matches {
		texts = append(texts, hit.Name+":"+hit.Before+hit.Text+hit.After)
	}
	return texts
}

func TestTheNewestOfAllChatsAreListed(t *testing.T) {
	s := newShelf(t, t.TempDir())
	chats := []*chatLog{s.chat("a"), s.chat("b"), s.chat("c"), s.chat("d"), s.chat("e")}
	var since int64
	for i := range 20 {
		if i == 17 {
			since = s.now
		}
		chats[i%5].reply(fmt.Sprint("Word ", i))
	}
	found := s.search(messages.Search{Text: "word", Limit: 2})
	assert.Equal(t, []string{"e:Word 19", "d:Word 18"}, textsOf(found))
	assert.Equal(t, 20, found.Total)
	assert.Equal(t, []string{"e:Word 19", "d:Word 18", "c:Word 17"}, textsOf(s.search(messages.Search{Text: "word", Since: since})))
	assert.Equal(t, []string{"b:Word 16", "b:Word 11", "b:Word 1"}, textsOf(s.search(messages.Search{Text: "word 1", Cwd: "/src/b"})))
}

func TestAMatchIsFoundAcrossTheEndOfABuffer(t *testing.T) {
	s := newShelf(t, t.TempDir())
	c := s.chat("a")
	const words = "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa"
	c.call(record.KindToolCall, jsonx.Object{"kind": "execute", "status": "completed", "rawOutput": strings.Repeat("x", bufferSize-2*frameSize) + words})
	for i := range len(words) - 8 {
		assert.Equal(t, 1, s.total(words[i:i+8]), words[i:i+8])
	}
	assert.Equal(t, c.firstMatches(words), matchesOf(s.search(messages.Search{Text: words})))
}

func TestALongLogIsReadInTurnsAndOnlyOnce(t *testing.T) {
	s := newShelf(t, t.TempDir())
	c := s.chat("long")
	c.mux(record.KindUserMessage, record.Message{PromptID: "s", Text: "an early steer", Steer: true})
	c.flood(turnBytes + batchBytes)
	first := New(s.Store, &messages.Search{Text: "early"}, s.rows)
	first.Turn(t.Context())
	require.True(t, first.CanStop())
	progress := first.Result().Progress
	assert.Equal(t, c.ends[len(c.ends)-1], progress.Total)
	assert.InDelta(t, turnBytes, progress.Done, batchBytes)

	rest := Rest(s.Store, first)
	rest.Turn(t.Context())
	require.True(t, rest.Done())
	assert.Equal(t, 1, s.total("early"))

	c.mux(record.KindSteerWithdrawn, record.SteerEnd{PromptID: "s"})
	next := New(s.Store, &messages.Search{Text: "early"}, s.rows)
	next.Turn(t.Context())
	assert.Equal(t, messages.Searched{Matches: []messages.Hit{}}, next.Result(), "one turn will do, though the row began at the start")
}

func TestAChatDeletedUnderALongSearchIsNotFound(t *testing.T) {
	s := newShelf(t, t.TempDir())
	deleted, long := s.chat("deleted"), s.chat("long")
	deleted.reply("word")
	long.flood(turnBytes + batchBytes)
	long.reply("word")
	search := New(s.Store, &messages.Search{Text: "word"}, s.rows)
	search.Turn(t.Context())
	require.Equal(t, []string{"deleted:word"}, textsOf(search.Result()))
	require.NoError(t, deleted.Remove())
	for !search.Done() {
		search.Turn(t.Context())
	}
	assert.Equal(t, []string{"long:word"}, textsOf(search.Result()))
	assert.Equal(t, 1, search.Result().Total)
}

func TestSearchesFromBeforeAndAfterARenameBothEnd(t *testing.T) {
	s := newShelf(t, t.TempDir())
	c := s.chat("old")
	c.flood(turnBytes + batchBytes)
	c.reply("word")
	renamed := *c.row
	renamed.Name = "new"
	searches := []*Search{New(s.Store, &messages.Search{Text: "word"}, s.rows), New(s.Store, &messages.Search{Text: "word"}, []*messages.Summary{&renamed})}
	for turn := range 4 {
		searches[turn%2].Turn(t.Context())
	}
	assert.Equal(t, []string{"old:word"}, textsOf(searches[0].Result()))
	assert.Equal(t, []string{"new:word"}, textsOf(searches[1].Result()))
}

func TestAStoppedSearchReadsNothing(t *testing.T) {
	s := newShelf(t, t.TempDir())
	c := s.chat("a")
	c.reply("word")
	ctx, stop := context.WithCancel(t.Context())
	stop()
	New(s.Store, &messages.Search{Text: "word"}, s.rows).Turn(ctx)
	assert.NoFileExists(t, c.SearchPath())
}

func TestBadChatsAreNamedAndTheOthersSearched(t *testing.T) {
	s := newShelf(t, t.TempDir())
	deleted, damaged, lost, newer, uncached := s.chat("deleted"), s.chat("damaged"), s.chat("lost"), s.chat("newer"), s.chat("uncached")
	for _, c := range []*chatLog{deleted, damaged, lost, newer, uncached} {
		c.reply("word")
	}
	damaged.line([]byte("garbage\n"))
	damaged.reply("word again")
	uncached.say("an open word")
	require.NoError(t, deleted.Remove())
	require.NoError(t, os.Remove(lost.LogPath()))
	require.NoError(t, os.WriteFile(newer.LogPath(), []byte(`{"format":"acpmux-actors-log","version":99}`+"\n"), 0o600))
	require.NoError(t, os.MkdirAll(uncached.SearchPath()+"/in the way", 0o700))
	for range 2 {
		found := s.search(messages.Search{Text: "word"})
		assert.Equal(t, []string{"uncached:an open word", "damaged:word again", "uncached:word", "damaged:word"}, textsOf(found))
		require.Len(t, found.Damaged, 3)
		for i, want := range []string{"damaged its log has damaged lines: 1", "lost its log cannot be read", "newer its log was written by a newer"} {
			assert.Contains(t, found.Damaged[i].Name+" "+found.Damaged[i].Error, want)
		}
	}
	assert.False(t, deleted.Exists())

	search := New(s.Store, &messages.Search{Text: "word"}, s.rows)
	search.Turn(t.Context())
	assert.False(t, search.CanStop(), "what it has read without a cache would be lost")
}

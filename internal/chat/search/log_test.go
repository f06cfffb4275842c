package search

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// shelf is a store whose logs a test writes.
type shelf struct {
	t require.TestingT
	store.Store
	rows []*messages.Summary
	// now rises with each record, and with each change of a file.
	now int64
}

type chatLog struct {
	*shelf
	store.Chat
	row *messages.Summary
	// ends has the log's size after each seq.
	ends []int64
}

func newShelf(t require.TestingT, dir string) *shelf {
	return &shelf{t: t, Store: store.Store{Dir: dir}, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()}
}

func (s *shelf) chat(name string) *chatLog {
	row := &messages.Summary{SessionID: "id-" + name, Name: name, Cwd: "/src/" + name}
	end, err := s.Chat(row.SessionID).Create()
	require.NoError(s.t, err)
	s.rows = append(s.rows, row)
	return &chatLog{shelf: s, Chat: s.Chat(row.SessionID), row: row, ends: []int64{end.Offset}}
}

func (s *shelf) search(request messages.Search) messages.Searched {
	search := New(s.Store, &request, s.rows)
	for !search.Done() {
		search.Turn(context.Background())
	}
	return search.Result()
}

func (s *shelf) total(text string) int { return s.search(messages.Search{Text: text}).Total }

// write puts bytes in the place of all after the last record.
func (c *chatLog) write(data []byte) {
	file, err := os.OpenFile(c.LogPath(), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(c.t, err)
	require.NoError(c.t, file.Truncate(c.ends[len(c.ends)-1]))
	_, err = file.Write(data)
	require.NoError(c.t, err)
	require.NoError(c.t, file.Close())
	c.now += 1000
	require.NoError(c.t, os.Chtimes(c.LogPath(), time.Time{}, time.UnixMilli(c.now)))
}

func (c *chatLog) line(line []byte) {
	c.write(line)
	c.ends = append(c.ends, c.ends[len(c.ends)-1]+int64(len(line)))
}

func (c *chatLog) add(dir, kind string, msg []byte) {
	c.line(eventlog.AppendRecord(nil, int64(len(c.ends)), c.now, dir, kind, msg))
}

func (c *chatLog) cutBack(records int) {
	c.ends = c.ends[:max(len(c.ends)-records, 1)]
	c.write(nil)
}

func (c *chatLog) mux(kind string, payload any) { c.add(record.DirMux, kind, jsonx.Must(payload)) }

func (c *chatLog) update(u record.Update) { c.add(record.DirIn, u.Kind, u.AppendMsg(nil, "chat")) }

func (c *chatLog) say(text string) {
	c.update(record.Update{Kind: record.KindMessageChunk, Text: text})
}

func (c *chatLog) reply(text string) {
	c.say(text)
	c.mux(record.KindTurnResult, record.TurnResult{})
}

func (c *chatLog) call(kind string, fields jsonx.Object) {
	c.update(record.Update{Kind: kind, Body: jsonx.Must(fields)})
}

// flood logs about so many bytes of tool output.
func (c *chatLog) flood(bytes int) {
	output := strings.Repeat("some output\n", 10_000)
	for ; bytes > 0; bytes -= len(output) {
		c.call(record.KindToolCall, jsonx.Object{"toolCallId": "flood", "kind": "execute", "status": "completed", "rawOutput": output})
	}
}

// firstMatches is what Find gives, as a search gives it.
func (c *chatLog) firstMatches(text string) (firsts []messages.Match) {
	found, err := rows.Log{
		Scan:    func(lastSeq int64, visitor record.Visitor) error { return eventlog.Scan(c.LogPath(), lastSeq, visitor) },
		LastSeq: int64(len(c.ends) - 1), Context: transcript.Context{Names: []string{c.row.Name}},
	}.Find(messages.Find{Text: text, Limit: 1 << 20})
	require.NoError(c.t, err)
	for _, match := range found.Matches {
		if match.Nth == 0 {
			firsts = append([]messages.Match{match}, firsts...)
		}
	}
	return firsts
}

func matchesOf(found messages.Searched) (matches []messages.Match) {
	for _, hit := range found.Matches {
		matches = append(matches, hit.Match)
	}
	return matches
}

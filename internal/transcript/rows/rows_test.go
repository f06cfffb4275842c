package rows

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// script is a log in memory that counts the records read from it.
type script struct {
	records []messages.Record
	read    int
	// batch, if set, bounds each read, so that short logs too are read in pieces.
	batch int
}

func (s *script) add(dir, kind string, msg []byte) {
	s.records = append(s.records, messages.Record{Seq: int64(len(s.records) + 1), Dir: dir, Kind: kind, Msg: msg})
}

func (s *script) mux(kind string, payload any) { s.add(record.DirMux, kind, jsonx.Must(payload)) }

func (s *script) update(u record.Update) {
	if u.Subagent != "" {
		u.Meta = jsonx.Must(jsonx.Object{"acpmux": jsonx.Object{"subagent": u.Subagent}})
	}
	s.add(record.DirIn, u.Kind, u.AppendMsg(nil, "chat"))
}

func (s *script) say(subagent, text string) {
	s.update(record.Update{Kind: record.KindMessageChunk, Text: text, Subagent: subagent})
}

func (s *script) retract(bytes int) { s.mux(record.KindRetracted, record.Retracted{ReplyBytes: bytes}) }

func (s *script) call(subagent, id string) {
	s.update(record.Update{Kind: record.KindToolCall, Subagent: subagent, Body: jsonx.Must(jsonx.Object{"toolCallId": id, "title": id})})
}

func (s *script) result(id, output string) {
	s.update(record.Update{Kind: record.KindToolCallUpdate, Body: jsonx.Must(jsonx.Object{"toolCallId": id, "status": "completed", "rawOutput": output})})
}

func (s *script) work(kind, id, state string) {
	s.update((&record.Subagent{ID: id, Work: messages.Work{State: state}}).Update(kind))
}

func (s *script) scan(lastSeq int64, visitor record.Visitor) error {
	var last messages.Record
	for _, r := range s.records[:lastSeq] {
		if text, fits := record.FrameOf(last.Msg).Text(r.Msg); fits && r.Kind == last.Kind {
			visitor.Delta(r.Seq, r.At, text)
			continue
		}
		if visitor.Record(&r); record.IsChunk(r.Dir, r.Kind) {
			last = r
		}
	}
	return nil
}

func (s *script) log(lastSeq int) Log {
	return Log{LastSeq: int64(lastSeq), Scan: s.scan, Read: func(q record.Query) ([]messages.Record, bool, error) {
		all, n := s.records[q.After:q.Before-1], 0
		for bytes := 0; n < len(all) && bytes < q.MaxBytes && (s.batch == 0 || n < s.batch); n++ {
			if q.Newest {
				bytes += len(all[len(all)-1-n].Msg)
			} else {
				bytes += len(all[n].Msg)
			}
		}
		if s.read += n; q.Newest {
			return slices.Clone(all[len(all)-n:]), n < len(all), nil
		}
		return all[:n], n < len(all), nil
	}}
}

func (s *script) page(t require.TestingT, request messages.ReadTranscript) *Page {
	page, err := s.log(len(s.records)).Page(request)
	require.NoError(t, err)
	return page
}

// walk reads every page, from one end to the other.
func (s *script) walk(t require.TestingT, limit int, forward bool) []messages.Row {
	rows, request := []messages.Row{}, messages.ReadTranscript{Limit: limit}
	for request.AfterSeq = new(int64(0)); forward; request.AfterSeq = &rows[len(rows)-1].Seq {
		page := s.page(t, request)
		if rows = append(rows, page.Rows...); !page.HasNewer {
			return rows
		}
	}
	for request.AfterSeq = nil; ; request.BeforeSeq = &rows[0].Seq {
		page := s.page(t, request)
		if rows = append(page.Rows, rows...); !page.HasOlder {
			return rows
		}
	}
}

func sketch(rows []messages.Row) (lines []string) {
	for _, row := range rows {
		detail := row.Text
		switch {
		case row.Tool != nil && row.Work != nil:
			detail = row.Work.State + " " + row.Tool.Status
		case row.Tool != nil:
			detail = row.Tool.ID + " " + row.Tool.Status
		case row.Work != nil:
			detail = row.Work.State
		case row.Prompt != nil:
			detail = row.Prompt.PromptID + " " + row.Prompt.Steer
		case row.Permission != nil:
			detail = row.Permission.Outcome
		}
		lines = append(lines, row.Kind+" "+detail)
	}
	return lines
}

func TestOpenRowsEndWithTheirTurnOrProcess(t *testing.T) {
	var s script
	s.work(record.KindSubagentSpawned, "bg", "")
	s.say("", "one ")
	s.call("bg", "theirs")
	s.mux(record.KindUserMessage, record.Message{PromptID: "steer", Steer: true})
	s.say("", "reply")
	s.call("", "ours")
	s.mux(record.KindPermissionRequest, messages.PendingPermission{PermissionID: "ask"})
	s.mux(record.KindTurnResult, record.TurnResult{Status: messages.TurnFailed, Error: "broke"})
	assert.Equal(t, []string{
		"subagent running", "reply one reply", "tool theirs pending", "prompt steer unread", "tool ours unfinished", "permission pending", "failure broke",
	}, sketch(s.walk(t, 2, false)))

	s.mux(record.KindForked, record.Forked{ParentName: "elder"})
	assert.Equal(t, []string{
		"subagent disconnected", "reply one reply", "tool theirs unfinished", "tool ours unfinished", "permission cancelled", "failure broke", "notice Forked from elder",
	}, sketch(s.walk(t, 2, true)))
}

func randomScript(t *rapid.T) *script {
	s := &script{batch: rapid.IntRange(1, 9).Draw(t, "batch")}
	for i := range rapid.IntRange(1, 60).Draw(t, "records") {
		id, earlier := fmt.Sprint(i), fmt.Sprint(i-rapid.IntRange(1, 8).Draw(t, "distance"))
		speaker := rapid.SampledFrom([]string{"", "", earlier}).Draw(t, "speaker")
		rapid.SampledFrom([]func(){
			func() { s.say(speaker, id) },
			func() { s.say("", " ") },
			func() { s.call(speaker, id) },
			func() { s.result(earlier, id) },
			func() { s.mux(record.KindUserMessage, record.Message{PromptID: id, Text: id, Steer: speaker == ""}) },
			func() { s.mux(record.KindSteerRead, record.SteerEnd{PromptID: earlier}) },
			func() { s.mux(record.KindQueued, record.Message{PromptID: earlier}) },
			func() { s.work(record.KindSubagentSpawned, id, "") },
			func() { s.work(record.KindSubagentState, earlier, messages.WorkCompleted) },
			func() { s.spawn(id) },
			func() { s.ask(id, earlier) },
			func() { s.mux(record.KindPermissionDecision, record.PermissionDecision{PermissionID: earlier}) },
			func() {
				s.mux(record.KindPermissionAuto, record.PermissionAuto{Request: request(earlier), OptionID: "no"})
			},
			func() { s.retract(len(id)) },
			func() { s.mux(record.KindRewound, record.Rewound{}) },
			func() { s.mux(record.KindReceived, record.Received{From: "peer", Text: id}) },
			func() { s.mux(record.KindTurnResult, record.TurnResult{}) },
			func() { s.mux(record.KindStopped, record.Exit{}) },
		}).Draw(t, "step")()
	}
	return s
}

func TestPagesAndLiveRowsAgreeWithOneReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, limit := randomScript(t), rapid.IntRange(1, 5).Draw(t, "limit")
		want := s.page(t, messages.ReadTranscript{Limit: 200}).Rows
		require.Equal(t, want, s.walk(t, limit, true))
		require.Equal(t, want, s.walk(t, limit, false))

		// A client follows from some record on, and scrolls back now and then.
		seen, at := map[int64]messages.Row{}, rapid.IntRange(0, len(s.records)).Draw(t, "from")
		request := messages.ReadTranscript{Limit: limit}
		read := func() *Page {
			page, err := s.log(at).Page(request)
			require.NoError(t, err)
			for _, row := range slices.Backward(page.Rows) {
				seen[row.Seq], request.BeforeSeq = row, &row.Seq
			}
			return page
		}
		live := Follow(read(), s.log(0).Context)
		for at < len(s.records) {
			live.Add(&s.records[at])
			at++
			news := live.Take()
			for _, row := range news.Rows {
				seen[row.Seq] = row
			}
			for _, seq := range news.Removed {
				delete(seen, seq)
			}
			if rapid.Bool().Draw(t, "scroll") {
				live.Adopt(read())
			}
		}
		for more := true; more; {
			more = read().HasOlder
		}
		require.ElementsMatch(t, want, slices.Collect(maps.Values(seen)))
	})
}

func TestAReplyThatIsBlankSoFarIsFollowed(t *testing.T) {
	var s script
	s.call("", "a")
	s.say("", " ")
	live := Follow(s.page(t, messages.ReadTranscript{Limit: 1}), s.log(0).Context)
	s.say("", "words")
	s.result("a", "ok")
	live.Add(&s.records[2])
	live.Add(&s.records[3])
	assert.Equal(t, []string{"tool a completed", "reply  words"}, sketch(live.Take().Rows))
}

func TestAReplyThatIsTakenBackToABlankIsRemoved(t *testing.T) {
	var s script
	s.say("", "\n")
	s.say("", "broken")
	live := Follow(s.page(t, messages.ReadTranscript{}), s.log(0).Context)
	s.retract(len("broken"))
	live.Add(&s.records[2])
	assert.Equal(t, []int64{1}, live.Take().Removed)
}

func TestALongChatOpensAtItsEnd(t *testing.T) {
	var calls, chunks script
	for i := range 50_000 {
		calls.call("", fmt.Sprint(i))
		calls.result(fmt.Sprint(i), "ok")
		chunks.say("", "a ")
		chunks.say("", "b ")
	}
	for _, before := range []*int64{nil, new(int64(50_000))} {
		calls.read = 0
		page := calls.page(t, messages.ReadTranscript{BeforeSeq: before})
		assert.Equal(t, []any{100, true, before != nil}, []any{len(page.Rows), page.HasOlder, page.HasNewer})
		assert.Equal(t, messages.ToolCompleted, page.Rows[99].Tool.Status)
		assert.Less(t, calls.read, 2000)
	}
	assert.True(t, chunks.page(t, messages.ReadTranscript{}).HasOlder)
	assert.Less(t, chunks.read, len(chunks.records)/3)

	chunks.records = chunks.records[:6*stretch]
	var text strings.Builder
	for _, row := range chunks.walk(t, 100, false) {
		text.WriteString(row.Text)
	}
	assert.Equal(t, strings.Repeat("a b ", 3*stretch), text.String(), "the pages hold one long reply once")
}

func TestLongResultsAreCutAndPagesStaySmall(t *testing.T) {
	var s script
	for i := range 20 {
		s.call("", fmt.Sprint(i))
		s.result(fmt.Sprint(i), strings.Repeat("€", 30_000)+"end")
	}
	page := s.page(t, messages.ReadTranscript{})
	result := page.Rows[0].Tool.Result
	assert.Equal(t, []any{15, true, maxShown - 1, 90_003}, []any{len(page.Rows), page.HasOlder, len(result.Text), len(result.Text) + result.Cut})
	assert.Len(t, s.page(t, messages.ReadTranscript{Whole: true, Limit: 1}).Rows[0].Tool.Result.Text, 90_003)
	found, err := s.log(len(s.records)).Find(messages.Find{Text: "END", Limit: 3})
	require.NoError(t, err)
	assert.Equal(t, []int{20, 3}, []int{found.Total, len(found.Matches)})
}

func TestFindSearchesWhatIsDrawn(t *testing.T) {
	var s script
	s.call("bg", "slow")
	s.say("", "İ disk **nearly** fu")
	s.say("", "ll, [NEARLY FULL](https://x.test/hidden)")
	s.mux(record.KindTurnResult, record.TurnResult{})
	s.result("slow", `[{"type":"text","text":"nearly\u0020full","_meta":"hidden"}]`)
	s.batch = 1
	found, err := s.log(len(s.records)).Find(messages.Find{Text: "Nearly full"})
	require.NoError(t, err)
	assert.Equal(t, messages.Found{Total: 3, Matches: []messages.Match{
		{Seq: 1, Kind: "tool", Text: "nearly full"},
		{Seq: 2, Kind: "reply", Before: "İ disk ", Text: "nearly full", After: ", NEARLY FULL"},
		{Seq: 2, Kind: "reply", Nth: 1, Before: "İ disk nearly full, ", Text: "NEARLY FULL"},
	}}, found)
	found, err = s.log(len(s.records)).Find(messages.Find{Text: "hidden"})
	require.NoError(t, err)
	assert.Zero(t, found.Total)
}

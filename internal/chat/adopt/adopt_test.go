package adopt

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func line(second int, fields string, args ...any) string {
	return fmt.Sprintf(`{"uuid":"u%d","timestamp":%q,%s}`+"\n", second, time.Unix(int64(second), 0).Format(time.RFC3339), fmt.Sprintf(fields, args...))
}

func user(second int, text string) string {
	return line(second, `"type":"user","message":{"content":%q}`, text)
}

func reply(second int, text string) string {
	return line(second, `"type":"assistant","message":{"stop_reason":"end_turn","content":[{"type":"text","text":%q}]}`, text)
}

func write(t *testing.T, path string, lines ...string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
	return path
}

// logged is a chat with its log.
type logged struct {
	*chat.Chat
	log []messages.Record
}

func wake(log []messages.Record) *logged {
	var state chat.State
	for _, r := range log {
		state.Replay(r)
	}
	l := &logged{chat.New("id", state, func() int64 { return 1 }, uuid.NewString), slices.Clip(log)}
	l.keep(l.Recover("restart"))
	return l
}

func adopted(path string, watch bool) *logged {
	l := wake(nil)
	l.keep(l.Adopt(chat.Ticket{}, chat.Caller{}, record.Created{Name: "me", Family: "claude", Source: &record.Source{Path: path, Watch: watch}}))
	return l.readRest(path)
}

func (l *logged) keep(step chat.Step) { l.log = append(l.log, step.Records...) }

func (l *logged) readRest(path string) *logged {
	if l.Source != nil {
		for batch := range Rest(path, l.Rewind()) {
			l.keep(l.Import(batch, map[string]string{"pat": "its-id"}))
		}
	}
	return l
}

func (l *logged) story() (story []string) {
	for _, r := range l.log {
		switch p := record.Decode(r.Kind, r.Msg).(type) {
		case record.Message:
			story = append(story, "> "+p.Text)
		case record.SteerEnd, record.Notice, record.Retry, record.Rewound:
			story = append(story, r.Kind)
		case record.TurnResult:
			story = append(story, p.Status)
		case nil:
			story = append(story, r.Kind+" "+r.ReplyText())
		}
	}
	return story
}

func TestACrashAtAnyRecordLeavesNoGapOrRepeat(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "t.jsonl"),
		"not json\n", "\n", "null\n", line(1, `"type":"new-kind","message":7`), line(1, `"type":"user","message":{"content":7}`),
		user(2, "one"),
		line(3, `"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{}},7]}`),
		line(4, `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"ok"}]}`),
		line(5, `"type":"attachment","attachment":{"type":"queued_command","prompt":"steer"}`),
		line(6, `"type":"user","isSidechain":true,"message":{"content":"a subagent's"}`),
		line(7, `"type":"user","isMeta":true,"message":{"content":"a note"}`),
		reply(8, "done"), user(9, "two"), user(10, "[Request interrupted by user]"), user(11, "three"),
		line(12, `"type":"system","subtype":"compact_boundary"`), line(13, `"type":"system","subtype":"api_error"`), reply(14, "again"),
		line(15, `"type":"system","subtype":"informational","content":"idle"`), under(8, user(16, "four")), reply(17, "anew"), `{"type":"us`)
	want := []string{
		"> one", "tool_call ", "tool_call_update ", "> steer", "steer_read", "agent_message_chunk done", "completed",
		"> two", "cancelled", "> three", "notice", "retry", "agent_message_chunk again", "completed",
		"notice", "rewound", "> four", "agent_message_chunk anew", "completed",
	}
	for _, watch := range []bool{false, true} {
		whole := adopted(path, watch)
		require.Equal(t, want, whole.story())
		for kept := 1; kept <= len(whole.log); kept++ {
			l := wake(whole.log[:kept]).readRest(path)
			assert.Equal(t, want, l.story(), "watch %v, cut after %s at %d", watch, whole.log[kept-1].Kind, kept)
			assert.True(t, l.AtRest())
		}
	}
}

func TestThePromptLineIsReadAndSurvivesAReplay(t *testing.T) {
	for text, want := range map[string]string{
		"<system-reminder>x</system-reminder>\nmy  words":                                                           "my words",
		"<system-reminder>x</system-reminder>":                                                                      "earlier",
		"<task-notification><summary>built</summary></task-notification>":                                           "built",
		"Another Claude session sent a message:\n<cross-session-message from=\"a\">hi\nyou</cross-session-message>": "a: hi",
		"pat -> anyone: hello": "pat: hello",
	} {
		path := write(t, filepath.Join(t.TempDir(), "t.jsonl"), user(1, "earlier"), user(2, text))
		for _, watch := range []bool{false, true} {
			l := adopted(path, watch)
			assert.Equal(t, want, l.Row.LastPrompt)
			assert.Equal(t, want, wake(l.log).Row.LastPrompt)
		}
	}
}

func TestFollowSurvivesHalfLinesTruncationAndDeletion(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "projects", "p", "t.jsonl"), user(1, "one"), user(2, "two")[:30])
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	changes := []func(){
		func() { write(t, path, user(1, "one"), user(2, "two"), reply(3, strings.Repeat("long", 100))) },
		func() { write(t, path, user(1, "one"), user(4, "three")) },
		func() {
			require.NoError(t, os.Rename(write(t, path+".new", user(4, "three"), reply(5, strings.Repeat("long", 100)), user(6, "four")), path))
		},
		func() { require.NoError(t, os.RemoveAll(filepath.Dir(filepath.Dir(path)))) },
		cancel,
	}
	var prompts []string
	for batch := range served(t).Follow(ctx, path, record.Cursor{}) {
		require.Empty(t, batch.Trouble)
		if _, err := os.Stat(path); err != nil { // the reader has found it gone
			write(t, path, user(6, "four"), user(7, "five"))
		}
		for _, entry := range batch.Entries {
			if entry.Prompt != nil {
				prompts = append(prompts, entry.Prompt[0].Text)
				changes[len(prompts)-1]()
			}
		}
	}
	assert.Equal(t, []string{"one", "two", "three", "four", "five"}, prompts)
}

func TestALargeTranscriptIsReadInBoundedBatches(t *testing.T) {
	const rows, size = 50, 100 << 10
	var lines []string
	for i := range rows {
		lines = append(lines, user(i, strings.Repeat("x", size)))
	}
	path := write(t, filepath.Join(t.TempDir(), "t.jsonl"), lines...)
	total := 0
	for batch := range Rest(path, record.Cursor{}) {
		held := 0
		for _, entry := range batch.Entries {
			held += len(entry.Prompt) * size
		}
		assert.LessOrEqual(t, held, batchSize+size)
		total += held
	}
	assert.Equal(t, rows*size, total)
}

func TestLivePIDIsARunningProcess(t *testing.T) {
	config := t.TempDir()
	livePID := func(note jsonx.Object) int {
		write(t, filepath.Join(config, "sessions", "1.json"), string(jsonx.Must(note)))
		return LivePID(filepath.Join(config, "projects", "p", "id.jsonl"), "id")
	}
	assert.Equal(t, os.Getpid(), livePID(jsonx.Object{"pid": os.Getpid(), "sessionId": "id"}))
	assert.Zero(t, livePID(jsonx.Object{"pid": os.Getpid(), "sessionId": "other"}))
	assert.Zero(t, livePID(jsonx.Object{"pid": -1, "sessionId": "id"}))
	if _, err := os.Stat("/proc/self/stat"); err == nil {
		assert.Zero(t, livePID(jsonx.Object{"pid": os.Getpid(), "sessionId": "id", "procStart": "-1"}), "its id was used again")
	}
}

func served(t *testing.T) *Watcher {
	w := NewWatcher()
	go w.Serve(t.Context())
	return w
}

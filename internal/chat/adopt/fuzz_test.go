package adopt

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

func toolUse(second int, input string) string {
	return line(second, `"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":%s}]}`, input)
}

func TestARowOfAnyDepthIsImported(t *testing.T) {
	for _, depth := range []int{9995, 100_000} {
		input := `{"a":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `}`
		l := adopted(write(t, filepath.Join(t.TempDir(), "t.jsonl"), user(1, "one"), toolUse(2, input), reply(3, "done")), false)
		require.Contains(t, l.story(), "tool_call ")
		requireSound(t, l)
	}
}

func FuzzImport(f *testing.F) {
	f.Add(user(1, "one") + toolUse(2, `{"command":"ls"}`) +
		line(3, `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"ok"}]}`) + reply(4, "done"))
	f.Add(user(1, "<command-name>/x</command-name><command-args>y</command-args>") + user(2, "<local-command-stdout>z</local-command-stdout>"))
	f.Add(user(1, `<agent-message from="pat">hi</agent-message>`) + user(2, "[Request interrupted by user]"))
	f.Add(line(1, `"type":"user","message":{"content":[{"type":"image","source":{"media_type":"image/png","data":"AA=="}}]}`) +
		line(2, `"type":"attachment","attachment":{"type":"queued_command","prompt":"steer"}`) +
		line(3, `"type":"assistant","isApiErrorMessage":true,"message":{"content":"no"}`) + line(4, `"type":"system","subtype":"turn_duration"`))
	for _, story := range stories {
		f.Add(strings.Join(story.rows, ""))
	}
	path := filepath.Join(f.TempDir(), "t.jsonl")
	f.Fuzz(func(t *testing.T, transcript string) { requireSound(t, adopted(write(t, path, transcript), false)) })
}

// requireSound checks that the log has no gap, can be read again, and leaves no turn open.
func requireSound(t *testing.T, l *logged) {
	t.Helper()
	open := 0
	for i, r := range l.log {
		require.EqualValues(t, i+1, r.Seq)
		require.True(t, json.Valid(eventlog.AppendRecord(nil, r.Seq, r.At, r.Dir, r.Kind, r.Msg)), "%.300q", r.Msg)
		switch r.Kind {
		case record.KindTurnStarted:
			open++
		case record.KindTurnResult:
			open--
		}
		require.Contains(t, []int{0, 1}, open)
	}
	require.Zero(t, open)
}

package claude

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
)

func TestEveryRecordedDeltaTakesTheFastPath(t *testing.T) {
	deltas := 0
	for _, name := range recordingNames(t) {
		for _, line := range load(t, name) {
			if msg := string(line.Msg); strings.Contains(msg, `"text_delta"`) || strings.Contains(msg, `"thinking_delta"`) {
				deltas++
				_, _, ok := scanDelta(line.Msg)
				assert.True(t, ok, msg)
			}
		}
	}
	assert.Positive(t, deltas)
}

func FuzzFastPathAgreesWithDecoder(f *testing.F) {
	for _, text := range []string{"", "plain", "é😀", `a\nb\"c\\`, `\ud83d\ude00`, `\ud83d`, "\xff", `\x`, "\t", `"},"x":{"y":"`} {
		f.Add(delta(text))
	}
	f.Add(strings.Replace(delta("a"), `null`, `"toolu_1"`, 1))
	f.Add(strings.Replace(delta("a"), `"uuid"`, `"type"`, 1))
	f.Add(strings.Replace(delta("a"), `"index":0`, `"index":012`, 1))
	f.Add(strings.Replace(delta("a"), `"text_delta","text"`, `"thinking_delta","thinking"`, 1))
	f.Fuzz(func(t *testing.T, line string) {
		kind, text, ok := scanDelta([]byte(line))
		if !ok {
			return
		}
		var fast, full agent.Output
		New(agent.Launch{Resume: "s"}).(*translator).streamed(kind, text, &fast)
		New(agent.Launch{Resume: "s"}).(*translator).decode([]byte(line), &full)
		require.Equal(t, full, fast)
	})
}

func FuzzAPromptEndsOnce(f *testing.F) {
	for _, line := range []string{
		delta("a"), ourResult, taskResult, initFrame, lifecycle("cancelled"), assistant("a", "b"),
		toolUse("MultiEdit", `{"file_path":"a","edits":[{"old_string":"\ud83d"}]}`),
		toolUse("TodoWrite", `{"todos":[{"content":"a"}]}`),
		toolResult(`"content":[{"type":"image","source":{"data":"a"}}]`),
		canUseTool(`"tool_name":"AskUserQuestion","input":{"questions":[{"question":"a"}]}`),
		canUseTool(`"tool_name":"Bash","permission_suggestions":[{"type":"addRules","behavior":"allow","rules":[]}]`),
	} {
		f.Add(line + "\n" + line)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		r := inTurn(t)
		r.read(strings.Split(lines, "\n")...)
		for _, asked := range all[agent.PermissionAsked](r) {
			r.send(agent.Decide{Key: asked.Key, OptionID: allowAlways, Answers: map[string]string{"a": lines}})
		}
		r.read(ourResult)
		endings := 0
		for _, e := range all[agent.TurnEnded](r) {
			if e.PromptID == "p" {
				endings++
			}
		}
		require.Equal(t, 1, endings)
	})
}

func BenchmarkRead(b *testing.B) {
	for _, c := range []struct{ name, line string }{
		{"delta", delta("a delta of some forty characters or so. ")},
		{"delta with escapes", delta(`a delta with \"quotes\" and a new line\n`)},
		{"delta in the full decoder", " " + delta("a delta of some forty characters or so. ")},
		{"1 MiB tool result", toolResult(`"content":"` + strings.Repeat(`a line of output, and its end.\n`, 1<<15) + `"`)},
	} {
		b.Run(c.name, func(b *testing.B) {
			tr, line := inTurn(b).tr, []byte(c.line)
			var out agent.Output
			b.ReportAllocs()
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				out.Events = out.Events[:0]
				tr.Read(line, &out)
			}
		})
	}
}

func TestPlainLenStopsAtEachSpecialByteInEachPlace(t *testing.T) {
	const size = 19 // two words and a tail
	for _, filler := range []byte{' ', '!', '#', ']', 0x7f, 0x80, 0xa2, 0xdc, 0xff} {
		for place := range size {
			for c := range 256 {
				text := bytes.Repeat([]byte{filler}, size)
				text[place] = byte(c)
				want := size
				if c == '"' || c == '\\' || c < ' ' {
					want = place
				}
				if got := plainLen(text); got != want {
					t.Fatalf("plainLen(%q) = %d, want %d", text, got, want)
				}
			}
		}
	}
}

package search

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// pieces have capitals whose lengths differ from their small letters', JSON's escapes and keys, Markdown and controls.
var pieces = []string{
	"parse", "Foo", "BAR_", " ", "\n", "日本", "語", "İ", "\u212a", "Ⱥ", "ſΣς", `"\`, "**", "\x00", "\x1b", "text", strings.Repeat("Ⱥ\u212aé", 30),
}

var needles = []string{"efoo", "OOb", "R_P", "本語", "語", "i", "K", "ⱥ", "sσσ", `"\`, "*", "\x00", "␀", "text", "e\np", "toolCallId", "one", " "}

func randomStep(t *rapid.T, c *chatLog) {
	text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4).Draw(t, "text"), "")
	id := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "id")
	asked := messages.PermissionRequest{
		ToolCall: messages.ToolCall{ToolCallID: id, Title: text, RawInput: jsonx.Must(jsonx.Object{"path": text})},
		Options:  []messages.PermissionOption{{OptionID: "no", Kind: "reject_once"}},
	}
	rapid.SampledFrom([]func(){
		func() { c.say(text) },
		func() { c.say(text) },
		func() { c.say(text) },
		func() { c.update(record.Update{Kind: record.KindThoughtChunk, Text: text}) },
		func() { c.mux(record.KindRetracted, record.Retracted{ReplyBytes: len(text)}) },
		func() { c.mux(record.KindUserMessage, record.Message{PromptID: id, Text: text, Steer: id == "a"}) },
		func() {
			c.mux(record.KindUserMessage, record.Message{PromptID: id, Text: "lead-2 → one: " + text, Client: "acpmux-cli#1"})
		},
		func() { c.mux(record.KindSteerWithdrawn, record.SteerEnd{PromptID: id}) },
		func() { c.mux(record.KindSteerRead, record.SteerEnd{PromptID: id}) },
		func() {
			c.call(record.KindToolCall, jsonx.Object{"toolCallId": id, "title": text, "rawInput": jsonx.Object{"path": text}})
		},
		func() { c.call(record.KindToolCallUpdate, jsonx.Object{"toolCallId": id, "rawOutput": text}) },
		func() { c.call(record.KindToolCallUpdate, jsonx.Object{"toolCallId": id, "status": "failed"}) },
		func() {
			c.mux(record.KindPermissionRequest, messages.PendingPermission{PermissionID: id, Request: asked})
		},
		func() {
			c.mux(record.KindPermissionDecision, record.PermissionDecision{PermissionID: id, Outcome: record.Outcome{OptionID: "no"}})
		},
		func() {
			c.update((&record.Subagent{ID: id, Work: messages.Work{Action: text}}).Update(record.KindSubagentSpawned))
		},
		func() { c.mux(record.KindTurnResult, record.TurnResult{}) },
		func() { c.mux(record.KindForked, record.Forked{ParentName: text}) },
		func() { c.row.Name = rapid.SampledFrom([]string{"one", "two"}).Draw(t, "name") },
		func() { c.cutBack(rapid.IntRange(1, 3).Draw(t, "cut")) },
		func() { c.write([]byte(`{"seq":`)) },
		func() { spoil(t, c.SearchPath()) },
	}).Draw(t, "step")()
}

func spoil(t *rapid.T, path string) {
	data, _ := os.ReadFile(path)
	if len(data) == 0 {
		return
	}
	if at := rapid.IntRange(0, len(data)-1).Draw(t, "at"); rapid.Bool().Draw(t, "cut") {
		data = data[:at]
	} else {
		data[at] ^= rapid.ByteMin(1).Draw(t, "bits")
	}
	require.NoError(t, os.WriteFile(path, data, 0o600))
}

func TestASearchAgreesWithFindAtAnyRecord(t *testing.T) {
	s, chats := newShelf(t, t.TempDir()), 0
	rapid.Check(t, func(t *rapid.T) {
		s.t, s.rows, chats = t, nil, chats+1
		c := s.chat(fmt.Sprint(chats))
		c.row.Name = "one"
		for range 8 {
			for range rapid.IntRange(0, 4).Draw(t, "steps") {
				randomStep(t, c)
			}
			text, limit := rapid.SampledFrom(needles).Draw(t, "needle"), rapid.IntRange(1, 8).Draw(t, "limit")
			want, found := c.firstMatches(text), s.search(messages.Search{Text: text, Limit: limit})
			require.Equal(t, want[:min(len(want), limit)], matchesOf(found))
			require.Equal(t, len(want), found.Total)
			require.Empty(t, found.Damaged)
		}
	})
}

func TestIndexAgreesWithTheLibrary(t *testing.T) {
	letters := func(least, most int) *rapid.Generator[[]byte] {
		return rapid.SliceOfN(rapid.SampledFrom([]byte("eeet\x01\x00\xff")), least, most)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := append(bytes.Repeat(letters(0, 9).Draw(t, "filler"), rapid.IntRange(0, 50).Draw(t, "times")), letters(0, 40).Draw(t, "end")...)
		for from := range min(len(text), 12) {
			for _, needle := range [][]byte{text[len(text)-from-1:], append([]byte{'t'}, text[:from]...), append(text[:from:from], 'e', 't')} {
				require.Equal(t, bytes.Index(text, needle), newNeedle(string(needle)).index(text))
			}
		}
	})
}

package transcript

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func nested(open, inner, closing string, levels int) string {
	return strings.Repeat(open, levels) + inner + strings.Repeat(closing, levels)
}

func TestWhatAResultSays(t *testing.T) {
	for output, want := range map[string]messages.ToolResult{
		"done\r\n": {Kind: Text, Text: "done"},
		"<ide_selection a=\"b\">x</ide_selection>\n- one\n<system-reminder></system-reminder>": {Kind: Markdown, Text: "- one"},
		`{"jsonrpc":"2.0","id":1,"error":{"code":3,"message":"no"}}`:                           {Kind: Text, Text: "no", Error: true},
		`{"output":"[1.50,{}]","metadata":{"exit_code":2}}`:                                    {Kind: JSON, Text: "[\n  1.50,\n  {}\n]", Error: true},
		`{"result":"a","result":"b"}`:                                                          {Kind: JSON, Text: "{\n  \"result\": \"a\",\n  \"result\": \"b\"\n}"},
		nested(`{"result":`, `"deep"`, "}", 6):                                                 {Kind: Text, Text: "deep"},
	} {
		assert.Equal(t, want, ReadToolResult(output, false))
	}
}

func TestKindsAtTheLimits(t *testing.T) {
	for kind, outputs := range map[string][]string{
		Verbatim: {
			"{\n\"result\":\"a\"}\n", nested("[", "", "]", 65), nested("[", "", "]", 50_000), strings.Repeat("a", maxRead+1),
			"[9007199254740993]", "[2e308]", "[1e-400]", "[1e99999999999999999999]",
		},
		JSON: {
			nested("[", "", "]", 64), nested(`{"result":`, `"deep"`, "}", 7), `{"id":1,"result":"a"}`, `{"result":" "}`,
			`[{"type":"text","text":"a"},{"type":"image"}]`, `{"content":[{"type":"text","text":"a"}],"structuredContent":{}}`,
			"[0e99999999999999999999,-0.0,5e-324,1" + strings.Repeat("0", 20_000) + "e-20000]",
		},
		Text: {
			`"a"`, "[1] [2]", "[1,]", `{"a"}`, "**bold**", "-  a", "- ", "|", "####### a", "# " + strings.Repeat("a", maxMarkdown),
			"<system-reminder><system-reminder></system-reminder>.",
		},
		Markdown: {"a\n\t12. b", "| a | \r\nb", "```", "~~~\na\n~~~", "1) a", "a | b\n--|:-:", "> é" + strings.Repeat("é", maxMarkdown-3)},
	} {
		for _, output := range outputs {
			got := ReadToolResult(output, false)
			assert.Equal(t, kind, got.Kind, "%.60s", output)
			assert.True(t, kind == JSON || got.Text == output, "%.60s", output)
		}
	}
}

func TestUnwrappingLosesNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		block := func(text string) any { return jsonx.Object{"type": "text", "text": text} }
		words := rapid.Map(rapid.String(), func(s string) string { return "a" + s + "z" })
		want := words.Draw(t, "text")
		output := want
		for level := range rapid.IntRange(1, maxEnvelopes).Draw(t, "levels") {
			shapes := []any{
				block(output), []any{jsonx.Object{"type": "content", "content": block(output)}},
				jsonx.Object{"result": jsonx.Object{"content": []any{block(output)}}},
				jsonx.Object{"error": output}, jsonx.Object{"output": output, "metadata": jsonx.Object{}},
			}
			if level == 0 && rapid.Bool().Draw(t, "two") {
				more := words.Draw(t, "more")
				shapes, want = []any{[]any{block(output), block(more)}}, want+"\n\n"+more
			}
			output = string(jsonx.Must(rapid.SampledFrom(shapes).Draw(t, "shape")))
		}
		require.Equal(t, want, ReadToolResult(output, false).Text)
	})
}

func anyJSON(t *rapid.T, depth int) any {
	inner := rapid.Custom(func(t *rapid.T) any { return anyJSON(t, depth+1) })
	switch kind := rapid.IntRange(0, 4).Draw(t, "kind"); {
	case kind == 0 && depth < 4:
		return rapid.SliceOfN(inner, 0, 4).Draw(t, "array")
	case kind == 1 && depth < 4:
		return rapid.MapOfN(rapid.String(), inner, 0, 4).Draw(t, "object")
	case kind == 2:
		return rapid.Float64().Draw(t, "number")
	case kind == 3:
		return rapid.Ptr(rapid.Bool(), true).Draw(t, "literal")
	}
	return rapid.String().Draw(t, "string")
}

func TestPrettyPrintingKeepsTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := jsonx.Must([]any{1, anyJSON(t, 0)})
		var want bytes.Buffer
		require.NoError(t, json.Indent(&want, source, "", "  "))
		require.Equal(t, messages.ToolResult{Kind: JSON, Text: want.String()}, ReadToolResult(string(source), false))
	})
}

func FuzzReadToolResult(f *testing.F) {
	for _, seed := range []string{`{"result":[{"type":"text","text":"[1e3]"}]}`, ` {"a":[true,"\ud83d",{}]}`, "<ide_selection>a</ide_selection>{}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		start := strings.TrimLeft(output, jsonSpace)
		doc, ok := parse(output)
		if len(output) < 10_000 { // the depth at which the standard library gives up
			require.Equal(t, json.Valid([]byte(output)) && strings.ContainsAny(start[:1], "[{"), ok)
		}
		if ok {
			if pretty, printed := doc.pretty(); printed {
				again, _ := parse(pretty)
				require.Equal(t, doc, again)
			}
		}
		if got := ReadToolResult(output, false); got.Kind == JSON {
			require.True(t, json.Valid([]byte(got.Text)))
		}
	})
}

// BenchmarkHostile runs each input at two sizes. Linear time shows as the same MB/s.
func BenchmarkHostile(b *testing.B) {
	for _, piece := range []string{"[", "<system-reminder ", "<ide_selection></ide_selection>", "<task-notification></task-notification>", "a-"} {
		for size, bytes := range map[string]int{"small": 100_000, "large": 1_600_000} {
			text := strings.Repeat(piece, bytes/len(piece))
			b.Run(piece+size, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					ReadToolResult(text, false)
					ReadPrompt(Prompt{Text: text, Client: "adopt"}, here)
				}
			})
		}
	}
}

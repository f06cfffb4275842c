package transcript

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

const shell = "acpmux-cli#1"

var here = Context{Names: []string{"Site"}, Chats: map[string]string{"lab/Tester": "t1", "planner": "p1"}}

func TestWhoSentAPrompt(t *testing.T) {
	const (
		message = `{"kind":"agent_message","from":"p1","fromName":" old name ","msgId":"m"}`
		digest  = `{"kind":"agent_digest","messages":[{"from":"a"},7,{"from":"b"},{"from":"a"}]}`
	)
	for _, c := range []struct{ text, client, provenance, want, line, doubted string }{
		{" [ci-bot] red\r\n", "page", "", "person||| [ci-bot] red\r\n", "[ci-bot] red", ""},
		{"[night build]\nred\nagain", shell, "null", "agent|night build||red\nagain", "night build: red", ""},
		{"[Request interrupted] go", shell, "", "person|||[Request interrupted] go", "[Request interrupted] go", ""},
		{"From Ann: hi", shell, "", "person|||From Ann: hi", "From Ann: hi", "Ann"},
		{"tester→x: hi", shell, "", "agent|tester|t1|hi", "tester: hi", ""},
		{"ci-bot->site: hi", "acpmux-peer#2", "", "agent|ci-bot||hi", "ci-bot: hi", ""},
		{"cat -> dog: hi", shell, "", "person|||cat -> dog: hi", "cat -> dog: hi", "cat"},
		{"planner-->site: hi", shell, "", "person|||planner-->site: hi", "planner-->site: hi", ""},
		{"[cmux agent message] from x\n---\n[ci-bot] one\n---\n--- end of message m ---", "", message, "agent|old name|p1|one\n---", "old name: one", ""},
		{"[cmux agent message] from x\n---\n--- end of message m ---", "", message, "agent|old name|p1|", "old name", ""},
		{"[ci-bot] x", shell, `{"kind":"session_message","from":4}`, "person|||[ci-bot] x", "[ci-bot] x", ""},
		{"Hi\n[agent message 1 of 2] from a\n[agent message 2 of 3] from z\n[agent message 2 of 2] from b", "", digest,
			"agent|a||[agent message 2 of 3] from z;agent|b||", "a, b: 2 messages", ""},
		{"news", "", digest, "agent|a, b||news", "a, b: news", ""},
		{"<system-reminder>x</system-reminder> ", "watch", "", "", "", ""},
		{"<task-notification><summary> </summary><status>a&#0;&#x41;</status></task-notification> x -> y: z", "adopt", "",
			"notice|||a&#0;A;person|||x -> y: z", "x -> y: z", "x"},
		{`Another Claude session sent a message: <system-reminder></system-reminder><agent-message name="" from="planner">&amp;lt;</agent-message>!`,
			"watch", "", "agent|planner|p1|&lt;", "planner: &lt;", ""},
		{"[ci-bot] x", "adopt", "", "person|||[ci-bot] x", "[ci-bot] x", ""},
	} {
		p := Prompt{Text: c.text, Client: c.client, Provenance: jsonx.Raw(c.provenance)}
		parts, doubted := ReadPrompt(p, here)
		var got []string
		for _, part := range parts {
			got = append(got, strings.Join([]string{part.Kind, part.From, part.FromID, part.Body}, "|"))
		}
		assert.Equal(t, []string{c.want, c.line, c.doubted}, []string{strings.Join(got, ";"), PromptLine(p, here), doubted}, c.text)
	}
}

func TestLinesOfTheReadCommands(t *testing.T) {
	out, err := ReadPromptJSON([]byte(`{"text":"","client":"adopt","other":1}`))
	require.NoError(t, err)
	assert.JSONEq(t, `{"parts":[]}`, string(out))
	_, err = ReadToolResultJSON([]byte(`{"shell":true}`))
	assert.ErrorContains(t, err, `"output" is missing`)
}

func FuzzReadPrompt(f *testing.F) {
	f.Add("a-b -> site: "+strings.Repeat("é ", 300), shell, "")
	f.Add(`<agent-message from="a">&#x110000;</agent-message>`, "watch", "")
	f.Add("[agent message 1 of 1] from a\nb", "", `{"kind":"agent_digest"}`)
	f.Fuzz(func(t *testing.T, text, client, provenance string) {
		p := Prompt{Text: text, Client: client, Provenance: jsonx.Raw(provenance)}
		parts, _ := ReadPrompt(p, here)
		for _, part := range parts {
			require.Equal(t, part.Kind == Agent, part.From != "")
			if part.Kind == Person && part.Body != text {
				require.Contains(t, strings.ReplaceAll(text, "\r\n", "\n"), part.Body)
			}
		}
		line := PromptLine(p, here)
		require.LessOrEqual(t, utf8.RuneCountInString(line), lineLength)
		require.NotContains(t, line, "\n")
	})
}

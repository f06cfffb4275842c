package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// remarks lists a chat's notices, warnings and failures.
func remarks(c *rig.Client, chat *rig.Chat) (texts []string) {
	for _, row := range rig.Ask[messages.Transcript](c, messages.ReadTranscript{SessionID: chat.ID}).Rows {
		if row.Topic != "" {
			texts = append(texts, row.Kind+": "+row.Text)
		}
	}
	return texts
}

func TestClaudeSaysWhatStoppedATurn(t *testing.T) {
	r := rig.Claude(t)
	r.SetHooks()
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	for _, step := range []struct {
		prompt, reply, words, row string
		code                      int
	}{
		{"BASH echo halting", "", "The hook PostToolUse:Bash stopped the turn: tools down", messages.RowFailure, 1},
		{"SAY blocking", "", "A hook blocked the prompt: no secrets", messages.RowFailure, 1},
		{"SAY finishing", "finishing\n", "The hook Stop stopped the turn: tools down", messages.RowWarning, 0},
		{"REFUSE x THEN SAY y", "x\n\ny\n", "safeguards stopped the response", messages.RowWarning, 0},
		{"REFUSE x THEN REFUSE y", "", "safeguards", messages.RowFailure, 1},
	} {
		result := r.Run("send", "-q", "a", step.prompt)
		assert.Equal(t, step.code, result.Code, step.prompt)
		assert.Equal(t, step.reply, result.Stdout, step.prompt)
		assert.Contains(t, result.Stderr, step.words, step.prompt)
		rows := remarks(c, chat)
		require.NotEmpty(t, rows)
		assert.Regexp(t, "(?s)^"+step.row+": .*"+step.words, rows[len(rows)-1])
	}
	assert.Equal(t, "refusal", chat.Info().LastTurn.Detail)
	assert.Equal(t, "stopped_by_hook", chat.Send("SAY blocking").Failure().Reason())
}

func TestClaudeABrokenReplyComesOnce(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	assert.Equal(t, rig.Result{Stdout: "some long reply\n"}, r.Run("run", "-n", "a", "BREAK some long reply"))
	assert.Equal(t, "some long reply\n", r.OK("last", "a"))
	assert.Equal(t, 1, strings.Count(strings.Replace(r.OK("show", "a"), "BREAK some", "", 1), "some"))
	assert.Equal(t, "some long reply", c.Find("a").Info().Preview)

	streamed := r.Run("send", "a", "BREAK another reply")
	assert.Equal(t, "another \nanother reply\n", streamed.Stdout)
	assert.Contains(t, streamed.Stderr, "the reply broke off")
	assert.Equal(t, len("some "), c.Find("a").Log(record.KindRetracted)[0].RetractedBytes())
}

func TestClaudeCommandsEachHaveTheirOwnEffect(t *testing.T) {
	r := rig.Claude(t)
	require.NoError(t, os.MkdirAll(r.Path(".claude/commands"), 0o700))
	r.Write(r.Path(".claude/commands/greet.md"), "SAY hello $ARGUMENTS")
	r.Write(r.Path("notes.txt"), "the mentioned notes")
	c := r.Up()
	chat := c.Named("a")
	withFile := func(words string) string {
		prompt := chat.Prompt("", words)
		prompt.Blocks = append(prompt.Blocks, messages.Block{Type: "resource", Resource: &messages.Resource{URI: "a.txt", Text: "attached"}})
		return chat.Submit(prompt).Reply()
	}
	assert.Equal(t, "hello ann", withFile("/greet ann"))
	withFile("see @notes.txt")
	assert.Contains(t, r.Model.Runs("see @notes.txt")[0].Messages, "the mentioned notes")
	assert.Contains(t, chat.Say("/cost"), "cost")
	assert.Equal(t, "Compacted", chat.Say("/compact"))

	chat.Say("/effort low")
	chat.Await(record.KindConfig, "low")
	chat.Say("/model sonnet")
	chat.Await(record.KindModel, "sonnet")
	assert.Subset(t, remarks(c, chat), []string{"notice: Effort set to low", "notice: Model set to sonnet"})
	assert.Contains(t, string(chat.Info().ConfigOptions), `"currentValue":"low"`)

	chat.KillAgent()
	assert.Contains(t, chat.Say("/effort status"), "low")
	chat.Say("three")
	assert.Contains(t, r.Model.Runs("three")[0].Model, "sonnet")
	chat.Say("/effort auto")
	chat.Await(record.KindConfig, "default")
	chat.Say("/model opusplan") // which answers with the same model as before
	chat.Await(record.KindModel, "opusplan")
}

func TestClaudeShowsAnotherSessionsMessage(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	sender, receiver := c.Create(messages.ChatOptions{Name: "builder", Policy: messages.PolicyApproveAll}), c.Named("reviewer")
	receiver.Say("hello")
	require.Contains(t, sender.Say(`TOOL SendMessage {"to":"reviewer","message":"the build is green","summary":"news"}`), `"success":true`)
	receiver.Await(record.KindReceived)
	var parts []messages.Part
	for _, row := range rig.Ask[messages.Transcript](c, messages.ReadTranscript{SessionID: receiver.ID}).Rows {
		if row.Prompt != nil {
			parts = append(parts, row.Prompt.Parts...)
		}
	}
	require.Len(t, parts, 2)
	assert.Equal(t, []string{"agent", "builder", "the build is green"}, []string{parts[1].Kind, parts[1].From, parts[1].Body})
}

func TestClaudeOfAnOldVersionIsAdaptedTo(t *testing.T) {
	r := rig.OldClaude(t)
	assert.Regexp(t, `warn\s+claude\s.*2\.1\.208.*a cancel ends running workflows`, r.OK("doctor"))
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	assert.Equal(t, "2.1.208", chat.Info().AgentInfo.Version)
	assert.Equal(t, "some long reply\n", r.OK("send", "-q", "a", "BREAK some long reply"))
	chat.Await(record.KindSessionInfo, "contextBreakdown")
	counts := func() int {
		return len(slices.DeleteFunc(r.Model.Requests(), func(req modelserver.Request) bool { return !strings.HasSuffix(req.Path, "count_tokens") }))
	}
	first := counts()

	chat.Say("WORKFLOW w agents=1 gate=never")
	sent := chat.Send("GATE g")
	chat.Await(record.KindMessageChunk, "Waiting")
	steer := chat.Steer("unread words")
	c.Do(messages.Cancel{SessionID: chat.ID})
	assert.Equal(t, "cancelled", sent.Result().StopReason)
	chat.Await(record.KindNotice, "The cancel also ended work")
	chat.Await(record.KindQueued, steer.PromptID)
	assert.Equal(t, first, counts(), "the context has hardly grown, and is not measured again")
}

func TestAnACPAgentsRefusalIsNoSuccess(t *testing.T) {
	const oneAnswerForAll = `while read -r line; do
		id=$(echo "$line" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
		echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":1,"sessionId":"s","stopReason":"refusal"}}'
	done`
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"shy": jsonx.Object{"argv": []string{"sh", r.Write(r.Path("shy.sh"), oneAnswerForAll)}}}})
	for _, command := range [][]string{{"run", "-m", "shy", "-n", "a", "hello"}, {"wait", "a"}} {
		result := r.Start(command...).Wait()
		assert.Equal(t, 1, result.Code, command)
		assert.Contains(t, result.Stdout+result.Stderr, "the model declined to go on", command)
	}
}

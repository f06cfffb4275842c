package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// toolScene is a chat whose turns are read as rows.
type toolScene struct {
	*rig.Rig
	client *rig.Client
	chat   *rig.Chat
}

// rowsOf leaves out what is only said.
func (s toolScene) rowsOf(turn *rig.Sent) []messages.Row {
	after := turn.Result().Outcome.TurnSeq
	rows := rig.Ask[messages.Transcript](s.client, messages.ReadTranscript{SessionID: s.chat.ID, AfterSeq: &after}).Rows
	return slices.DeleteFunc(rows, func(row messages.Row) bool {
		return row.Tool == nil && row.Permission == nil && row.Plan == nil && row.Work == nil
	})
}

// asks runs a turn with one request, and gives the card as it was while that waited.
func (s toolScene) asks(script, option string) (card messages.PermissionRow, rows []messages.Row) {
	turn := s.chat.Send(script)
	pending := s.chat.Pending()
	rows = rig.Ask[messages.Transcript](s.client, messages.ReadTranscript{SessionID: s.chat.ID}).Rows
	for _, row := range rows {
		if row.Permission != nil {
			card = *row.Permission
		}
	}
	s.client.Do(s.chat.Answer(pending, option))
	return card, s.rowsOf(turn)
}

// numberedDiff gives a diff's note, and then its lines behind their numbers.
func numberedDiff(t *testing.T, tool *messages.ToolRow) []string {
	require.Len(t, tool.Diffs, 1)
	d := tool.Diffs[0]
	require.Len(t, d.Numbers, len(d.Lines))
	lines := []string{d.Note}
	for i, line := range d.Lines {
		lines = append(lines, fmt.Sprint(d.Numbers[i].Old, d.Numbers[i].New, " ", line))
	}
	return lines
}

func outcomes(rows []messages.Row) (told []string) {
	for _, row := range rows {
		switch {
		case row.Permission != nil:
			told = append(told, "asked: "+row.Permission.Outcome)
		case row.Tool != nil:
			told = append(told, row.Kind+": "+row.Tool.Status)
		default:
			told = append(told, row.Kind)
		}
	}
	return told
}

func TestClaudeToolsShowWhatTheyDid(t *testing.T) {
	r := rig.ClaudeWithTodos(t)
	require.NoError(t, os.MkdirAll(filepath.Join(r.UserHome, ".claude"), 0o700))
	r.Write(filepath.Join(r.UserHome, ".claude", "settings.json"), `{"permissions":{"deny":["Bash(rm:*)"],"allow":["mcp__m"]}}`)
	c := r.Up()
	s := toolScene{r, c, c.Create(messages.ChatOptions{Policy: messages.PolicyAsk}, r.MCPServer("m", rig.Healthy))}
	for _, step := range []struct {
		name string
		run  func(*testing.T, toolScene)
	}{{"edits", editsAreTrue}, {"pictures", picturesAreShown}, {"outcomes", callsEndOnce}, {"choices", choicesAreWhole}} {
		t.Run(step.name, func(t *testing.T) {
			r.ReportTo(t)
			step.run(t, s)
		})
	}
}

func editsAreTrue(t *testing.T, s toolScene) {
	five := s.Write(s.Path("five.txt"), "1\n\t2\n3\n4\n5\n")
	far := s.Write(s.Path("far.txt"), "x\n"+strings.Repeat("-\n", 100_000)+"\tx\n")
	notebook := s.Write(s.Path("n.ipynb"), `{"cells":[{"id":"c","cell_type":"code","source":["a\n","b"],"metadata":{}}],"metadata":{},"nbformat":4,"nbformat_minor":5}`)
	for _, c := range []struct {
		script string
		want   []string
	}{
		{rig.ToolCall("Write", jsonx.Object{"file_path": five, "content": "1\n\tb\n3\n4\n5\n"}), []string{"", "1 1  1", "2 0 -\t2", "0 2 +\tb", "3 3  3", "4 4  4", "5 5  5"}},
		{"WRITE " + s.Path("new.txt") + " a", []string{"New file", "0 1 +a"}},
		{
			rig.ToolCall("Read", jsonx.Object{"file_path": far, "limit": 1}) + " THEN " +
				rig.ToolCall("Edit", jsonx.Object{"file_path": far, "old_string": "x", "new_string": "y", "replace_all": true}),
			[]string{"", "1 0 -x", "0 1 +y", "2 2  -", "3 3  -", "4 4  -", "0 0 @@", "99999 99999  -", "100000 100000  -", "100001 100001  -", "100002 0 -\tx", "0 100002 +\ty"},
		},
		{
			rig.ToolCall("Read", jsonx.Object{"file_path": notebook}) + " THEN " + rig.ToolCall("NotebookEdit", jsonx.Object{"notebook_path": notebook, "cell_id": "c", "new_source": "a\nc"}),
			[]string{"Changes cell c. Lines are counted within it", "1 1  a", "2 0 -b", "0 2 +c"},
		},
	} {
		card, rows := s.asks(c.script, "allow_once")
		assert.Equal(t, c.want, numberedDiff(t, &card.Tool), "the card")
		assert.Equal(t, c.want, numberedDiff(t, rows[len(rows)-2].Tool), "the call")
	}
	for _, logged := range s.chat.Log() {
		assert.NotContains(t, string(logged.Msg), strings.Repeat(`-\n`, 10), "the log has no copy of the long file")
	}

	// Unasked, only the result can tell. Refused by the policy, the file's text stays out of the log.
	s.client.Do(messages.SetPolicy{SessionID: s.chat.ID, Policy: messages.PolicyDenyAll})
	s.Write(s.Path("private.txt"), "hush")
	assert.Equal(t, []string{"asked: rejected"}, outcomes(s.rowsOf(s.chat.Send("WRITE "+s.Path("private.txt")+" a"))))
	assert.NotContains(t, string(jsonx.Must(s.chat.Log())), "hush")
	s.client.Do(messages.SetPolicy{SessionID: s.chat.ID, Policy: messages.PolicyAsk})
	s.client.Do(messages.SetMode{SessionID: s.chat.ID, ModeID: "acceptEdits"})
	rows := s.rowsOf(s.chat.Send("WRITE " + s.Path("new.txt") + " b"))
	assert.Equal(t, []string{"", "1 0 -a", "0 1 +b"}, numberedDiff(t, rows[0].Tool))
	s.client.Do(messages.SetMode{SessionID: s.chat.ID, ModeID: "default"})
}

func picturesAreShown(t *testing.T, s toolScene) {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 7, 5))))
	rows := s.rowsOf(s.chat.Send(rig.ToolCall("Read", jsonx.Object{"file_path": s.Write(s.Path("p.png"), file.String())}) + " THEN MCP m picture"))
	var widths []int
	for _, row := range rows {
		require.Len(t, row.Tool.Images, 1)
		assert.NotContains(t, string(jsonx.Must(row)), "[image/png]")
		blob := rig.Ask[messages.Blob](s.client, messages.GetBlob{SessionID: s.chat.ID, ID: row.Tool.Images[0].BlobID})
		picture, err := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(blob.Data)))
		require.NoError(t, err)
		widths = append(widths, picture.Width)
	}
	assert.Equal(t, []int{7, 48}, widths)
}

func callsEndOnce(t *testing.T, s toolScene) {
	_, rows := s.asks("BASH touch no", "reject_once")
	assert.Equal(t, []string{"asked: rejected"}, outcomes(rows))

	todos := []jsonx.Object{{"content": "a", "status": "completed", "activeForm": "b"}}
	rows = s.rowsOf(s.chat.Send(strings.Join([]string{
		"BASH rm five.txt", "BASH ls none", rig.ToolCall("TodoWrite", jsonx.Object{"todos": todos, "odd": 1}), rig.ToolCall("TodoWrite", jsonx.Object{"todos": todos}), "AGENT SAY the report",
	}, " THEN ")))
	require.Equal(t, []string{"tool: rejected", "tool: failed", "tool: failed", "plan", "subagent: completed"}, outcomes(rows))
	assert.Equal(t, "the report", rows[4].Tool.Result.Text)

	turn := s.chat.Send("SLEEP 600")
	s.chat.Await("tool_call", "sleep 600")
	s.client.Do(messages.Cancel{SessionID: s.chat.ID})
	rows = s.rowsOf(turn)
	require.Equal(t, []string{"tool: cancelled"}, outcomes(rows))
	assert.Nil(t, rows[0].Tool.Result, "its words would call it rejected")
}

func choicesAreWhole(t *testing.T, s toolScene) {
	options := []jsonx.Object{{"label": "A", "description": "a", "preview": "+-+\n|A|"}, {"label": "B", "description": "b"}}
	card, _ := s.asks(rig.ToolCall("AskUserQuestion", jsonx.Object{"questions": []jsonx.Object{
		{"question": "Which?", "header": "Pick", "multiSelect": false, "options": options},
	}}), "reject_once")
	assert.Equal(t, "+-+\n|A|", card.Request.Questions[0].Options[0].Preview)

	s.chat.Say("TOOL EnterPlanMode {}")
	requests := s.Model.Requests()
	planFile := regexp.MustCompile(regexp.QuoteMeta(s.UserHome) + `/\.claude/plans/[\w-]+\.md`).FindString(requests[len(requests)-1].Messages)
	plan := "# The plan\n\n" + strings.Repeat("1. a step\n", 40)
	card, rows := s.asks(rig.ToolCall("Write", jsonx.Object{"file_path": planFile, "content": plan})+" THEN TOOL ExitPlanMode {}", "allow_once")
	assert.Equal(t, []any{plan, 2, "", true}, []any{card.Tool.Proposal, len(card.Tool.ProposalMarkdown), card.Tool.Input, card.Tool.Result == nil})
	assert.Equal(t, "No, keep planning", card.Request.Options[2].Name)
	assert.Equal(t, plan, rows[1].Tool.Proposal)

	command := "touch " + strings.Repeat("a", 70<<10)
	card, rows = s.asks("BASH "+command, "reject_once")
	assert.Equal(t, command, card.Tool.Input)
	assert.Equal(t, len(command)-64<<10, rows[0].Permission.Tool.InputCut)
}

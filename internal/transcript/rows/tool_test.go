package rows

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// spawn starts a subagent with the call of the same id.
func (s *script) spawn(id string) {
	s.update((&record.Subagent{ID: id, ToolCallID: id}).Update(record.KindSubagentSpawned))
	s.call("", id)
}

func request(callID string) messages.PermissionRequest {
	return messages.PermissionRequest{
		ToolCall: messages.ToolCall{ToolCallID: callID},
		Options:  []messages.PermissionOption{{OptionID: "yes", Kind: "allow_once"}, {OptionID: "no", Kind: "reject_once"}},
	}
}

func (s *script) ask(id, callID string) {
	s.mux(record.KindPermissionRequest, messages.PendingPermission{PermissionID: id, Request: request(callID)})
}

func (s *script) answer(id, optionID string) {
	s.mux(record.KindPermissionDecision, record.PermissionDecision{PermissionID: id, Outcome: record.Outcome{OptionID: optionID}})
}

// tell adds fields to the call "c", and the first of them begin it.
func (s *script) tell(fields string) {
	kind := record.KindToolCallUpdate
	if len(s.records) == 0 {
		kind = record.KindToolCall
	}
	s.update(record.Update{Kind: kind, Body: jsonx.Raw(`{"toolCallId":"c",` + fields + `}`)})
}

func (s *script) fail(words string) {
	s.tell(fmt.Sprintf(`"status":"failed","content":[{"type":"content","content":{"type":"text","text":%q}}]`, words))
}

func toolOf(t *testing.T, news ...string) *messages.ToolRow {
	var s script
	for _, fields := range news {
		s.tell(fields)
	}
	return s.page(t, messages.ReadTranscript{}).Rows[0].Tool
}

// numbered gives each diff's note, and then its lines behind their numbers.
func numbered(diffs []messages.FileDiff) (lines []string) {
	for _, d := range diffs {
		lines = append(lines, d.Path+": "+d.Note)
		for i, line := range d.Lines {
			if d.Numbers != nil {
				line = fmt.Sprint(d.Numbers[i].Old, d.Numbers[i].New, " ", line)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func TestADiffSaysOnlyWhatItsRecordsKnow(t *testing.T) {
	content := func(diffs ...edit.Diff) string { return `"content":` + string(jsonx.Must(diffs)) }
	write := `"_meta":{"claudeCode":{"toolName":"Write"}},` + content(edit.Whole("f", "a"))
	for name, c := range map[string]struct{ news, want []string }{
		"a piece": {[]string{content(edit.Piece("f", "a\n-- b", "a\nc\n"))}, []string{"f: ", " a", "--- b", "+c"}},
		"hunks": {
			[]string{content(edit.Piece("f", "a\nb\n", "a\nc\nd\n").At(4, 4), edit.Piece("f", "y\nz\n", "z\n").At(20, 21), edit.Whole("g", "a"))},
			[]string{"f: ", "4 4  a", "5 0 -b", "0 5 +c", "0 6 +d", "0 0 @@", "20 0 -y", "21 21  z", "g: New file", "0 1 +a"},
		},
		"every occurrence, unplaced": {
			[]string{`"rawInput":{"replace_all":true},` + content(edit.Piece("f", "a", "b"))}, []string{"f: Every occurrence is replaced", "-a", "+b"},
		},
		"only a line break": {[]string{content(edit.Piece("f", "a\n", "a").At(1, 1))}, []string{"f: The line break at the end is removed"}},
		"nothing":           {[]string{content(edit.Piece("f", "", "").At(1, 1))}, []string{"f: No line changes"}},
		"a Write so far":    {[]string{write}, []string{"f: Writes the whole file. Whether it replaces one is not known", "0 1 +a"}},
		"a Write that made its file": {
			[]string{write, `"status":"completed","rawOutput":"File created successfully at: f"`}, []string{"f: New file", "0 1 +a"},
		},
		"a Write that replaced its file": {
			[]string{write, `"status":"completed","rawOutput":"The file f has been updated."`},
			[]string{"f: Replaced the whole file, whose earlier text is not known", "0 1 +a"},
		},
	} {
		assert.Equal(t, c.want, numbered(toolOf(t, c.news...).Diffs), name)
	}
}

func TestACallEndsOnceAndAsItsRecordsShow(t *testing.T) {
	turnEnds := func(status string) func(*script) {
		return func(s *script) { s.mux(record.KindTurnResult, record.TurnResult{Status: status}) }
	}
	for want, then := range map[string]func(*script){
		"tool c failed":                     func(s *script) { s.fail("Exit code 1\nno such file") },
		"tool c rejected":                   func(s *script) { s.tell(`"status":"failed","_meta":{"acpmux":{"outcome":"rejected"}}`) },
		"tool c cancelled":                  func(s *script) { s.fail("Exit code 137\n[Request interrupted by user for tool use]") },
		"tool c cancelled,notice Cancelled": turnEnds(messages.TurnCancelled),
		"tool c unfinished":                 turnEnds(messages.TurnCompleted),
		"permission rejected": func(s *script) {
			s.mux(record.KindPermissionAuto, record.PermissionAuto{Request: request("c"), OptionID: "no"})
			s.fail("denied")
		},
		"tool c rejected,permission rejected": func(s *script) { // only the call says what was asked
			s.tell(`"rawInput":{"path":"f"}`)
			s.ask("p", "c")
			s.answer("p", "no")
			s.fail("denied")
		},
		"permission cancelled": func(s *script) {
			s.ask("p", "c")
			s.answer("p", "")
			s.fail("denied")
		},
		"tool c completed,permission cancelled": func(s *script) { // something else allowed it
			s.ask("p", "c")
			s.answer("p", "")
			s.result("c", "ok")
		},
		"tool c failed,permission cancelled": func(s *script) { // and then it ran
			s.ask("p", "c")
			s.mux(record.KindPermissionDecision, record.PermissionDecision{PermissionID: "p", Retracted: true})
			s.fail("Exit code 1")
		},
		"tool c failed,permission allowed": func(s *script) {
			s.ask("p", "c")
			s.answer("p", "yes")
			s.fail("broke")
		},
	} {
		var s script
		s.call("", "c")
		then(&s)
		assert.Equal(t, want, strings.Join(sketch(s.walk(t, 1, false)), ","))
	}
}

func TestASubagentsRowKeepsAResultThatComesAfterItsEnd(t *testing.T) {
	s := script{batch: 1}
	s.spawn("a")
	s.work(record.KindSubagentState, "a", messages.WorkCompleted)
	s.say("", "meanwhile")
	s.result("a", "the report")
	rows := s.walk(t, 1, false)
	require.Equal(t, []string{"subagent completed completed", "reply meanwhile"}, sketch(rows))
	assert.Equal(t, "the report", rows[0].Tool.Result.Text)
}

func TestPicturesStayInTheLog(t *testing.T) {
	image := func(data string) string { return `{"type":"image","mimeType":"image/png","data":"` + data + `"}` }
	large := strings.Repeat("A", 2*pageBytes)
	var s script
	s.tell(`"content":[{"type":"content","content":` + image("b25l") + `},{"type":"text","text":"words"},` + image(large) + `]`)
	s.say("", "before")
	s.update(record.Update{Kind: record.KindMessageChunk, Body: jsonx.Raw(`{"content":` + image("dHdv") + `}`)})
	s.say("", "after")
	rows := s.page(t, messages.ReadTranscript{}).Rows
	require.Equal(t, []string{"tool c pending", "reply before", "reply ", "reply after"}, sketch(rows))
	assert.Equal(t, "words", rows[0].Tool.Result.Text)
	assert.Less(t, size(&rows[0]), 1000)

	var fetched []string
	for _, picture := range append(rows[0].Tool.Images, rows[2].Images...) {
		blob, err := s.log(4).Picture(picture.BlobID)
		require.NoError(t, err)
		fetched = append(fetched, blob.Data)
	}
	assert.Equal(t, []string{"b25l", large, "dHdv"}, fetched)
	for _, id := range []string{"", "r1", "r1-2", "r1--1", "r0-0", "r2-0", "r5-0", "1-0"} {
		_, err := s.log(4).Picture(id)
		assert.ErrorIs(t, err, ErrNoPicture, id)
	}
}

func TestALongInputSaysWhatIsCutAndARequestHasAllOfIt(t *testing.T) {
	command := strings.Repeat("x", maxShown+7)
	asked := messages.PendingPermission{PermissionID: "p"}
	asked.Request.ToolCall = messages.ToolCall{Title: command, Kind: "execute", RawInput: jsonx.Must(jsonx.Object{"command": command})}
	var s script
	s.mux(record.KindPermissionRequest, asked)
	read := func(whole bool) []any {
		tool := s.page(t, messages.ReadTranscript{Whole: whole}).Rows[0].Permission.Tool
		return []any{len(tool.Input), tool.InputCut, tool.Title == tool.Input}
	}
	assert.Equal(t, []any{len(command), 0, true}, read(false))
	s.answer("p", "")
	assert.Equal(t, []any{maxShown, 7, true}, read(false))
	assert.Equal(t, []any{len(command), 0, true}, read(true))
}

package claude

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// hunks words each diff as its two first lines, its two texts and its note.
func hunks(content string) string {
	var worded []string
	for _, d := range lenient[[]edit.Diff]([]byte(content)) {
		old := "?"
		if d.OldText != nil {
			old = *d.OldText
		}
		worded = append(worded, strings.TrimSpace(fmt.Sprintf("%d,%d %.40q %.40q %s", d.Meta.OldLine, d.Meta.NewLine, old, d.NewText, d.Meta.Note)))
	}
	return strings.Join(worded, " | ")
}

func TestARequestShowsWhatItWouldDoToItsFile(t *testing.T) {
	const notebook = `{"cells":[{"id":"a","source":["x\n","y"]},{"source":"z"}]}`
	far := "x\n" + strings.Repeat("-\n", 8) + "x\n"
	for _, c := range []struct{ tool, input, file, want string }{
		{"Write", `"content":"a\nc\n"`, "a\nb\n", `1,1 "a\nb\n" "a\nc\n"`},
		{"Write", `"content":"a\n"`, "a\r\n", `1,1 "" "" The file's line ends change between CRLF and LF`},
		{"Write", `"content":"a"`, "missing", `0,0 "?" "a" New file`},
		{"Write", `"content":"a"`, "locked", `0,0 "?" "a" Replaces the whole file. The file could not be read for comparison: locked`},
		{"Write", `"content":"a"`, strings.Repeat("a long line\n", 30_000), `0,0 "?" "a" Replaces an existing file. What that removes is too long to show`},
		{"Edit", `"old_string":"x","new_string":"y\nz","replace_all":true`, far, `1,1 "x\n-\n-\n-\n" "y\nz\n-\n-\n-\n" | 7,8 "-\n-\n-\nx\n" "-\n-\n-\ny\nz\n"`},
		{"Edit", `"old_string":"x","new_string":"y","replace_all":true`, "x x\nx", `1,1 "x x\nx" "y y\ny"`},
		{"Edit", `"old_string":"a\nb","new_string":""`, "a\r\nb\r\nc\r\n", `1,1 "a\nb\nc\n" "c\n"`},
		{"Edit", `"old_string":"","new_string":"a"`, "missing", `0,0 "?" "a" New file`},
		{"Edit", `"old_string":"x","new_string":"y"`, "missing", `0,0 "x" "y" The file does not exist`},
		{"Edit", `"old_string":"x","new_string":"y"`, far, `0,0 "x" "y" ` + unplaced},
		{"MultiEdit", `"edits":[{"old_string":"a","new_string":"b"},{"old_string":"b","new_string":"c","replace_all":true}]`, "a\nb\n", `1,1 "a\nb\n" "c\nc\n"`},
		{"NotebookEdit", `"cell_id":"a","new_source":"w"`, notebook, `1,1 "x\ny" "w" Changes cell a. Lines are counted within it`},
		{"NotebookEdit", `"cell_id":"cell-1","new_source":"w","edit_mode":"delete"`, notebook, `1,1 "z" "" Deletes cell cell-1. Lines are counted within it`},
		{"NotebookEdit", `"cell_id":"a","new_source":"w","edit_mode":"insert"`, notebook, `1,1 "" "w" Adds a cell. Lines are counted within it`},
		{"NotebookEdit", `"cell_id":"a","new_source":"w"`, "locked", `0,0 "" "w" Changes cell a, whose earlier source is not known`},
	} {
		r := inTurn(t)
		r.read(canUseTool(`"tool_name":"` + c.tool + `","input":{"file_path":"f","notebook_path":"f",` + c.input + `}`))
		shown := Preview(one[agent.PermissionAsked](r))(func(path string) (string, error) {
			assert.Equal(t, "/work-dir/f", path)
			if err := map[string]error{"missing": edit.ErrMissing, "locked": errors.New("locked")}[c.file]; err != nil {
				return "", err
			}
			return c.file, nil
		})
		assert.Equal(t, c.want, hunks(string(shown.(agent.PermissionAsked).Request.ToolCall.Content)), c.input)
	}
}

func TestAResultBringsItsHunksAndNotItsFile(t *testing.T) {
	const patch = `"structuredPatch":[{"oldStart":2,"newStart":2,"lines":["   a","-  b","+  c","\\ No newline at end of file"]}]`
	long := string(jsonx.Must("-" + strings.Repeat("x", 300<<10)))
	for _, c := range []struct{ tool, detail, want string }{
		{"Write", `"type":"update","originalFile":"top\n\ta\n\tb\n","content":"top\n\ta\n\tc",` + patch, `2,2 "\ta\n\tb\n" "\ta\n\tc"`},
		{"Edit", `"originalFile":"top\n\ta\n\tb\n","oldString":"b\n","newString":"c",` + patch, `2,2 "\ta\n\tb\n" "\ta\n\tc"`},
		{"Edit", `"originalFile":null,` + patch, `2,2 "  a\n  b\n" "  a\n  c"`},
		{"Edit", `"structuredPatch":[{"lines":[` + long + `]}]`, ""},
		{"Write", `"type":"create","content":"a","structuredPatch":[]`, ""},
		{"Write", `"type":"update","content":"a","originalFile":"a","structuredPatch":[]`, `1,1 "" ""`},
		{"Write", `"type":"update","content":"a","originalFile":null,"structuredPatch":[]`, ""},
	} {
		r := inTurn(t)
		r.read(toolUse(c.tool, `{"file_path":"f"}`), strings.TrimSuffix(toolResult(`"content":"Saved"`), "}")+`,"tool_use_result":{`+c.detail+`}}`)
		assert.Equal(t, c.want, hunks(at(all[agent.Update](r)[1].Body, "content")), "%.200s", c.detail)
	}
}

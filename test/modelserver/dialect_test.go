package modelserver

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryDialectCallsItsShellAndReadsTheResult(t *testing.T) {
	for path, api := range map[string]struct{ key, prompt, later, shell string }{
		"/v1/responses": {
			"input", `{"role":"user","content":[{"type":"input_text","text":"BASH ls"}]}`,
			`{"role":"assistant"},{"type":"function_call"},{"type":"function_call_output","output":"a.txt"}`, "exec_command",
		},
		"/v1/chat/completions": {
			"messages", `{"role":"user","content":"BASH ls"}`,
			`{"role":"assistant","content":null},{"role":"tool","content":"a.txt"}`, "bash",
		},
		"/v1beta/models/m:streamGenerateContent?alt=sse": {
			"contents", `{"role":"user","parts":[{"text":"BASH ls"}]}`,
			`{"role":"model"},{"role":"user","parts":[{"functionResponse":{"response":{"output":"a.txt"}}}]}`, "run_shell_command",
		},
	} {
		t.Run(api.key, func(t *testing.T) {
			s := Start()
			defer s.Close()
			send := func(conversation string) string {
				body := fmt.Sprintf(`{"stream":true,"tools":[1],%q:[%s]}`, api.key, conversation)
				res, err := http.Post(s.URL()+path, "application/json", strings.NewReader(body))
				require.NoError(t, err)
				defer res.Body.Close()
				data, err := io.ReadAll(res.Body)
				require.NoError(t, err)
				return string(data)
			}
			assert.Contains(t, send(api.prompt), fmt.Sprintf(`"name":%q`, api.shell))
			assert.Contains(t, send(api.prompt+","+api.later), "Done. Result: a.txt")
			assert.Equal(t, 1, s.Requests()[1].Step)
		})
	}
}

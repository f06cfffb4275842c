package claude

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func eliciting(fields string) string {
	return `{"type":"control_request","request_id":"k","request":{"subtype":"elicitation","mcp_server_name":"s","message":"Hi",` + fields + `}}`
}

func TestAnAnswerIsReadAsItsFieldAsks(t *testing.T) {
	const several = `{"type":"array","maxItems":2,"items":{"enum":["a","a, b","c"]}}`
	for _, c := range []struct{ schema, answer, want string }{
		{`{"type":"string"}`, " two words ", `"two words"`},
		{`{"type":"string"}`, "", "this needs an answer"},
		{`{"type":"string","maxLength":2}`, "ééé", "it must be at most 2 characters"},
		{`{"type":"integer"}`, "9007199254740993", "9007199254740993"},
		{`{"type":"integer"}`, "1.5", "it must be a whole number"},
		{`{"type":"number","minimum":1}`, "0.5", "it must be at least 1"},
		{`{"type":"integer","maximum":100000000}`, "100000001", "it must be at most 100000000"},
		{`{"type":"number"}`, "NaN", "it must be a number"},
		{`{"type":"boolean"}`, "no", "false"},
		{`{"enum":["s","l"],"enumNames":["Small","Large"]}`, "Large", `"l"`},
		{`{"oneOf":[{"const":"s","title":"Small"}]}`, "Small", `"s"`},
		{`{"enum":["s"]}`, "m", errNoChoice.Error()},
		{several, "a, b, c", `["a, b","c"]`},
		{several, "a, d", errNoChoice.Error()},
		{several, "a, c, a, b", "it must be at most 2 choices"},
	} {
		f := field{required: true, schema: lenient[schema]([]byte(c.schema))}
		if value, err := f.read(c.answer); err != nil {
			assert.EqualError(t, err, c.want)
		} else {
			assert.Equal(t, c.want, string(jsonx.Must(value)))
		}
	}
}

func TestEveryElicitationGetsOneAnswer(t *testing.T) {
	page := eliciting(`"mode":"url","url":"http://127.0.0.1/a","elicitation_id":"e"`)
	for option, action := range map[string]string{allowOnce: "accept", rejectOnce: "decline", "": "cancel"} {
		r := inTurn(t)
		r.read(page)
		assert.Contains(t, one[agent.PermissionAsked](r).Request.Reason, "http://127.0.0.1/a")
		r.send(agent.Decide{Key: "k", OptionID: option})
		assert.JSONEq(t, `{"action":"`+action+`"}`, r.sent("response", "response"))
	}
	for _, ending := range []string{
		system("elicitation_complete", `"mcp_server_name":"s","elicitation_id":"e"`), `{"type":"control_cancel_request","request_id":"k"}`,
	} {
		r := inTurn(t)
		r.read(page, ending)
		assert.Equal(t, "k", one[agent.PermissionRetracted](r).Key)
		written := len(r.stdin)
		r.send(agent.Decide{Key: "k"})
		assert.Len(t, r.stdin, written)
	}

	r, fields := inTurn(t), jsonx.Object{}
	for i := range maxFields + 1 {
		fields[strconv.Itoa(i)] = jsonx.Object{}
	}
	r.read(eliciting(`"requested_schema":{"properties":` + string(jsonx.Must(fields)) + `}`))
	assert.Equal(t, "decline", r.sent("response", "response", "action"))
	assert.Contains(t, one[agent.Notice](r).Text, "the limit is 50")
}

func TestAClientThatOnlyAllowsIsNotAskedForEver(t *testing.T) {
	r := inTurn(t)
	r.read(eliciting(`"requested_schema":{"required":["a"],"properties":{"a":{"type":"string"},"b":{"type":"boolean"}}}`))
	for range maxTries {
		r.send(agent.Decide{Key: "k", OptionID: allowOnce})
	}
	asked := all[agent.PermissionAsked](r)
	require.Len(t, asked, maxTries)
	assert.Equal(t, []messages.Choice{{Label: "Yes"}, {Label: "No"}, {Label: leaveEmpty}}, asked[0].Request.Questions[1].Options)
	assert.Len(t, asked[1].Request.Questions, 1, "what may stay empty is not asked again")
	assert.Equal(t, "decline", r.sent("response", "response", "action"))
}

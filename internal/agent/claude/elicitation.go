package claude

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A form is declined if it has more fields than maxFields, or answers that do not fit after maxTries.
const (
	maxFields = 50
	maxTries  = 5
)

// elicitation is an MCP server's question for the person: a form, or a page to visit.
type elicitation struct {
	Server  string `json:"mcp_server_name"`
	Message string `json:"message"`
	URL     string `json:"url"`
	ID      string `json:"elicitation_id"`
	Schema  struct {
		Properties map[string]jsonx.Raw `json:"properties"`
		Required   []string             `json:"required"`
	} `json:"requested_schema"`
	Order []string `json:"property_order"`
}

// form is an elicitation that is being answered.
type form struct {
	*elicitation
	// open are the fields that have no valid answer yet, and questions how each was put.
	open      []field
	questions []messages.Question
	content   jsonx.Object
	tries     int
}

func (t *translator) elicit(key string, e *elicitation, out *agent.Output) {
	if t.forms[key] != nil {
		return
	}
	if n := len(e.Schema.Properties); n > maxFields {
		t.warn(fmt.Sprintf("The MCP server %s asked %d questions at once, and the limit is %d, so it was declined", e.Server, n, maxFields), out)
		answerElicitation(key, jsonx.Object{"action": "decline"}, out)
		return
	}
	f := &form{elicitation: e, content: jsonx.Object{}}
	names := slices.Sorted(maps.Keys(e.Schema.Properties))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(slices.Index(e.Order, a), slices.Index(e.Order, b)) })
	for _, name := range names {
		f.open = append(f.open, field{name: name, required: slices.Contains(e.Schema.Required, name), schema: lenient[schema](e.Schema.Properties[name])})
	}
	t.forms[key] = f
	t.putForm(key, f, out)
}

func (t *translator) putForm(key string, f *form, out *agent.Output) {
	heading := because("The MCP server "+f.Server+" asks", f.Message)
	f.questions = nil
	for i := range f.open {
		q := f.open[i].question()
		if i == 0 {
			q.Question = heading + " — " + q.Question
		}
		if slices.ContainsFunc(f.questions, func(other messages.Question) bool { return other.Question == q.Question }) {
			q.Question += " [" + f.open[i].name + "]" // answers go by the question's text
		}
		f.questions = append(f.questions, q)
	}
	request := messages.PermissionRequest{ToolCall: messages.ToolCall{ToolCallID: key, Title: heading, Kind: "other"}, Questions: f.questions}
	accept := "Accept"
	if f.URL != "" {
		accept, request.Reason = "Done", "It wants you to open "+f.URL
	}
	request.Options = []messages.PermissionOption{
		{OptionID: allowOnce, Name: accept, Kind: allowOnce}, {OptionID: rejectOnce, Name: "Decline", Kind: rejectOnce},
	}
	t.announceTurn(out)
	out.Emit(agent.PermissionAsked{Key: key, Request: request, ForPerson: true, Background: t.prompt == nil && !t.turn.running})
}

// fillIn asks again for the answers that do not fit their fields, and keeps the others.
func (t *translator) fillIn(c agent.Decide, out *agent.Output) {
	f := t.forms[c.Key]
	if f == nil {
		return
	}
	answer := jsonx.Object{"action": "cancel"}
	switch c.OptionID {
	case rejectOnce:
		answer["action"] = "decline"
	case allowOnce:
		f.take(c.Answers)
		switch {
		case f.URL != "":
			answer["action"] = "accept"
		case len(f.open) == 0:
			answer["action"], answer["content"] = "accept", f.content
		case f.tries < maxTries:
			t.putForm(c.Key, f, out)
			return
		default:
			t.warn(fmt.Sprintf("The MCP server %s was declined, since %d answers did not fit what it asked", f.Server, maxTries), out)
			answer["action"] = "decline"
		}
	}
	delete(t.forms, c.Key)
	answerElicitation(c.Key, answer, out)
}

func (f *form) take(answers map[string]string) {
	var still []field
	for i, field := range f.open {
		switch value, err := field.read(answers[f.questions[i].Question]); {
		case err != nil:
			field.problem = err
			still = append(still, field)
		case value != nil:
			f.content[field.name] = value
		}
	}
	f.open = still
	f.tries++
}

func answerElicitation(key string, answer jsonx.Object, out *agent.Output) {
	respond(key, jsonx.Object{"subtype": "success", "response": answer}, out)
}

func (t *translator) dropForm(key string, out *agent.Output) {
	if t.forms[key] != nil {
		delete(t.forms, key)
		out.Emit(agent.PermissionRetracted{Key: key})
	}
}

// onElicitationComplete takes the server's word that the person has done what its page asked.
func (t *translator) onElicitationComplete(done *elicitation, out *agent.Output) {
	for key, f := range t.forms {
		if f.URL != "" && f.Server == done.Server && f.ID == done.ID {
			t.dropForm(key, out)
			answerElicitation(key, jsonx.Object{"action": "accept"}, out)
		}
	}
}

package editor

import (
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// choicePrefix opens the id of an option that stands for an answer to a question.
const choicePrefix = "choice:"

// permission is a pending request. One with questions is put to the editor once for each.
type permission struct {
	messages.PendingPermission
	asked bool
	// requestID is the editor's open request, if there is one.
	requestID string
	answers   []string
}

// askPermissions waits until the chat is level, since an old request may have its decision still to come.
func (b *bridge) askPermissions(c *chat) {
	for _, p := range c.permissions {
		if c.level && !p.asked {
			b.askPermission(c, p)
		}
	}
}

func (b *bridge) askPermission(c *chat, p *permission) {
	tool, options := p.Request.ToolCall, p.Request.Options
	if p.Request.Reason != "" { // ACP has no other place for it
		tool.Title += " (" + p.Request.Reason + ")"
	}
	if question := p.question(); question != nil {
		tool.Title, options = question.Question, nil
		if len(question.Options) == 0 {
			tool.Title += " (this takes words: answer it in the page, or with attach)"
		}
		for i, choice := range question.Options {
			options = append(options, messages.PermissionOption{OptionID: choicePrefix + strconv.Itoa(i), Name: choice.Label, Kind: "allow_once"})
		}
		options = append(options, slices.DeleteFunc(slices.Clone(p.Request.Options), allows)...)
	}
	p.asked, p.requestID = true, b.editor.request("session/request_permission", jsonx.Object{
		"sessionId": c.ref, "toolCall": toolCallUpdate(jsonx.Must(tool)), "options": permissionOptions(jsonx.Must(options)),
	})
}

func allows(option messages.PermissionOption) bool { return strings.HasPrefix(option.Kind, "allow") }

// question is the next one to answer, or nil.
func (p *permission) question() *messages.Question {
	if len(p.answers) < len(p.Request.Questions) {
		return &p.Request.Questions[len(p.answers)]
	}
	return nil
}

// choose notes the answer that an option stands for, and reports whether it stands for one.
func (p *permission) choose(optionID string) bool {
	question := p.question()
	number, isChoice := strings.CutPrefix(optionID, choicePrefix)
	i, err := strconv.Atoi(number)
	if question == nil || !isChoice || err != nil || i < 0 || i >= len(question.Options) {
		return false
	}
	p.answers = append(p.answers, question.Options[i].Label)
	return true
}

func (b *bridge) retract(p *permission) {
	if p.requestID != "" {
		b.editor.notify("$/cancel_request", jsonx.Object{"requestId": jsonx.Raw(p.requestID)})
		p.requestID = ""
	}
}

// decided takes the editor's answer to a request. One that comes too late is dropped.
func (b *bridge) decided(requestID string, result jsonx.Raw) {
	for _, c := range b.chats {
		for _, p := range c.permissions {
			if p.requestID == requestID && requestID != "" {
				b.decide(c, p, result)
				return
			}
		}
	}
}

// decide leaves the request to other clients if the editor gave an error, or an option that it was not offered.
func (b *bridge) decide(c *chat, p *permission, result jsonx.Raw) {
	p.requestID = ""
	var answer struct {
		Outcome struct {
			Outcome  string `json:"outcome"`
			OptionID string `json:"optionId"`
		} `json:"outcome"`
	}
	_ = jsonx.Unmarshal(result, &answer)
	response := messages.RespondPermission{SessionID: c.id, PermissionID: p.PermissionID}
	switch outcome := answer.Outcome; {
	case outcome.Outcome == "cancelled":
	case outcome.Outcome != "selected", outcome.OptionID == "":
		return
	case !p.choose(outcome.OptionID):
		response.OptionID = outcome.OptionID
	case p.question() != nil:
		b.askPermission(c, p)
		return
	default:
		if i := slices.IndexFunc(p.Request.Options, allows); i >= 0 {
			response.OptionID = p.Request.Options[i].OptionID
		}
		response.Answers = map[string]string{}
		for i, question := range p.Request.Questions {
			response.Answers[question.Question] = p.answers[i]
		}
	}
	follow.Ask(b.link, response, func(_ *messages.Empty, err error) {
		if follow.Outage(err) != "" { // the editor is asked again, if the request is still open when the chat is back
			p.asked, p.answers = false, nil
			b.link.Rejoin(c.id, err)
		}
	})
}

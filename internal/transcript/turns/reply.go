package turns

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Reply folds one turn into the agent's words and a count of its permissions.
type Reply struct {
	Permissions Permissions
	// Discard is set when the words are shown as they come, and need not be kept.
	Discard bool

	text               strings.Builder
	midLine, afterTool bool
	asked              map[string]messages.PermissionRequest
}

// Permissions counts a turn's requests.
type Permissions struct {
	Requested int `json:"requested"`
	Allowed   int `json:"allowed"`
	Denied    int `json:"denied"`
}

// Text is the words so far. A subagent's are no part of them.
func (r *Reply) Text() string { return r.text.String() }

// Add takes the meaning of the turn's next record, and returns the words that it adds.
func (r *Reply) Add(m transcript.Meaning) string {
	switch fact := m.Fact.(type) {
	case transcript.Said:
		if !fact.Thought && m.Subagent == "" {
			return r.addText(fact.Text)
		}
	case transcript.Retracted:
		r.retract(fact.ReplyBytes)
	case transcript.Called:
		r.afterTool = r.afterTool || fact.Begins && m.Subagent == ""
	case transcript.Paused:
		r.afterTool = true
	case transcript.Asked:
		if r.asked == nil {
			r.asked = map[string]messages.PermissionRequest{}
		}
		r.asked[fact.PermissionID] = fact.Request
		r.Permissions.Requested++
	case transcript.Decided:
		r.Permissions.add(r.asked[fact.PermissionID], fact.Outcome.OptionID)
		delete(r.asked, fact.PermissionID)
	case transcript.Ruled:
		r.Permissions.Requested++
		r.Permissions.add(fact.Request, fact.OptionID)
	}
	return ""
}

// LineEnded tells the reply that its reader has ended the line for it.
func (r *Reply) LineEnded() { r.midLine = false }

// addText keeps the words after a tool call from running into those before it.
func (r *Reply) addText(text string) string {
	if text == "" {
		return ""
	}
	if r.afterTool && r.midLine {
		text = "\n" + text
	}
	r.afterTool, r.midLine = false, !strings.HasSuffix(text, "\n")
	if !r.Discard {
		r.text.WriteString(text)
	}
	return text
}

// retract cannot take back words that were shown as they came.
func (r *Reply) retract(last int) {
	if r.Discard {
		return
	}
	kept := record.Without(r.text.String(), last)
	r.text.Reset()
	r.text.WriteString(kept)
	r.midLine = kept != "" && !strings.HasSuffix(kept, "\n")
}

func (p *Permissions) add(request messages.PermissionRequest, optionID string) {
	if transcript.Allows(request, optionID) {
		p.Allowed++
	} else {
		p.Denied++
	}
}

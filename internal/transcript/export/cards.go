package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// card is a row, or one sender's part of a prompt, as both Markdown and HTML show it.
type card struct {
	// kind is that of its row, or of its part.
	kind string
	// label is our own word for it. All else may be anybody's text.
	label, subject, state string
	at                    int64
	// id is set if it is a subagent, and subagent if it is the row of one.
	id, subagent string
	// minor may begin folded.
	minor bool
	body  []messages.Node
}

// The types of node that cards add to Markdown's.
const (
	// typed is a text with no marks, whose lines and spaces count.
	typed = "typed"
	// written is Markdown, with its source as its Text and what that draws as its Children.
	written = "written"
	// picture has a data URI as its Href.
	picture = "picture"
)

// longestSubject is in bytes. A longer one is repeated whole in the body.
const longestSubject = 160

func drawnAs(write func(*card) string) func(*messages.Row) string {
	return func(row *messages.Row) string {
		var texts []string
		for _, c := range cardsOf(row) {
			c.kind, c.at, c.subagent = cmp.Or(c.kind, row.Kind), row.At, row.Subagent
			c.body = slices.DeleteFunc(c.body, func(n messages.Node) bool { return n.Text == "" && (n.Type == typed || n.Type == "pre") })
			texts = append(texts, write(&c))
		}
		return strings.Join(texts, "")
	}
}

var labels = map[string]string{
	messages.RowReply: "Agent", messages.RowThought: "Thought", messages.RowNotice: "Notice", messages.RowWarning: "Warning", messages.RowFailure: "Failed",
}

func cardsOf(row *messages.Row) []card {
	switch {
	case row.Prompt != nil:
		return promptCards(row.Prompt, row.Images)
	case row.Work != nil:
		return []card{workCard(row.Work, row.Tool)}
	case row.Tool != nil:
		return []card{toolCard(row.Tool)}
	case row.Permission != nil:
		return []card{permissionCard(row.Permission)}
	case row.Kind == messages.RowPlan:
		return []card{planCard(row.Plan)}
	}
	return []card{{label: labels[row.Kind], minor: row.Kind == messages.RowThought, body: append(prose(row.Markdown, row.Text), pictures(row.Images)...)}}
}

var steerStates = map[string]string{"read": "steer", "unread": "steer, not read yet"}

func promptCards(prompt *messages.PromptRow, images []messages.Picture) (cards []card) {
	for _, part := range prompt.Parts {
		c := card{kind: part.Kind, label: "Notice", body: prose(part.Markdown, part.Body)}
		switch part.Kind {
		case transcript.Person:
			c.label = "You"
		case transcript.Agent:
			c.label, c.subject = "From", transcript.Byline(part)
		}
		cards = append(cards, c)
	}
	if cards == nil {
		cards = []card{{kind: transcript.Person, label: "You"}}
	}
	last := &cards[len(cards)-1]
	last.state, last.body = steerStates[prompt.Steer], append(last.body, pictures(images)...)
	for _, name := range prompt.Files {
		last.body = append(last.body, aside("Attached: "+name))
	}
	return cards
}

func toolCard(tool *messages.ToolRow) card {
	c := card{label: "Tool", subject: subjectOf(tool.Title), state: strings.ReplaceAll(tool.Status, "_", " ")}
	if tool.Status == messages.ToolCompleted && tool.Result != nil && tool.Result.Error {
		c.state = messages.ToolFailed
	}
	c.minor = c.state == messages.ToolCompleted && len(tool.Diffs)+len(tool.Images)+len(tool.Proposal) == 0
	if c.subject != tool.Title && tool.Title != tool.Input {
		c.body = append(c.body, verbatim(tool.Title, ""))
	}
	c.body = append(c.body, toolBody(tool)...)
	return c
}

func toolBody(tool *messages.ToolRow) []messages.Node {
	language := "json"
	if tool.Kind == "execute" {
		language = "sh"
	}
	body := append([]messages.Node{verbatim(tool.Input, language)}, prose(tool.ProposalMarkdown, tool.Proposal)...)
	for _, diff := range tool.Diffs {
		body = append(body, aside(joined(diff.Path, diff.Note)), verbatim(strings.Join(diff.Lines, "\n"), "diff"))
	}
	if result := tool.Result; result != nil && result.Markdown != nil {
		body = append(body, node("quote", prose(result.Markdown, visible.Uncoloured(result.Text))...))
	} else if result != nil {
		body = append(body, verbatim(visible.Uncoloured(result.Text), ""))
	}
	return append(body, pictures(tool.Images)...)
}

func permissionCard(asked *messages.PermissionRow) card {
	c := toolCard(&asked.Tool)
	c.label, c.state, c.minor = "Permission", asked.Outcome, asked.Outcome == "allowed"
	if len(asked.Request.Questions) > 0 {
		c = card{label: "Question", state: asked.Outcome}
	}
	if len(asked.Answers) > 0 {
		c.state = "answered"
	}
	c.body = slices.Insert(c.body, 0, prose(nil, asked.Request.Reason)...)
	for _, question := range asked.Request.Questions {
		choices := node("ul")
		for _, choice := range question.Options {
			choices.Children = append(choices.Children, node("li", node("p", words(joined(choice.Label, choice.Description)))))
		}
		c.body = append(c.body, messages.Node{Type: typed, Text: question.Question}, choices)
		if answer := asked.Answers[question.Question]; answer != "" {
			c.body = append(c.body, messages.Node{Type: typed, Text: "Answer: " + answer})
		}
	}
	return c
}

func workCard(work *messages.WorkRow, call *messages.ToolRow) card {
	c := card{label: "Subagent", id: work.ID, subject: subjectOf(cmp.Or(work.Name, work.Task)), state: work.State}
	if work.Kind == "workflow" {
		c.label = "Workflow"
	}
	if agents := work.Agents; agents != nil {
		c.state += fmt.Sprintf(", %d of %d agents done", agents.Done, agents.Started+agents.Queued)
	}
	if work.Task != c.subject {
		c.body = append(c.body, prose(nil, work.Task)...)
	}
	c.body = append(c.body, prose(nil, work.Reason)...)
	if call != nil {
		c.body = append(c.body, toolBody(call)...)
	}
	return c
}

var boxes = map[string]string{"completed": "☑ ", "in_progress": "▶ "}

func planCard(steps []messages.PlanEntry) card {
	list := node("ul")
	for _, step := range steps {
		list.Children = append(list.Children, node("li", node("p", words(cmp.Or(boxes[step.Status], "☐ ")+step.Content))))
	}
	return card{label: "Plan", body: []messages.Node{list}}
}

// shownTypes leave out SVG, which is a document.
var shownTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

func pictures(images []messages.Picture) (nodes []messages.Node) {
	for _, image := range images {
		if slices.Contains(shownTypes, image.MimeType) && isBase64(image.Data) {
			nodes = append(nodes, messages.Node{Type: picture, Href: "data:" + image.MimeType + ";base64," + image.Data})
		} else {
			nodes = append(nodes, aside("A picture that cannot be shown: "+image.MimeType))
		}
	}
	return nodes
}

func isBase64(data string) bool {
	return data != "" && strings.Trim(data, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=") == ""
}

// details are what a card's heading says after its subject.
func (c *card) details() string {
	return joined(tagged("id ", c.id), tagged("by subagent ", c.subagent), moment(c.at))
}

// tagged gives the end of an id, which is enough to tell a chat's subagents apart.
func tagged(label, id string) string {
	const shortID = 6
	if id == "" {
		return ""
	}
	return label + id[max(len(id)-shortID, 0):]
}

func subjectOf(title string) string {
	line, _, _ := strings.Cut(title, "\n")
	if line = jsonx.Head(line, longestSubject); line != title {
		line += "…"
	}
	return line
}

func prose(parsed []messages.Node, text string) []messages.Node {
	if len(parsed) > 0 {
		return []messages.Node{{Type: written, Text: strings.TrimRight(text, "\r\n"), Children: parsed}}
	}
	return []messages.Node{{Type: typed, Text: strings.TrimRight(text, "\r\n")}}
}

func verbatim(text, language string) messages.Node {
	return messages.Node{Type: "pre", Text: strings.TrimRight(text, "\r\n"), Language: language}
}

func node(kind string, children ...messages.Node) messages.Node {
	return messages.Node{Type: kind, Children: children}
}

func words(text string) messages.Node { return messages.Node{Type: "text", Text: text} }

func aside(text string) messages.Node { return node("p", node("em", words(text))) }

func joined(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " · ")
}

// shown is a text with no character that a terminal would act on, or an eye would miss.
func shown(text string) string { return visible.Text(strings.ToValidUTF8(text, "\uFFFD")) }

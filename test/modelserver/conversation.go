package modelserver

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// Conversation is the latest prompt of a request, and what has happened since.
type Conversation struct {
	// History holds every prompt, the latest included.
	History []string
	Prompt  string
	// Attachments describes the prompt's images and documents, as in "[image image/png]".
	Attachments []string
	// Step counts the model's responses to the prompt so far.
	Step int
	// Results holds the text of the latest tool results.
	Results []string
	// Steers holds the messages that came during the turn.
	Steers []string
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

type content []struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"`
	Source  *struct {
		MediaType string `json:"media_type"`
	} `json:"source"`
}

// UnmarshalJSON reads a bare string as one text block.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	type plain content
	return jsonx.Unmarshal(data, (*plain)(c))
}

func (c content) text() string {
	parts := make([]string, len(c))
	for i, block := range c {
		parts[i] = block.Text
		if block.Type != "text" {
			parts[i] = "[" + block.Type + "]"
		}
	}
	return strings.Join(parts, "\n")
}

// What agents add to the messages they send.
var (
	cliNote      = regexp.MustCompile(`^(\[Request interrupted|\[Image[: ]|<local-command-|<command-name>|<environment_context>|<turn_aborted>|<session_context>|Your response above was stopped)`)
	reminder     = regexp.MustCompile(`(?s)<system-reminder>.*?</system-reminder>`)
	taskNotice   = regexp.MustCompile(`(?s)<task-notification>.*?</task-notification>`)
	steerWrapper = regexp.MustCompile(`(?s)while you were working:\n(.*?)(?:\n\n|\n?</system-reminder>|$)`)
)

func withoutReminders(text string) string {
	return strings.TrimSpace(reminder.ReplaceAllString(text, ""))
}

func readConversation(messages []message) Conversation {
	var c Conversation
	for _, m := range messages {
		if m.Role == "assistant" {
			c.Step++
			continue
		}
		var texts, results, attachments []string
		for _, block := range m.Content {
			switch {
			case block.Type == "text":
				texts = append(texts, block.Text)
				c.noteSteers(block.Text)
			case block.Type == "tool_result":
				results = append(results, withoutReminders(block.Content.text()))
				c.noteSteers(block.Content.text())
			case block.Source != nil:
				attachments = append(attachments, fmt.Sprintf("[%s %s]", block.Type, block.Source.MediaType))
			}
		}
		if results != nil {
			c.Results = results
		}
		if prompts := promptsIn(texts, results != nil); m.Role == "user" && prompts != nil {
			c = Conversation{History: append(c.History, prompts...), Prompt: prompts[len(prompts)-1], Attachments: attachments}
		}
	}
	return c
}

func (c *Conversation) noteSteers(text string) {
	for _, match := range steerWrapper.FindAllStringSubmatch(text, -1) {
		c.Steers = append(c.Steers, match[1])
	}
}

// promptsIn picks what opens a turn. A task's notice does, unless it rides along with a tool result.
func promptsIn(texts []string, withResults bool) []string {
	var notices, typed []string
	for _, text := range texts {
		if !withResults {
			notices = append(notices, taskNotice.FindAllString(text, -1)...)
		}
		if text = withoutReminders(text); text != "" && !cliNote.MatchString(text) && !steerWrapper.MatchString(text) {
			typed = append(typed, text)
		}
	}
	return append(notices, typed...)
}

package adopt

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/claude"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// row is a line of a transcript. Most are bookkeeping, and tell nothing.
type row struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	UUID    string `json:"uuid"`
	// Parent is a uuid, or null where a conversation begins.
	Parent    jsonx.Raw `json:"parentUuid"`
	Timestamp string    `json:"timestamp"`
	Version   string    `json:"version"`
	Cwd       string    `json:"cwd"`
	// TurnOrigin is on a row that opens a turn.
	TurnOrigin string `json:"turnOrigin"`
	Sidechain  bool   `json:"isSidechain"`
	Summary    bool   `json:"isCompactSummary"`
	APIError   bool   `json:"isApiErrorMessage"`
	authorship
	claude.Outcome
	// Content is that of a system row, or of an Operation on the queue.
	Content   content `json:"content"`
	Operation string  `json:"operation"`
	Message   struct {
		Model      string  `json:"model"`
		StopReason string  `json:"stop_reason"`
		Content    content `json:"content"`
	} `json:"message"`
	Attachment jsonx.Raw `json:"attachment"`
	Compaction struct {
		Trigger string `json:"trigger"`
	} `json:"compactMetadata"`
	Blocking struct {
		Ending struct {
			Reason string `json:"reason"`
		} `json:"ending"`
	} `json:"promptSubmitEnding"`
}

// authorship says who wrote a message that stands in the person's place.
type authorship struct {
	Meta   bool      `json:"isMeta"`
	Origin jsonx.Raw `json:"origin"`
	// Plan is on the prompt with which Claude Code starts afresh on an approved plan.
	Plan string `json:"planContent"`
}

type block struct {
	Type      string `json:"type"`
	Text      string `json:"text"`
	Title     string `json:"title"`
	ID        string `json:"id"`
	ToolUseID string `json:"tool_use_id"`
	Source    struct {
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
	} `json:"source"`
	raw jsonx.Raw
}

// content is a bare string, or a list of blocks. One of an unknown shape is left out.
type content []block

func plain(text string) content { return content{{Type: "text", Text: text}} }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = plain("")
		return jsonx.Unmarshal(data, &(*c)[0].Text)
	}
	var list []jsonx.Raw
	_ = jsonx.Unmarshal(data, &list)
	for _, raw := range list {
		if b := (block{raw: raw}); jsonx.Unmarshal(raw, &b) == nil {
			*c = append(*c, b)
		}
	}
	return nil
}

func (c content) text() string {
	var texts []string
	for i := range c {
		if c[i].Type == "text" {
			texts = append(texts, c[i].Text)
		}
	}
	return strings.Join(texts, "\n")
}

// stored is the block as JSON.
func (b *block) stored() jsonx.Raw {
	if b.raw == nil {
		return jsonx.Must(jsonx.Object{"type": b.Type, "text": b.Text})
	}
	return b.raw
}

package export

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// header is what a document says of its chat. It names its fields, so that nothing new in a summary is given away unasked.
type header struct {
	SessionID string          `json:"sessionId"`
	Name      string          `json:"name"`
	Title     string          `json:"title"`
	Harness   string          `json:"harness"`
	Model     string          `json:"model"`
	Cwd       string          `json:"cwd"`
	Tags      []string        `json:"tags"`
	Status    messages.Status `json:"status"`
	CreatedAt int64           `json:"createdAt"`
	TurnCount int             `json:"turnCount"`
	Queued    int             `json:"queued"`
	CostUSD   *float64        `json:"costUsd,omitzero"`
}

func headerOf(c *messages.Summary) *header {
	return &header{c.SessionID, c.Name, c.Title, c.Harness, c.Model, c.Cwd, c.Tags, c.Status, c.CreatedAt, c.TurnCount, c.Queued, c.CostUSD}
}

// facts is a list of those that are known.
func (h *header) facts() messages.Node {
	list := messages.Node{Type: "ul"}
	add := func(name, value string) {
		if value != "" {
			list.Children = append(list.Children, node("li", node("p", words(name+": "+value))))
		}
	}
	add("Title", h.Title)
	add("Agent", joined(h.Harness, h.Model))
	add("Folder", h.Cwd)
	add("Tags", strings.Join(h.Tags, ", "))
	add("Made", moment(h.CreatedAt))
	add("Turns", strconv.Itoa(h.TurnCount))
	if h.CostUSD != nil {
		add("Estimated cost", fmt.Sprintf("$%.2f", *h.CostUSD))
	}
	if h.Status == messages.StatusRunning || h.Status == messages.StatusWaiting {
		add("Unfinished", "the last turn was still "+string(h.Status))
	}
	if h.Queued > 0 {
		add("Queued prompts, not shown", strconv.Itoa(h.Queued))
	}
	return list
}

func moment(ms int64) string { return time.UnixMilli(ms).UTC().Format("2006-01-02 15:04:05 UTC") }

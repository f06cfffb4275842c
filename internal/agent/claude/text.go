package claude

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// stream follows the chat's own words through a turn.
type stream struct {
	messageID     string
	text, thought prose
	// spoken are the blocks since the last tool call, which can still be taken back. index is that of the one being streamed.
	spoken []spoken
	index  int
}

// prose is one kind of chunk, which clients join end to end.
type prose struct {
	// last is the latest chunk.
	last string
	// inBlock is set while chunks continue one block.
	inBlock bool
	// streamed is set if the current message came in deltas, which its assistant frames repeat.
	streamed bool
}

func (s *stream) of(kind string) *prose {
	if kind == record.KindThoughtChunk {
		return &s.thought
	}
	return &s.text
}

func (s *stream) beginMessage(id string) {
	s.messageID = id
	s.text, s.thought = prose{last: s.text.last}, prose{last: s.thought.last}
}

func (s *stream) endBlock() { s.text.inBlock, s.thought.inBlock = false, false }

// repeats reports whether a block of an assistant frame was already shown.
func (s *stream) repeats(kind string, m *message) bool {
	return s.of(kind).streamed && (m.ID == s.messageID || s.messageID == "" && m.Model != syntheticModel)
}

// chunk returns text as it is to be shown: a new block is a new paragraph.
func (s *stream) chunk(kind, text string) string {
	p := s.of(kind)
	if !p.inBlock || len(s.spoken) == 0 {
		s.spoken = append(s.spoken[max(len(s.spoken)+1-maxSpoken, 0):], spoken{kind: kind, messageID: s.messageID, index: s.index, after: p.last})
	}
	if !p.inBlock && p.last != "" {
		text = paragraphBreak(p.last) + text
	}
	p.last, p.inBlock = text, true
	s.spoken[len(s.spoken)-1].bytes += len(text)
	return text
}

func paragraphBreak(after string) string {
	switch {
	case strings.HasSuffix(after, "\n\n"):
		return ""
	case strings.HasSuffix(after, "\n"):
		return "\n"
	}
	return "\n\n"
}

// streamed shows a delta.
func (t *translator) streamed(kind, text string, out *agent.Output) {
	if text == "" {
		return
	}
	t.announceTurn(out)
	t.stream.of(kind).streamed = true
	out.Emit(agent.Update{Kind: kind, Text: t.stream.chunk(kind, text)})
}

// whole shows a block that was not streamed.
func (t *translator) whole(kind, text, parent string, out *agent.Output) {
	switch {
	case text == "":
		return
	case parent != "":
		// Subagents interleave and outlive turns, so each of their blocks brings its own break.
		text += paragraphBreak(text)
	default:
		t.stream.endBlock()
		text = t.stream.chunk(kind, text)
		t.stream.confirm("")
		t.stream.endBlock()
	}
	out.Emit(t.tagged(agent.Update{Kind: kind, Text: text}, parent))
}

type streamFrame struct {
	Parent string `json:"parent_tool_use_id"`
	Event  struct {
		Type    string `json:"type"`
		Index   int    `json:"index"`
		Message struct {
			ID string `json:"id"`
		} `json:"message"`
		Block block `json:"content_block"`
		Delta struct {
			block
			StopReason string `json:"stop_reason"`
		} `json:"delta"`
		Usage tokens `json:"usage"`
	} `json:"event"`
	Abandoned *struct {
		MessageID string `json:"api_message_id"`
		From      int    `json:"from_block_index"`
	} `json:"abandoned_blocks"`
}

func (t *translator) onStreamEvent(f *streamFrame, out *agent.Output) {
	if f.Parent != "" {
		return // a subagent's words are taken from its assistant frames
	}
	switch e := &f.Event; e.Type {
	case "message_start":
		t.modelWorks(out)
		t.retractUnconfirmed(out)
		t.stream.beginMessage(e.Message.ID)
	case "content_block_start":
		t.stream.endBlock()
		t.stream.index = e.Index
		kind, text := e.Block.words()
		t.streamed(kind, text, out)
	case "content_block_delta":
		kind, text := e.Delta.words()
		t.streamed(kind, text, out)
	case "message_delta":
		t.contextTokens.Output = max(t.contextTokens.Output, e.Usage.Output)
		t.turn.refused = t.turn.refused || e.Delta.StopReason == reasonRefusal
		t.turn.calling, t.turn.goesOn = false, e.Delta.StopReason == "tool_use"
		t.stream.confirm("")
	case "message_stop":
		if t.turn.goesOn {
			t.readMeter(out)
		}
		if a := f.Abandoned; a != nil {
			t.retractFrom(func(b spoken) bool { return b.messageID == a.MessageID && b.index >= a.From }, out)
		}
	}
}

package adopt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/claude"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	stopCancelled = "cancelled"
	stopRefusal   = "refusal"
)

// teller turns rows into what happened. It finds where turns begin and end, which live frames say and rows do not.
// All that it knows beyond its cursor comes from the rows, so a new one reads those before the cursor again.
type teller struct {
	record.Cursor
	path    string
	entries []chat.Entry
	// primed is set once it knows the rows before its cursor.
	primed bool
	// at is the time of the row in hand.
	at int64
	// cwd is the first folder that a row has named.
	cwd string

	claude   claude.Reteller
	branches branches
	queue    queue
	turn     turn
	// compaction is a mark that waits for the /compact which caused it, since that is stored after it.
	compaction []agent.Event
	// marked is set from the mark of a compaction until its summary.
	marked bool
}

// turn is what is known of the one that is open.
type turn struct {
	open bool
	// answered is set while the latest block is text, and refused while the model declined to go on with it.
	answered, refused bool
	// calls are the ids of those that have no result yet. shell is that of a command which the person ran.
	calls []string
	shell string
	// halted is set once a hook has stopped it.
	halted *messages.Error
}

func newTeller(path string, from record.Cursor) *teller {
	return &teller{Cursor: from, path: path, claude: claude.NewReteller(strings.TrimSuffix(filepath.Base(path), ".jsonl"))}
}

func (t *teller) read(line []byte) {
	line, _ = jsonx.Prune(line)
	var r row
	if jsonx.Unmarshal(line, &r) != nil || r.Sidechain {
		return
	}
	t.at, t.cwd = 0, cmp.Or(t.cwd, r.Cwd)
	if at, err := time.Parse(time.RFC3339, r.Timestamp); err == nil {
		t.at = at.UnixMilli()
	}
	if r.UUID != "" || r.Type == "user" || r.Type == "assistant" {
		t.Seeking, t.Newest = t.Seeking && t.at <= t.Newest, max(t.Newest, t.at)
	}
	t.queue.note(&r)
	if !t.branches.add(&r) {
		return
	}
	switch r.Type {
	case "assistant":
		t.assistant(&r)
	case "user":
		t.user(&r)
	case "attachment":
		t.attachment(&r)
	case "system":
		t.system(&r, line)
	}
}

// Replies that Claude Code writes in the model's place.
var (
	fillers = []string{"No response requested.", "(no content)"}
	aborted = "API Error: Request was aborted."
)

func (t *teller) assistant(r *row) {
	m, text := &r.Message, r.Message.Content.text()
	switch synthetic := r.APIError || m.Model == "<synthetic>"; {
	case synthetic && slices.Contains(fillers, text):
		return
	case synthetic && (text == aborted || interruption().MatchString(text)):
		t.end(agent.TurnEnded{StopReason: stopCancelled})
		return
	case r.APIError:
		t.end(agent.TurnEnded{Err: rpcerr.Internal("agent_error", "%s", text)})
		return
	}
	for _, steer := range t.queue.takeRead() {
		t.typed(steer, authorship{}, true)
	}
	t.Mark = r.UUID
	t.branches.answered()
	for i := range m.Content {
		t.say(&m.Content[i], r.Cwd)
	}
	t.turn.refused = m.StopReason == stopRefusal
	switch {
	case t.turn.refused: // Claude Code may try again
		t.claude.Refused()
	case text == "" || len(t.turn.calls) > 0: // each block has a row with the stop reason of its whole message
	case m.StopReason == "end_turn" || m.StopReason == "stop_sequence":
		t.end(agent.TurnEnded{})
	}
}

func (t *teller) say(b *block, cwd string) {
	t.markCompaction()
	t.turn.open, t.turn.answered = true, b.Type == "text"
	if b.Type == "tool_use" {
		t.turn.calls = append(t.turn.calls, b.ID)
	}
	t.tell(t.claude.Said(b.stored(), cwd))
}

func (t *teller) result(b *block, outcome claude.Outcome) {
	// The call of one that comes after its turn is closed, and a turn for the result alone would have no ending.
	if at := slices.Index(t.turn.calls, b.ToolUseID); at >= 0 {
		t.turn.calls, t.turn.answered = slices.Delete(t.turn.calls, at, at+1), false
		t.tell(t.claude.Result(b.raw, outcome))
	}
}

func (t *teller) attachment(r *row) {
	// A withdrawn steer is only ever in an operation on the queue.
	if steer := jsonx.Lenient[struct {
		Type   string  `json:"type"`
		Prompt content `json:"prompt"`
		authorship
	}](r.Attachment); steer.Type == "queued_command" {
		t.queue.attaches()
		steer.Meta = steer.Meta || r.Meta
		t.typed(steer.Prompt, steer.authorship, true)
		return
	}
	events, halted := t.claude.Hook(r.Attachment)
	t.tell(events)
	if halted != nil {
		t.turn.halted = halted
	}
	if halted != nil && len(t.turn.calls) == 0 {
		t.cut()
	}
}

func (t *teller) system(r *row, line []byte) {
	words := r.Content.text()
	_, blocked, blocks := strings.Cut(words, "\n\nOriginal prompt: ")
	switch {
	case r.Subtype == "turn_duration":
		t.cut()
	case r.Subtype == "api_error" && !t.turn.open: // some versions store a retry after the reply that it led to
	case r.Subtype == "local_command":
		t.typed(r.Content, authorship{}, false)
	case r.Subtype == "compact_boundary":
		t.markCompaction()
		t.Mark, t.marked, t.compaction = "", true, t.claude.System(line) // a copy cannot be cut before it
		if r.Compaction.Trigger != "manual" {
			t.markCompaction()
		}
	case blocks: // the prompt has no row of its own
		t.prompt(chat.Entry{Prompt: messages.Text(blocked)}, false)
		t.end(agent.TurnEnded{Err: t.claude.Blocked(words, r.Blocking.Ending.Reason)})
	default:
		t.tell(t.claude.System(line))
	}
}

func (t *teller) markCompaction() {
	t.tell(t.compaction)
	t.compaction = nil
}

func (t *teller) tell(events []agent.Event) {
	for _, event := range events {
		t.add(chat.Entry{Event: event})
	}
}

func (t *teller) add(entry chat.Entry) {
	entry.At = t.at
	if !t.Seeking {
		t.entries = append(t.entries, entry)
	}
}

// cut ends a turn whose own rows did not. It counts as complete if the agent had the last word.
func (t *teller) cut() {
	switch {
	case !t.turn.open:
	case t.turn.halted != nil:
		t.end(agent.TurnEnded{Err: t.turn.halted})
	case t.turn.refused:
		t.end(agent.TurnEnded{StopReason: stopRefusal})
	case t.turn.answered && len(t.turn.calls) == 0:
		t.end(agent.TurnEnded{})
	default:
		t.end(agent.TurnEnded{StopReason: record.StopUnknown})
	}
}

func (t *teller) end(ended agent.TurnEnded) {
	t.tell(t.claude.EndTurn(ended.StopReason == stopCancelled))
	ended.Mark, t.turn = t.Mark, turn{}
	t.add(chat.Entry{Event: ended})
}

// finish closes all that is open where the transcript ends.
func (t *teller) finish() {
	t.at, t.Seeking = t.Newest, false
	for _, steer := range t.queue.takeRead() {
		t.typed(steer, authorship{}, true)
	}
	t.markCompaction()
	t.cut()
	t.tell(t.claude.End())
}

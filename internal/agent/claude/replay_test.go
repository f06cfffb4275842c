package claude

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

const recordings = "../../../testdata/claude"

type recorded struct {
	Dir string    `json:"dir"`
	Msg jsonx.Raw `json:"msg"`
}

func recordingNames(t testing.TB) []string {
	paths, err := filepath.Glob(filepath.Join(recordings, "*.ndjson"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(filepath.Base(path), ".ndjson")
	}
	return paths
}

func load(t testing.TB, name string) []recorded {
	data, err := os.ReadFile(filepath.Join(recordings, name+".ndjson"))
	require.NoError(t, err)
	var lines []recorded
	for line := range bytes.Lines(data) {
		var r recorded
		require.NoError(t, jsonx.Unmarshal(line, &r))
		lines = append(lines, r)
	}
	return lines
}

// process is one recorded process, with the host's part played through commands.
// What no command can say, such as a repeated uuid, is left out, so Claude Code seems to do it by itself.
type process struct {
	*rig
	// ids maps the recorded host's uuids and request ids to the translator's.
	ids                   map[string]string
	prompts, steers, keys []string
	// promptsAt counts the events that came before each prompt.
	promptsAt []int
	// words is the text of the top-level assistant frames, by kind.
	words map[string]string
	// cut is set if the process did not get to finish.
	cut bool
}

func replay(t *testing.T, name string) []*process {
	var processes []*process
	seen := map[string]bool{}
	lines := load(t, name)
	for len(lines) > 0 {
		end := 1
		for end < len(lines) && at(lines[end].Msg, "type") != "_spawn" {
			end++
		}
		processes = append(processes, replayProcess(t, lines[:end], seen))
		lines = lines[end:]
	}
	return processes
}

func replayProcess(t *testing.T, lines []recorded, seen map[string]bool) *process {
	var launch agent.Launch
	if strings.Contains(at(lines[0].Msg, "args"), "--resume") {
		launch.Resume = "earlier"
	}
	p := &process{rig: started(t, launch), ids: map[string]string{}, words: map[string]string{}}
	handshake := slices.ContainsFunc(lines, func(l recorded) bool { return at(l.Msg, "request", "subtype") == "initialize" })
	served := slices.ContainsFunc(lines, func(l recorded) bool {
		return l.Dir == "out" && slices.Contains([]string{"system", "control_response"}, at(l.Msg, "type"))
	})
	if served && !handshake {
		p.read(initialized)
	}
	for _, line := range lines {
		switch kind := at(line.Msg, "type"); {
		case kind == "_signal" || kind == "_raw":
			p.cut = true
		case strings.HasPrefix(kind, "_"):
		case line.Dir == "out":
			p.hear(line.Msg)
		case kind == "user":
			p.user(line.Msg, seen)
		default:
			p.control(line.Msg)
		}
	}
	return p
}

func (p *process) hear(msg jsonx.Raw) {
	failure := lenient[messageFrame](msg).Error != nil // its words belong to the turn's error
	if at(msg, "type") == "assistant" && at(msg, "parent_tool_use_id") == "null" && !failure {
		for _, b := range lenient[[]jsonx.Raw]([]byte(at(msg, "message", "content"))) {
			p.words[record.KindMessageChunk] += at(b, "text")
			p.words[record.KindThoughtChunk] += at(b, "thinking")
		}
	}
	line := string(msg)
	for theirs, ours := range p.ids {
		line = strings.ReplaceAll(line, strconv.Quote(theirs), strconv.Quote(ours))
	}
	p.read(line)
}

func (p *process) ended() []string {
	var ids []string
	for _, e := range all[agent.TurnEnded](p.rig) {
		if e.PromptID != "" {
			ids = append(ids, e.PromptID)
		}
	}
	return ids
}

func (p *process) user(msg jsonx.Raw, seen map[string]bool) {
	id := at(msg, "uuid")
	fresh := id != "" && !seen[id]
	seen[id] = true
	if !fresh || len(all[agent.Ready](p.rig)) == 0 {
		return
	}
	if len(p.ended()) < len(p.prompts) {
		if at(msg, "priority") != "now" {
			p.steers = append(p.steers, "s"+strconv.Itoa(len(p.steers)+1))
			p.ids[id] = p.steer(p.steers[len(p.steers)-1])
		}
		return
	}
	p.prompts = append(p.prompts, "p"+strconv.Itoa(len(p.prompts)+1))
	p.promptsAt = append(p.promptsAt, len(p.events))
	p.prompt(p.prompts[len(p.prompts)-1], at(msg, "message", "content"))
	p.ids[id] = p.uuid
}

func (p *process) control(msg jsonx.Raw) {
	id := at(msg, "request_id")
	switch at(msg, "request", "subtype") {
	case "initialize":
		p.ids[id] = p.sent("request_id")
	case "set_model":
		p.send(agent.SetModel{Key: id, ModelID: at(msg, "request", "model")})
		p.ids[id], p.keys = p.sent("request_id"), append(p.keys, id)
	case "set_permission_mode":
		p.send(agent.SetMode{Key: id, ModeID: at(msg, "request", "mode")})
		p.ids[id], p.keys = p.sent("request_id"), append(p.keys, id)
	case "interrupt":
		if at(msg, "request", "send_now") == "" {
			p.relay(id, "", agent.Cancel{})
		} else {
			p.relay(id, id, agent.SendNow{Key: id, PromptID: p.steerOf(msg)})
		}
	case "cancel_async_message":
		p.relay(id, "", agent.Withdraw{PromptID: p.steerOf(msg)})
	case "get_context_usage":
		p.relay(id, "", agent.MeasureContext{})
	case "get_usage":
		p.do(p.tr.(*translator).readMeter)
		asked := p.asked("get_usage")
		p.ids[id] = asked[len(asked)-1]
	case "mcp_status":
		p.relay(id, "", agent.ListServers{})
	case "mcp_reconnect":
		p.relay(id, id, agent.Reconnect{Key: id, Server: at(msg, "request", "serverName")})
	case "stop_task":
		stop := agent.StopSubagent{Key: id}
		if s := find(p.tr.(*translator).subagents, func(s *subagent) bool { return s.task == at(msg, "request", "task_id") }); s != nil {
			stop.ID = "chat/" + s.call
		}
		p.relay(id, id, stop)
	}
	if behavior := at(msg, "response", "response", "behavior"); behavior != "" {
		p.send(agent.Decide{
			Key:      at(msg, "response", "request_id"),
			OptionID: map[string]string{"allow": allowOnce, "deny": rejectOnce}[behavior],
			Answers:  lenient[map[string]string]([]byte(at(msg, "response", "response", "updatedInput", "answers"))),
		})
	}
}

// relay sends a command in place of the recorded request id.
func (p *process) relay(id, key string, c agent.Command) {
	before := len(p.stdin)
	p.send(c)
	if len(p.stdin) > before {
		p.ids[id] = p.sent("request_id")
	}
	if key != "" {
		p.keys = append(p.keys, key)
	}
}

func (p *process) steerOf(request jsonx.Raw) string {
	return p.steerIDs[p.ids[at(request, "request", "message_uuid")]]
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }

func (p *process) checkTurnsAndSteers(t *testing.T) {
	var settled []string
	opened := false
	for i, event := range p.events {
		switch e := event.(type) {
		case agent.TurnOpened:
			assert.False(t, opened, "a turn opens once")
			opened = true
		case agent.SteerFate:
			if e.Fate != agent.Kept {
				settled = append(settled, e.PromptID)
			}
			opened = opened || e.Fate == agent.Read && !p.promptOpenAt(i)
		case agent.TurnEnded:
			if e.PromptID == "" {
				assert.True(t, opened, "only an open turn ends")
				opened = false
			}
		}
	}
	assert.False(t, opened, "each opened turn ends")
	assert.ElementsMatch(t, p.steers, settled, "each steer has one final fate")
	assert.Empty(t, p.tr.(*translator).steers)
	assert.Empty(t, p.tr.(*translator).subagents, "each subagent ends")
}

func (p *process) promptOpenAt(event int) bool {
	open := 0
	for _, sentAt := range p.promptsAt {
		if sentAt <= event {
			open++
		}
	}
	for _, e := range p.events[:event] {
		if ended, ok := e.(agent.TurnEnded); ok && ended.PromptID != "" {
			open--
		}
	}
	return open > 0
}

func TestEveryRecordingKeepsTheContract(t *testing.T) {
	for _, name := range recordingNames(t) {
		t.Run(name, func(t *testing.T) {
			for _, p := range replay(t, name) {
				assert.Empty(t, all[agent.Noise](p.rig), "every frame decodes")
				if len(all[agent.Ready](p.rig)) > 0 {
					assert.Equal(t, one[agent.Ready](p.rig), p.events[0])
				}
				var answered []string
				for _, a := range all[agent.Answered](p.rig) {
					answered = append(answered, a.Key)
				}
				assert.ElementsMatch(t, p.keys, answered)

				if p.cut {
					assert.Subset(t, p.prompts, p.ended())
					assert.Equal(t, slices.Compact(p.ended()), p.ended())
					continue
				}
				assert.Equal(t, p.prompts, p.ended(), "each prompt ends once")
				p.checkTurnsAndSteers(t)
				for _, kind := range []string{record.KindMessageChunk, record.KindThoughtChunk} {
					said := strings.Replace(p.said(kind), "Compacted", "", 1) // printed by /compact, in no assistant frame
					assert.Equal(t, squeezed(p.words[kind]), squeezed(said), "all text comes once")
				}
			}
		})
	}
}

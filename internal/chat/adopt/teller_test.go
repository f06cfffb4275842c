package adopt

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// with adds fields to a row.
func with(fields, row string) string { return "{" + fields + "," + row[1:] }

// under gives a row the parent of that second, or none for 0.
func under(parent int, row string) string {
	if parent == 0 {
		return with(`"parentUuid":null`, row)
	}
	return with(fmt.Sprintf(`"parentUuid":"u%d"`, parent), row)
}

// userOf has a text block for each string.
func userOf(second int, blocks ...any) string {
	for i, b := range blocks {
		if text, ok := b.(string); ok {
			blocks[i] = jsonx.Object{"type": "text", "text": text}
		}
	}
	return line(second, `"type":"user","message":{"content":%s}`, jsonx.Must(blocks))
}

func result(text string, failed bool) jsonx.Object {
	return jsonx.Object{"type": "tool_result", "tool_use_id": "a", "content": text, "is_error": failed}
}

func system(second int, subtype, words string) string {
	return line(second, `"type":"system","subtype":%q,"content":%s`, subtype, jsonx.Must(words))
}

func queued(operation, text string) string {
	return string(jsonx.Must(jsonx.Object{"type": "queue-operation", "operation": operation, "content": text})) + "\n"
}

// drawn gives a line for each row, and for each part of a prompt.
func (l *logged) drawn() (lines []string) {
	live := rows.Follow(rows.Empty(0), transcript.Context{})
	for i := range l.log {
		live.Add(&l.log[i])
	}
	for _, row := range live.Take().Rows {
		switch {
		case row.Prompt != nil:
			for _, part := range row.Prompt.Parts {
				lines = append(lines, strings.TrimSpace(row.Prompt.Steer+" "+part.Kind+" "+part.From)+": "+part.Body)
			}
			lines = append(lines, row.Prompt.Files...)
		case row.Work != nil:
			lines = append(lines, "subagent "+row.Work.State)
		case row.Tool != nil && row.Tool.Status == "completed":
			lines = append(lines, "$ "+row.Tool.Title+": "+row.Tool.Result.Text)
		case row.Tool != nil:
			lines = append(lines, "$ "+row.Tool.Title+" "+row.Tool.Status)
		default:
			lines = append(lines, row.Kind+": "+row.Text)
		}
	}
	return lines
}

const (
	compacted = "notice: The conversation was compacted"
	rejection = "The user doesn't want to proceed with this tool use. "
	carriedOn = "This session is being continued from a previous conversation that ran out of context. So far: nothing."
)

var (
	ls    = toolUse(2, `{"command":"ls"}`)
	spawn = line(2, `"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Agent","input":{"run_in_background":true}}]}`)
)

var stories = map[string]struct{ rows, want []string }{
	"a shell's command": {
		[]string{
			with(`"isMeta":true`, user(1, "Caveat: not for you")), user(2, "<bash-input>ls</bash-input>"), user(3, "<bash-stdout>a.txt</bash-stdout>"),
			user(4, "<bash-input>cat <a</bash-input><bash-stdout>&lt;b&gt;</bash-stdout><bash-stderr>\n</bash-stderr>"),
			user(5, "<bash-input>x</bash-input>"), user(6, "<bash-stdout></bash-stdout><bash-stderr>no</bash-stderr><bash-exit-code>2</bash-exit-code>"),
		},
		[]string{"person: !ls", "$ ls: a.txt", "person: !cat <a", "$ cat <a: <b>", "person: !x", "$ x failed"},
	},
	"slash commands": {
		[]string{
			user(1, "<command-name>/model</command-name>\n  <command-message>model</command-message>\n  <command-args>opus</command-args>"),
			userOf(2, "<local-command-stdout>\x1b[?2026h\nSet to \x1b[1mopus\x1b[22m</local-command-stdout>"),
			user(3, "<command-message>init is at work</command-message>\n<command-name>init</command-name>"), with(`"isMeta":true`, user(4, "Write a guide")), reply(5, "Written"),
			system(6, "local_command", "<command-name>/help</command-name>"), system(7, "local_command", "<local-command-stdout>(no content)</local-command-stdout>"),
			user(8, "<command-name>/exit</command-name>"), user(9, "Unknown slash command: nope"), user(10, "<user-memory-input>use tabs</user-memory-input>"),
		},
		[]string{"person: /model opus", "reply: Set to opus", "person: /init", "reply: Written", "person: /help", "person: /exit", "notice: Unknown slash command: nope", "person: # use tabs"},
	},
	"a command while a call runs": {
		[]string{
			user(1, "go"), ls, system(3, "local_command", "<command-name>/status</command-name>"),
			system(4, "local_command", "<local-command-stdout>fine</local-command-stdout>"), userOf(5, result("a.txt", false)),
		},
		[]string{"person: go", "$ ls: a.txt", "read person: /status", "notice: fine"},
	},
	"an editor's and a hook's context": {
		[]string{
			userOf(1, "<ide_opened_file>a.go</ide_opened_file>", "why", "<system-reminder>hush</system-reminder>", jsonx.Object{"type": "document", "title": "a.pdf"}),
			user(2, `<ide_selection>x</ide_selection> <system-reminder id="7">hush</system-reminder id="7">and <b>this</b>`),
			user(3, "see\n<pasted_content id=\"0a1b\">\nlog\n</pasted_content id=\"0a1b\">"), user(4, "<bash-input>ls</bash-input> is what I saw"),
			user(5, "Stop hook feedback:\nrun the tests"),
		},
		[]string{
			"person: why", "a.pdf", "person: and <b>this</b>", "person: see\nlog", "person: <bash-input>ls</bash-input> is what I saw",
			"notice: Stop hook feedback:\nrun the tests",
		},
	},
	"others' messages": {
		[]string{
			user(1, "<teammate-message teammate_id=\"ann\" color=\"red\">one</teammate-message>\n<teammate-message teammate_id=\"bob\">two</teammate-message>"),
			with(`"isMeta":true,"origin":{"kind":"channel","server":"pager"}`, user(2, "disk full")),
			with(`"planContent":"# Plan"`, user(3, "Carry out: # Plan")), with(`"origin":{"kind":"auto-continuation"}`, user(4, "Go on")),
		},
		[]string{"agent ann: one", "agent bob: two", "agent pager: disk full", "agent Claude Code: Carry out: # Plan", "notice: Go on"},
	},
	"words beside a result": {
		[]string{
			user(1, "go"), ls, userOf(3, result("a.txt", false), "and sort it", "Tool loaded."), toolUse(4, `{"command":"rm a"}`),
			userOf(5, result(rejection+"To tell you how to proceed, the user said:\nkeep it", true)), reply(6, "Kept"),
		},
		[]string{"person: go", "$ ls: a.txt", "read person: and sort it", "$ rm a rejected", "read person: keep it", "reply: Kept"},
	},
	"an interrupt": {
		[]string{
			user(1, "go"), ls, userOf(3, result("[Request interrupted by user for tool use]", true)), userOf(4, "[Request interrupted by user for tool use]", "do this"),
			line(5, `"type":"assistant","isApiErrorMessage":true,"message":{"content":"API Error: Request was aborted."}`), user(6, "[Request interrupted by user]"),
		},
		[]string{"person: go", "$ ls cancelled", "notice: Cancelled", "person: do this", "notice: Cancelled"},
	},
	"no sign of a cancel": {
		[]string{user(1, "go"), ls, user(3, "again"), user(4, "and again"), toolUse(5, `{"command":"pwd"}`), userOf(6, result("/", false))},
		[]string{"person: go", "$ ls unfinished", "person: again", "person: and again", "$ pwd: /"},
	},
	"steers that are only in the queue": {
		[]string{
			with(`"version":"2.0.55"`, user(1, "go")), ls, queued("enqueue", "regretted"), queued("popAll", "regretted"), queued("enqueue", "faster"),
			queued("enqueue", "next"), userOf(3, result("a.txt", false)), queued("remove", ""), reply(4, "Done"), queued("dequeue", ""), user(5, "next"),
		},
		[]string{"person: go", "$ ls: a.txt", "read person: faster", "reply: Done", "person: next"},
	},
	"steers that have an attachment": {
		[]string{
			with(`"version":"2.1.90"`, user(1, "go")), queued("enqueue", "faster"), queued("remove", "faster"),
			line(2, `"type":"attachment","attachment":{"type":"queued_command","prompt":"faster"}`), reply(3, "Done"),
		},
		[]string{"person: go", "read person: faster", "reply: Done"},
	},
	"a steer that was withdrawn": {
		[]string{with(`"version":"2.1.208"`, user(1, "go")), queued("enqueue", "regretted"), queued("remove", "regretted"), reply(3, "Done")},
		[]string{"person: go", "reply: Done"},
	},
	"compactions": {
		[]string{
			user(1, carriedOn), user(2, "go"), with(`"compactMetadata":{"trigger":"auto","preTokens":9}`, under(0, system(3, "compact_boundary", ""))),
			under(3, with(`"isCompactSummary":true`, user(4, "So far"))), under(4, reply(5, "Done")),
			with(`"compactMetadata":{"trigger":"manual"}`, under(0, system(6, "compact_boundary", ""))), under(6, user(7, carriedOn)),
			under(7, user(8, "<command-name>/compact</command-name>")), under(8, user(9, "<local-command-stdout>Compacted</local-command-stdout>")), under(5, user(10, "more")),
		},
		[]string{
			compacted, "person: go", "notice: Claude Code compacted the conversation by itself, from 9 tokens", "reply: Done",
			"person: /compact", compacted, "reply: Compacted", "person: more",
		},
	},
	"system rows": {
		[]string{
			user(1, "go"), with(`"level":"info","toolUseID":"a"`, system(2, "", "Running a hook")), with(`"level":"warning"`, system(3, "", "\x1b[1mA hook\x1b[22m failed")),
			system(4, "stop_hook_summary", ""), system(5, "away_summary", "You asked to go"), reply(6, "Done"), system(7, "api_error", ""),
		},
		[]string{"person: go", "warning: A hook failed", "notice: You asked to go", "reply: Done"},
	},
	"rewinds": {
		[]string{
			under(0, user(1, "one")), under(1, reply(2, "1")), under(2, user(3, "two")), under(3, reply(4, "2")), under(4, user(5, "three")),
			under(2, user(6, "other")), under(0, user(7, "afresh")),
		},
		[]string{
			"person: one", "reply: 1", "person: two", "reply: 2", "person: three", "notice: Rewound to before “two”: the 2 turns from there were abandoned",
			"person: other", "notice: Rewound to before “one”: the 2 turns from there were abandoned", "person: afresh",
		},
	},
	"forks that are no rewinds": {
		[]string{
			under(0, user(1, "go")), under(1, ls), under(2, line(3, `"type":"progress"`)), under(2, userOf(4, result("a.txt", false))), under(4, reply(5, "Done")),
			under(0, user(6, "<command-name>/cost</command-name>")), under(3, user(7, "next")), under(99, user(8, "last")),
			under(0, user(1, "go")), strings.Replace(under(3, user(7, "next")), `"u7"`, `"copy"`, 1),
		},
		[]string{"person: go", "$ ls: a.txt", "reply: Done", "person: /cost", "person: next", "person: last"},
	},
	"a subagent that is heard of again": {
		[]string{
			user(1, "go"), spawn, userOf(3, result("launched", false)), reply(4, "Started"),
			user(5, "<task-notification><tool-use-id>a</tool-use-id><status>killed</status></task-notification>"),
		},
		[]string{"person: go", "subagent cancelled", "reply: Started", "notice: killed"},
	},
	"a subagent that is not": {
		[]string{user(1, "go"), spawn, userOf(3, result("launched", false)), reply(4, "Started")},
		[]string{"person: go", "subagent disconnected", "reply: Started"},
	},
}

func TestEachKindOfRowIsDrawnAsWhatItWas(t *testing.T) {
	for name, story := range stories {
		l := adopted(write(t, filepath.Join(t.TempDir(), "t.jsonl"), story.rows...), false)
		assert.Equal(t, story.want, l.drawn(), name)
		requireSound(t, l)
	}
}

func TestAWatchThatStartsAnewAtEachRowDrawsTheSame(t *testing.T) {
	for name, story := range stories {
		path, l := filepath.Join(t.TempDir(), "t.jsonl"), wake(nil)
		l.keep(l.Adopt(chat.Ticket{}, chat.Caller{}, record.Created{Name: "me", Family: "claude", Source: &record.Source{Path: path, Watch: true}}))
		for written := range story.rows {
			write(t, path, story.rows[:written+1]...)
			l = wake(l.log)
			l.keep(l.Import(newTeller(path, l.Rewind()).next(), nil))
		}
		assert.Equal(t, story.want, wake(l.log).readRest(path).drawn(), name)
	}
}

func TestAStoppedWatchLeavesItsTurnOpenAndGoesOn(t *testing.T) {
	path, l := write(t, filepath.Join(t.TempDir(), "t.jsonl"), user(1, "go"), ls), wake(nil)
	l.keep(l.Adopt(chat.Ticket{}, chat.Caller{}, record.Created{Name: "me", Family: "claude", Source: &record.Source{Path: path, Watch: true}}))
	l.keep(l.Import(newTeller(path, l.Rewind()).next(), nil))
	l.keep(l.Request(chat.Ticket{}, chat.Caller{}, &messages.Kill{}))
	for _, paused := range []*logged{l, wake(l.log)} {
		require.True(t, paused.Row.WatchPaused())
		require.True(t, paused.AtRest())
		require.Equal(t, chat.ReadNothing, paused.Reading())
	}

	write(t, path, user(1, "go"), ls, userOf(3, result("a.txt", false)), reply(4, "Done"))
	l = wake(l.log)
	l.keep(l.Request(chat.Ticket{}, chat.Caller{}, &messages.ResumeWatch{}))
	require.Equal(t, chat.ReadOn, l.Reading())
	assert.Equal(t, []string{"person: go", "$ ls: a.txt", "reply: Done"}, l.readRest(path).drawn())
	assert.NotContains(t, l.story(), messages.TurnCancelled)
}

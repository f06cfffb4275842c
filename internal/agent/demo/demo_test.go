package demo

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReplies(t *testing.T) {
	for prompt, want := range map[string]string{
		"please SAY héllo\nnot this":  "héllo",
		"SLOW 2":                      "tick0 tick1 tick2 tick3",
		"THINK an answer":             "an answer",
		"SETTINGS":                    "mode=default model=demo",
		"SLEEP 3":                     "Done. Result: (Bash completed with no output)",
		"SLEEP 1 THEN SAY after":      "after",
		"BASH echo hi":                "Done. Result: hi\n\n" + pretendNote,
		"BGBASH sleep 5":              "Noted: task completed.",
		"TODO":                        "Done. Result: Todos have been modified successfully.",
		"COUNT 3":                     "1 2 3 ",
		"HTTP 529 3":                  "Recovered.",
		"HTTP 400 THEN SAY not this":  "API Error: 400 mock 400",
		"STDERR 10":                   "Done.",
		"SLOW NaN THEN COUNT -1 junk": "1 2 3 4 5 6 7 8 9 10 ",
	} {
		bubble(t, prompt, func(t *testing.T) { assert.Equal(t, want, start(t, t.TempDir()).reply(prompt)) })
	}
	bubble(t, "ordinary prompt", func(t *testing.T) {
		h := start(t, t.TempDir())
		reply := h.reply([]object{textBlock("SAYING hi"), {"type": "image", "source": object{"media_type": "image/png"}}})
		assert.Regexp(t, `(?s)scripted demo agent.*HELP.*Echo: SAYING hi \[image image/png\]$`, reply)
		assert.Equal(t, reply, strings.Join(h.deltas(), ""))
	})
	bubble(t, "HELP", func(t *testing.T) {
		reply := start(t, t.TempDir()).reply("HELP")
		for _, d := range directives() {
			assert.Contains(t, reply, "`"+d.word)
		}
	})
}

func TestToolsAreOnlyPretended(t *testing.T) {
	for _, directive := range []string{"WRITE ", "EDIT ", "BASH touch ", "BGBASH touch "} {
		bubble(t, directive, func(t *testing.T) {
			h, path := start(t, t.TempDir()), filepath.Join(t.TempDir(), "file")
			h.prompt(directive + path)
			require.Empty(t, h.frames("result"))
			h.answer(object{"behavior": "allow"})
			assert.Contains(t, text(h.last("user"), "message.content.content"), pretendNote)
			assert.Contains(t, h.last("result")["result"], pretendNote)
			assert.NoFileExists(t, path)
		})
	}
	bubble(t, "always allow", func(t *testing.T) {
		h := start(t, t.TempDir())
		h.prompt("BASH make THEN BASH make THEN WRITE a THEN EDIT a THEN SETTINGS")
		for range 2 {
			request := h.last("control_request")["request"].(object)
			h.answer(object{"behavior": "allow", "updatedPermissions": request["permission_suggestions"]})
		}
		assert.Equal(t, "mode=acceptEdits model=demo", h.last("result")["result"])
	})
}

func TestFaults(t *testing.T) {
	bubble(t, "STALL ignores an interrupt and the end of input", func(t *testing.T) {
		h := start(t, t.TempDir())
		h.prompt("STALL")
		written := h.stdout.String()
		h.send(object{"type": "control_request", "request_id": "r", "request": object{"subtype": "interrupt"}})
		require.NoError(t, h.stdin.Close())
		advance(time.Hour)
		assert.Len(t, h.deltas(), 1)
		assert.Equal(t, written, h.stdout.String())
		require.Empty(t, h.status)
		h.stop()
		assert.Equal(t, statusTerminated, <-h.status)
	})
	bubble(t, "HANG ends on an interrupt", func(t *testing.T) {
		h := start(t, t.TempDir())
		h.prompt("HANG")
		advance(time.Hour)
		require.Empty(t, h.frames("result"))
		h.control(object{"subtype": "interrupt"})
		assert.Equal(t, "aborted_streaming", h.last("result")["terminal_reason"])
	})
	bubble(t, "sizes are exact", func(t *testing.T) {
		h := start(t, t.TempDir())
		h.prompt("BIG 70001 THEN LONGLINE 20001 THEN FLOOD 300001")
		assert.Len(t, text(h.last("user"), "message.content.content"), 70001)
		assert.Contains(t, strings.Split(h.stdout.String(), "\n"), strings.Repeat("x", 20001))
		assert.Len(t, strings.Join(h.deltas(), ""), 300001)
		assert.Len(t, h.frames("result"), 1)
	})
	bubble(t, "STDERR then EXIT", func(t *testing.T) {
		h := start(t, t.TempDir())
		h.prompt("STDERR 20000 token expired THEN EXIT 7")
		assert.Equal(t, 7, <-h.status)
		assert.Equal(t, "\ntoken expired\n", h.stderr.String()[19999:])
		assert.Empty(t, h.frames("result"))
	})
	bubble(t, "banner and NOISE", func(t *testing.T) {
		h := startWith(t, map[string]string{"ACPMUX_DEMO_BANNER": "1"}, nil)
		assert.Regexp(t, `^Welcome`, h.stdout.String())
		assert.Contains(t, h.reply("NOISE"), "the text after it")
		assert.Contains(t, h.stdout.String(), "\n[demo] a log line")
		assert.Contains(t, h.stdout.String(), `\ud83d and`)
	})
	bubble(t, "LATER answers no prompt", func(t *testing.T) {
		h := start(t, t.TempDir())
		id := h.prompt("LATER surprise")
		assert.Equal(t, id, h.last("result")["user_message_uuid"])
		assert.NotContains(t, strings.Join(h.deltas(), ""), "surprise")
		advance(time.Second)
		result := h.last("result")
		assert.Equal(t, "surprise", result["result"])
		assert.Equal(t, "task-notification", text(result, "origin.kind"))
		assert.NotContains(t, result, "user_message_uuids")
	})
	bubble(t, "a line that is not JSON", func(t *testing.T) {
		h := start(t, t.TempDir())
		_, err := io.WriteString(h.stdin, "hello\n")
		require.NoError(t, err)
		assert.Equal(t, 1, <-h.status)
		assert.Contains(t, h.stderr.String(), "Error parsing")
	})
}

func TestRunEndsWithItsContextThoughNobodyReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		stdin, _ := io.Pipe()
		_, stdout := io.Pipe()
		banner := func(name string) string { return map[string]string{"ACPMUX_DEMO_BANNER": "1"}[name] }
		assert.Equal(t, statusTerminated, Run(ctx, nil, banner, stdin, stdout, io.Discard))
	})
}

func TestConversations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home, id, forkID := t.TempDir(), newID(), newID()
		first := start(t, home, "--session-id", id, "--model=haiku", "--permission-mode", "plan")
		assert.Equal(t, "mode=plan model=haiku", first.reply("SETTINGS"))
		forkPoint := text(first.last("assistant"), "uuid")
		used := first.prompt("HANG")
		first.stop()
		<-first.status

		fork := start(t, home, "--resume="+id, "--fork-session", "--session-id="+forkID, "--resume-session-at", forkPoint)
		assert.Equal(t, "History: SETTINGS | HISTORY", fork.reply("HISTORY"))
		assert.Equal(t, forkID, fork.last("result")["session_id"])
		assert.FileExists(t, filepath.Join(home, "demo", forkID+".jsonl"))

		resumed := start(t, home, "--resume", id)
		resumed.send(object{"type": "user", "uuid": used, "message": object{"role": "user", "content": "a repeat"}})
		assert.Equal(t, "History: SETTINGS | HANG | HISTORY", resumed.reply("HISTORY"))
		assert.Equal(t, "mode=default model=haiku", resumed.reply("SETTINGS"))

		require.NoError(t, os.WriteFile(filepath.Join(home, "outside.jsonl"), []byte("{}\n"), 0o600))
		for _, missing := range []string{newID(), "../outside"} {
			h := start(t, home, "--resume", missing)
			assert.Equal(t, 1, <-h.status)
			assert.Equal(t, "resume_target_not_found", h.last("result")["startup_failure_reason"])
		}
		for cause, args := range map[string][]string{
			"already in use":   {"--session-id", id},
			"not a UUID":       {"--session-id", "../escape"},
			"No message found": {"--resume", id, "--resume-session-at", newID()},
			"must be one of":   {"--permission-mode", "nonsense"},
		} {
			h := start(t, home, args...)
			assert.Equal(t, 1, <-h.status)
			assert.Contains(t, h.stderr.String(), cause)
			assert.Empty(t, h.frames())
		}
	})
}

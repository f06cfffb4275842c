package e2e

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// alike gives a chat's rows without their places and ids, and without those of which a transcript holds nothing.
func alike(c *rig.Client, chat *rig.Chat) (rows []string) {
	for _, row := range rig.Ask[messages.Transcript](c, &messages.ReadTranscript{SessionID: chat.ID, Limit: 1000}).Rows {
		row.Seq, row.At = 0, 0
		switch {
		case row.Permission != nil, row.Subagent != "":
			continue
		case row.Prompt != nil:
			row.Prompt.PromptID = ""
		case row.Work != nil:
			row.Work = &messages.WorkRow{Kind: row.Work.Kind, Work: messages.Work{Name: row.Work.Name, Task: row.Work.Task, State: row.Work.State}}
		case row.Tool != nil:
			for i := range row.Tool.Images {
				row.Tool.Images[i].BlobID = ""
			}
		}
		rows = append(rows, string(jsonx.Must(row)))
	}
	return rows
}

func TestClaudeAdoptedChatHasTheRowsThatItHadLive(t *testing.T) {
	r := rig.Claude(t)
	r.SetHooks()
	var dot bytes.Buffer
	require.NoError(t, png.Encode(&dot, image.NewGray(image.Rect(0, 0, 16, 16))))
	file, picture := r.Write(r.Path("notes.txt"), "one\ntwo\nthree\ntwo\n"), r.Write(r.Path("dot.png"), dot.String())
	c := r.Up()
	live := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	for _, script := range []string{
		strings.Join([]string{
			rig.ToolCall("Read", jsonx.Object{"file_path": file}), rig.ToolCall("Edit", jsonx.Object{"file_path": file, "old_string": "two", "new_string": "2", "replace_all": true}),
			"WRITE " + file + " one", rig.ToolCall("Read", jsonx.Object{"file_path": picture}), "BASH exit 3", "AGENT SAY inner", "THINK it is done",
		}, " THEN "),
		"warnme", "failme", "blocking", "BASH echo halting", "HTTP 500 1", "HTTP 400", "REFUSE x", "/compact",
	} {
		live.Send(script)
		live.Until(messages.UntilReady)
	}
	turn := live.Send("BASH touch started; sleep 60")
	require.Eventually(t, func() bool { _, err := os.Stat(r.Path("started")); return err == nil }, rig.Patience, rig.Poll)
	c.Do(messages.Cancel{SessionID: live.ID})
	turn.Result()
	live.Say("last")
	want, wantEndings, id := alike(c, live), endings(t, live), live.Info().AgentSessionID
	c.Do(messages.Kill{SessionID: live.ID, Purge: true})

	c.Do(adoption("taken", messages.Adoption{AgentSessionID: id}))
	taken := c.Find("taken")
	assert.Equal(t, want, alike(c, taken))
	assert.Equal(t, wantEndings, endings(t, taken))
	for _, seen := range []string{`"numbers"`, `"images"`, "compacted", "tools down", "careful", "Retrying", `"subagent"`, `"status":"cancelled"`} {
		assert.True(t, slices.ContainsFunc(want, func(row string) bool { return strings.Contains(row, seen) }), seen)
	}
}

func TestClaudeRewindIsMarkedAndAStoppedWatchGoesOn(t *testing.T) {
	r := rig.Claude(t)
	c, o := r.Up(), startOutsider(t, r, filepath.Join(r.UserHome, ".claude"))
	send := func(frame jsonx.Object) {
		_, err := o.stdin.Write(append(jsonx.Must(frame), '\n'))
		require.NoError(t, err)
	}
	const regretted = "6f1d0c52-7d0e-4f0a-9a57-0d3b1c2e4f60"
	o.say("one", "Echo: one")
	send(jsonx.Object{"type": "user", "uuid": regretted, "message": jsonx.Object{"role": "user", "content": "two"}})
	o.await("Echo: two")
	r.OK("adopt", o.id, "--watch", "-n", "seen")
	chat := c.Follow("seen")
	r.OK("session", "stop", "seen")
	assert.Contains(t, r.OK("ls"), "watch paused")

	send(jsonx.Object{"type": "control_request", "request_id": "r", "request": jsonx.Object{"subtype": "rewind_conversation", "target_message_uuid": regretted}})
	o.say("other", "Echo: other")
	assert.Equal(t, "watching seen\n", r.OK("session", "watch", "seen"))
	chat.Await(record.KindMessageChunk, "Echo: other")
	assert.Contains(t, r.OK("show", "seen"), "Echo: two\n\n· Rewound to before “two”: the turn above was abandoned\n\n> other")
	assert.NotContains(t, r.OK("ls"), "watch paused")
	assert.Equal(t, "watch.not_watching", c.Refused(messages.ResumeWatch{SessionID: c.Named("plain").ID}).Reason())
}

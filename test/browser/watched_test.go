package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// stored is a transcript of Claude Code's, with the rows that only its own terminal writes.
type stored struct {
	s     *site
	path  string
	count int
}

// add appends a row under the one with that number.
func (f *stored) add(parent int, row jsonx.Object) {
	f.count++
	row["uuid"], row["parentUuid"], row["cwd"] = fmt.Sprint(f.count), fmt.Sprint(parent), f.s.Work
	row["timestamp"] = time.Unix(1_790_000_000+int64(f.count), 0).Format(time.RFC3339)
	line := string(jsonx.Must(row)) + "\n"
	file, err := os.OpenFile(f.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(f.s.t, err)
	defer file.Close()
	_, err = file.WriteString(line)
	require.NoError(f.s.t, err)
}

func (f *stored) turn(parent int, prompt, reply string) {
	f.add(parent, jsonx.Object{"type": "user", "message": jsonx.Object{"content": prompt}})
	if reply[0] == '<' {
		f.add(f.count, jsonx.Object{"type": "user", "message": jsonx.Object{"content": reply}})
	} else {
		f.add(f.count, jsonx.Object{"type": "assistant", "message": jsonx.Object{"content": reply, "stop_reason": "end_turn"}})
	}
}

func TestClaudeWatchedChatShowsWhatHappenedAndItsWaysOn(t *testing.T) {
	const id, watched = "0b7e6c1a-52f4-4d0b-8a53-9c1d2e3f4a5b", `[data-testid=watched]`
	s := serve(t, rig.Claude)
	for _, folder := range []string{"projects/p", "sessions"} {
		require.NoError(t, os.MkdirAll(filepath.Join(s.UserHome, ".claude", folder), 0o700))
	}
	s.Write(filepath.Join(s.UserHome, ".claude/sessions/1.json"), string(jsonx.Must(jsonx.Object{"pid": os.Getpid(), "sessionId": id})))
	f := &stored{s: s, path: filepath.Join(s.UserHome, ".claude/projects/p", id+".jsonl")}
	f.turn(0, "<bash-input>ls</bash-input>", "<bash-stdout>a.txt</bash-stdout>")
	f.turn(2, "<command-name>/model</command-name>", "<local-command-stdout>Set to \x1b[1mopus\x1b[22m</local-command-stdout>")
	f.add(4, jsonx.Object{"type": "system", "subtype": "compact_boundary"})
	f.turn(5, `<cross-session-message from="host-a">[lint-bot] all clean</cross-session-message>`, "Good.")
	f.turn(7, "use spaces", "Spaces it is.")
	s.OK("adopt", id, "--watch", "-n", "seen")
	p := s.open(s.client.Find("seen"))
	p.shows(bubbles, "!ls", "/model", "use spaces")
	p.press(tools, "")
	p.shows(results+" pre", "a.txt")
	p.shows(replies+" .markdown", "Set to opus", "Good.", "Spaces it is.")
	p.shows(rows+" .notice", "The conversation was compacted")
	p.shows(cards+" header", "host-a sent a message, signed lint-bot")
	assert.Contains(t, s.OK("show", "seen"), "from host-a, signed lint-bot")

	s.OK("session", "stop", "seen")
	p.shows(status, "Paused")
	f.turn(7, "use tabs", "Tabs it is.")
	p.press(watched, "Go on watching")
	p.shows(status, "Watching")
	p.await(rows+" .notice", "Rewound to before “use spaces”")
	p.shows(rows+`[data-abandoned=true] :is(`+bubbles+`, .markdown)`, "use spaces", "Spaces it is.")

	p.press(watched, "Take over")
	p.await(`[data-testid=if-live]`, "Share it")
	p.press(watched, "Go on with a copy")
	p.await(draft)
	p.lacks(watched)
}

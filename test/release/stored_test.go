package release

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	// everywhere is the stored chats' folder, which every machine has.
	everywhere = "/tmp"
	picture    = "GIF89a, or so it begins"
	lastWords  = "The end."
	adoptedID  = "11111111-1111-4111-8111-111111111111"
	watchedID  = "22222222-2222-4222-8222-222222222222"
)

var chatNames = []string{"talk", "fork", "held", "moved", "adopted", "watched", "cut"}

// machine has the harnesses that the stored chats name. Each is the scripted agent.
func machine(t *testing.T) *rig.Rig {
	r := rig.Machine(t)
	scripted := func(family, fallback string, env map[string]string) messages.Harness {
		return messages.Harness{Kind: messages.KindClaude, Argv: []string{rig.Binary(), "demo-agent"}, Family: family, Fallback: fallback, Env: env}
	}
	r.Configure(jsonx.Object{"websocket": jsonx.Object{"listen": "127.0.0.1:0"}, "harnesses": jsonx.Object{
		"claude": scripted("claude", "", nil),
		"first":  scripted("demo", "spare", nil),
		"spare":  scripted("demo", "", map[string]string{"ACPMUX_DEMO_SPARE": "1"}),
	}})
	return r
}

// recordStore has the daemon write a store, kills it in a turn, and notes what a new one makes of the files.
func recordStore(t *testing.T, release string) {
	r := machine(t)
	r.Work = everywhere
	c := r.Up()
	storeTalk(c)
	storeHeld(c)
	c.Create(messages.ChatOptions{Name: "moved", Harness: "first"}).Say("LIMIT")
	storeAdopted(t, r)
	cut := c.Named("cut")
	cut.Say("SAY before")
	r.SignalDaemon(syscall.SIGTERM) // each chat now has a checkpoint

	cut = r.Up().Follow("cut")
	cut.Send("SAY half THEN BASH make")
	cut.Pending()
	cut.Steer("SAY unread")
	r.Crash()
	for _, folder := range []string{storeFolder, "demo"} {
		require.NoError(t, os.CopyFS(filepath.Join(release, folder), os.DirFS(filepath.Join(r.Home, folder))))
	}
	recordShown(t, release)
}

// storeTalk makes a chat with a turn of most kinds, and its fork.
func storeTalk(c *rig.Client) {
	talk := c.Create(messages.ChatOptions{Name: "talk", Effort: "low", Tags: []string{"kept"}})
	first := talk.Prompt("first", "SAY Hello, **world**.")
	first.Blocks = append(first.Blocks,
		messages.Block{Type: "image", Name: "a.gif", MimeType: "image/gif", Data: base64.StdEncoding.EncodeToString([]byte(picture))},
		messages.Block{Type: "resource", Resource: &messages.Resource{URI: "file:///long.txt", Text: strings.Repeat("A line of a long file.\n", 800)}})
	talk.Submit(first).Result()

	turn := talk.Send("BASH make THEN SAY built")
	asked := talk.Pending()
	talk.Steer("SAY taken back").Edit(messages.OpWithdraw)
	steer := talk.Steer("SAY steered")
	queued := talk.Send("THINK queued")
	c.Do(talk.Answer(asked, "allow_once"))
	for _, sent := range []*rig.Sent{steer, turn, queued} {
		sent.Result()
	}

	turn = talk.Send("ASK")
	answer := talk.Answer(talk.Pending(), "allow_once")
	answer.Answers = map[string]string{"Which colour?": "Blue"}
	c.Do(answer)
	turn.Result()

	c.Do(messages.SetPolicy{SessionID: talk.ID, Policy: messages.PolicyDenyAll})
	talk.Say("BASH rm")
	c.Do(messages.SetPolicy{SessionID: talk.ID, Policy: messages.PolicyApproveAll})
	talk.Say("EDIT THEN TODO read, write THEN AGENT 0 look around THEN HTTP 500 1")
	c.Do(messages.SetMode{SessionID: talk.ID, ModeID: "acceptEdits"})
	c.Do(messages.SetModel{SessionID: talk.ID, ModelID: "haiku"})
	talk.Say("SAY " + lastWords)
	c.Do(messages.Fork{SessionID: talk.ID, Options: messages.ForkOptions{Name: "fork"}})
}

func storeHeld(c *rig.Client) {
	held := c.Named("unnamed")
	c.Do(messages.Rename{SessionID: held.ID, NewName: "held"})
	failing := held.Send("BASH make")
	held.Pending()
	held.Send("SAY one")
	held.Send("SAY two")
	held.KillAgent()
	_ = failing.Failure()
}

func storeAdopted(t *testing.T, r *rig.Rig) {
	for _, id := range []string{adoptedID, watchedID} {
		row := `{"uuid":"%s","timestamp":"2026-01-02T03:04:05Z","cwd":"` + everywhere + `","type":%q,"message":%s}` + "\n"
		transcript := fmt.Sprintf(row, "u1", "user", `{"content":"What is here?"}`) +
			fmt.Sprintf(row, "u2", "assistant", `{"stop_reason":"end_turn","content":[{"type":"text","text":"Nothing much."}]}`)
		write(t, []byte(transcript), r.UserHome, ".claude", "projects", "p", id+".jsonl")
	}
	r.OK("adopt", adoptedID, "-n", "adopted")
	r.OK("adopt", watchedID, "-n", "watched", "--watch")
}

func recordShown(t *testing.T, release string) {
	commands := []string{"history talk", "history moved", "queue held", "last talk -n 99", "attach talk --plain", "ls"}
	for _, name := range chatNames {
		commands = append(commands, "history "+name+" --json", "last "+name+" -n 99 --json", "queue "+name+" --json", "session info "+name+" --json")
	}
	now := shown{StoredAt: time.Now().UnixMilli(), Output: map[string]string{}}
	r := reopen(t, release)
	for _, command := range commands {
		now.Output[command] = timeless(output(r, command), now.StoredAt)
	}
	data := jsontext.Value(jsonx.Must(now))
	require.NoError(t, data.Indent())
	write(t, append(data, '\n'), release, shownFile)
}

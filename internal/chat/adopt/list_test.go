package adopt

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTheListHasWhatThePersonFirstSaid(t *testing.T) {
	dir, here, link := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "link")
	here, _ = filepath.EvalSymlinks(here)
	require.NoError(t, os.Symlink(here, link))
	place := func(id string) string { return filepath.Join(dir, "projects", "p", id+".jsonl") }
	command := func(second int, name string) []string {
		return []string{
			line(second, `"type":"user","isMeta":true,"message":{"content":"<local-command-caveat>Caveat</local-command-caveat>"}`),
			user(second+1, "<command-name>"+name+"</command-name>\n<command-message>x</command-message>\n<command-args>12</command-args>"),
		}
	}
	printed := user(3, "<local-command-stdout>Set</local-command-stdout>")
	for id, lines := range map[string][]string{
		"near":    {line(1, `"type":"user","cwd":%q,"message":{"content":"/etc/hosts is\nwrong"}`, here)},
		"wrapped": append(command(1, "/model"), printed, user(4, "<system-reminder>x</system-reminder>\nfix it"), reply(90, "ok"), line(500, `"type":"system"`)),
		"skill":   append(command(1, "/review"), reply(3, "fine"), user(80, "thanks")),
		"damaged": {"\x00\xff{\n", "[]\n", user(70, "still here"), `{"type":"assis`},
		"picture": {line(60, `"type":"user","message":{"content":[{"type":"image","source":{"data":"AA=="}}]}`)},
		"cleared": append(command(1, "/clear"), printed),
		"side":    {line(1, `"type":"user","isSidechain":true,"message":{"content":"a task"}`)},
		"agent-1": {user(1, "a task")},
		"empty":   nil,
	} {
		write(t, place(id), lines...)
	}
	require.NoError(t, os.Truncate(write(t, place("huge"), user(1, "a lot")), 1<<36))
	require.NoError(t, syscall.Mkfifo(place("pipe"), 0o600))
	write(t, filepath.Join(dir, "sessions", "1.json"), fmt.Sprintf(`{"pid":%d,"sessionId":"near"}`, os.Getpid()))

	list, refusal := List(dir, &messages.ListConversations{Cwd: link}, []*messages.Summary{{SessionID: "id", Name: "me", AgentSessionID: "near"}})
	require.Nil(t, refusal)
	var words []string
	for _, c := range list.Conversations {
		words = append(words, c.FirstWords)
	}
	require.Equal(t, []string{"/etc/hosts is wrong", "a lot", "fix it", "/review 12", "still here", "[image]"}, words)
	assert.Equal(t, messages.Conversation{
		AgentSessionID: "near", Path: place("near"), Cwd: here, Here: true, FirstWords: words[0], UpdatedAt: 1000, LivePID: os.Getpid(), SessionID: "id", Name: "me",
	}, list.Conversations[0])
	assert.Equal(t, int64(90_000), list.Conversations[2].UpdatedAt)

	list, _ = List(dir, &messages.ListConversations{Limit: 1}, nil)
	assert.Equal(t, []any{6, 1, "huge"}, []any{list.Total, len(list.Conversations), list.Conversations[0].AgentSessionID})
}

func TestAWatchAfterAHandoffHasOnlyWhatIsNew(t *testing.T) {
	dir := t.TempDir()
	own := []string{user(1, "one"), reply(2, "first"), user(3, "two"),
		line(4, `"type":"assistant","message":{"content":[{"type":"tool_use","id":"a","name":"Bash","input":{}}]}`)}
	path := write(t, filepath.Join(dir, "projects", "p", "id.jsonl"), own...)
	handed, refusal := Keeper{ConfigDir: dir, Dir: t.TempDir()}.HandOff("id")
	require.Nil(t, refusal)
	write(t, path, append(own, line(5, `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","content":"late"}]}`),
		user(6, "three"), reply(7, "third"))...)

	whole := wake(nil)
	whole.keep(whole.Adopt(chat.Ticket{}, chat.Caller{}, record.Created{Name: "me", Family: "claude", Source: &record.Source{AgentSessionID: "id"}}))
	whole.keep(whole.Import(chat.Batch{CaughtUp: true, Last: true}, nil))
	whole.Rules.SharesConversation = true
	whole.keep(whole.HandOff(chat.Ticket{}, chat.Caller{}, false))
	require.True(t, whole.Departing())
	assert.Equal(t, "watch.read_only", whole.Prompt(chat.Ticket{}, chat.Caller{}, chat.Prompt{Blocks: messages.Text("wait")}).Replies[0].Err.Reason())
	whole.keep(whole.Depart(chat.Departure{HandedOff: handed}))
	before := len(whole.log)
	whole.readRest(path)
	for kept := before; kept <= len(whole.log); kept++ {
		assert.Equal(t, []string{"> three", "agent_message_chunk third", "completed"}, wake(whole.log[:kept]).readRest(path).story(), "cut at %d", kept)
	}
}

func TestTheResumeCommandIsOneLineThatMeansItsFolder(t *testing.T) {
	for _, name := range []string{"plain", `it's "$(a)" !b %s \n`, "日本語", "line\nand end\n", "\x1b[2J\u202e'"} {
		folder := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.Mkdir(folder, 0o700))
		write(t, filepath.Join(folder, "mark"), "found")
		command := ResumeCommand(folder, folder, "id")
		assert.False(t, strings.ContainsAny(command, "\n\x1b\u202e"), command)
		out, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", `claude() { cat mark "$CLAUDE_CONFIG_DIR/mark"; echo "$@"; }; `+command).CombinedOutput()
		require.NoError(t, err, "%s", out)
		assert.Equal(t, "foundfound--resume id\n", string(out))
	}
}

package transcript

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// whoSent gives a prompt's one part as "byline#id", or as "" if it is the person's.
func whoSent(t *testing.T, p Prompt, ctx Context) string {
	t.Helper()
	parts, _ := ReadPrompt(p, ctx)
	require.Len(t, parts, 1)
	if parts[0].Kind == Person {
		assert.Equal(t, p.Text, parts[0].Body)
		return ""
	}
	return Byline(parts[0]) + "#" + parts[0].FromID
}

func TestAPersonsTagIsNoSenderUnlessListed(t *testing.T) {
	for _, name := range []string{"WIP", "DO NOT MERGE", "JIRA-12", "1/3", "2 of 5", "PATCH v2 1/3", "step 2", "10:30", "x", "é", "急"} {
		p := Prompt{Text: "[" + name + "] fix it", Client: shell}
		assert.Empty(t, whoSent(t, p, here), name)
		assert.Equal(t, name+"#id", whoSent(t, p, Context{Chats: map[string]string{name: "id"}}))
	}
	for _, name := range []string{"ci", "Build 2", "QA-bot", "検査"} {
		assert.Equal(t, name+"#", whoSent(t, Prompt{Text: "[" + name + "] red", Client: shell}, here))
	}
}

func TestASignatureThatNamesAnotherIsKept(t *testing.T) {
	for body, want := range map[string]string{
		"[lint-bot] clean":        "host-a, signed lint-bot#",
		"From lint-bot: clean":    "host-a, signed lint-bot#",
		"lint-bot -> site: clean": "host-a, signed lint-bot → site#",
		"[lab/host-a] clean":      "host-a#",
	} {
		text := `<cross-session-message from="host-a">` + body + `</cross-session-message>`
		assert.Equal(t, want, whoSent(t, Prompt{Text: text, Client: ClientWatch}, here))
	}
}

func TestWhoSaidWhatNeverChanges(t *testing.T) {
	later := []Context{
		{},
		{Names: []string{"dog"}, Chats: map[string]string{"renamed": "p1", "planner": "other", "tester": "other", "cat": "other", "WIP": "other", "ci-bot": "other"}},
	}
	for _, c := range []struct {
		text       string
		provenance *messages.Provenance
		want       string
	}{
		{"From planner: ok", nil, "planner#p1"},
		{"Tester -> x: ok", nil, "Tester#t1"},
		{"ci-bot -> site: ok", nil, "ci-bot#"},
		{"[ci-bot] ok", nil, "ci-bot#"},
		{"ok", &messages.Provenance{Kind: "agent_message", From: "acp:p1", FromName: "Plans"}, "Plans#p1"},
		{"ok", &messages.Provenance{Kind: "session_message", From: "new", FromName: "planner"}, "planner#new"},
		{"cat -> site: ok", nil, ""},
		{"big-cat -> dog: ok", nil, ""},
		{"From cat: ok", nil, ""},
		{"[WIP] ok", nil, ""},
	} {
		m := record.Message{Text: c.text, Client: shell, Meta: record.MessageMeta{Provenance: c.provenance}}
		m.Senders = here.Senders(&m)
		stored := record.Decode(record.KindUserMessage, jsonx.Must(m)).(record.Message)
		for _, ctx := range append(later, here) {
			assert.Equal(t, c.want, whoSent(t, PromptOf(&stored), ctx), c.text)
		}
	}
}

func TestOlderLogsNameSendersAsFarAsTheyKnewThem(t *testing.T) {
	byAddress := record.MessageMeta{Provenance: &messages.Provenance{Kind: "agent_message", From: "acp:p1", FromName: "tester"}}
	for _, c := range []struct {
		record.Message
		want string
	}{
		{record.Message{Text: "gone -> x: ok", Line: "gone: ok"}, "gone#"},
		{record.Message{Text: "planner -> x: ok", Line: "planner: ok"}, "planner#"},
		{record.Message{Text: "planner -> x: ok"}, ""},
		{record.Message{Text: "ci-bot -> site: ok"}, "ci-bot#"},
		{record.Message{Text: "ok", Meta: byAddress}, "tester#p1"},
	} {
		c.Client = shell
		assert.Equal(t, c.want, whoSent(t, PromptOf(&c.Message), here), c.Text)
	}
}

func TestCommandsThatOlderLogsHoldInTheirTagsAreRead(t *testing.T) {
	for text, want := range map[string][]messages.Part{
		"<bash-input>ls</bash-input>":                                 {{Kind: Person, Body: "!ls"}},
		"<bash-stdout>a.txt</bash-stdout><bash-stderr></bash-stderr>": {{Kind: Notice, Body: "a.txt"}},
		"<ide_opened_file>a.go</ide_opened_file>\nwhy":                {{Kind: Person, Body: "why"}},
	} {
		parts, _ := ReadPrompt(Prompt{Text: text, Client: ClientAdopt}, here)
		assert.Equal(t, want, parts)
	}
}

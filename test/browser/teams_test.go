package browser

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// insider makes a demo chat through a client, and returns it with a client that is inside it.
func (s *site) insider(maker *rig.Client, options messages.ChatOptions) (*rig.Chat, *rig.Client) {
	s.t.Helper()
	options.Harness = "telling"
	id := maker.Create(options).ID
	token := strings.TrimSpace(s.Read(s.UserHome + "/" + id))
	return s.client.Find(id), s.DialAs(&messages.CallerSession{SessionID: id, Token: token})
}

// serveInsiders has a harness whose agents leave their chat's token in the user's home.
func serveInsiders(t *testing.T) *site {
	t.Helper()
	s := serve(t, rig.Demo)
	// The third message in a row between two of them is a loop.
	s.Configure(jsonx.Object{"loopMessages": 2, "harnesses": jsonx.Object{"telling": messages.Harness{
		Kind: messages.KindClaude, Family: "demo",
		Argv: []string{"sh", "-c", `echo "$ACPMUX_SESSION_TOKEN" >"$HOME/$ACPMUX_SESSION_ID"; exec acpmux-actors demo-agent "$@"`, "sh"},
	}}})
	return s
}

// nests waits until the sidebar lists these chats, each after a dash for every lead above it.
func (p *tab) nests(want ...string) {
	p.t.Helper()
	until(p, func(t assert.TestingT, got []string) { assert.Equal(t, want, got) },
		`() => [...document.querySelectorAll("[data-testid=chat]")].map(e => "-".repeat(e.dataset.depth) + e.dataset.name)`)
}

func TestHelpersStandUnderTheirLeadAndReportToIt(t *testing.T) {
	s := serveInsiders(t)
	s.client.Named("alone")
	lead, inLead := s.insider(s.client, messages.ChatOptions{Name: "lead", Lead: true})
	api, inAPI := s.insider(inLead, messages.ChatOptions{Name: "api"})
	s.insider(inAPI, messages.ChatOptions{Name: "tests"})
	docs, _ := s.insider(inLead, messages.ChatOptions{Name: "docs"})
	p := s.open(docs)
	p.nests("lead", "-api", "--tests", "-docs", "alone")
	p.press(`[data-testid=ties]`, "lead")
	p.shows("main h1", "lead")

	inLead.Find("docs").Send("SAY all **written**")
	p.await(cards, "docs reported back", "Completed", "all written")
	p.shows(listedChat("docs")+" .line", "SAY all **written**")
	p.idle()

	// Folding hides no helper that needs the person.
	p.press(listedChat("lead"), "3 helpers")
	p.nests("lead", "alone")
	api.Send("ASK")
	p.nests("api", "-tests", "lead", "alone")
	p.await(listedChat("api"), "For lead")
	p.await(listedChat("lead"), "3 helpers · 1 waiting")

	p.press(listedChat("lead"), "Actions for")
	p.press(chatMenu, "Stop with its helpers")
	p.press("dialog", "Stop all")
	p.press(listedChat("lead"), "3 helpers")
	p.shows(`[data-testid=chat][data-status=closed] .name`, "lead", "api", "tests", "docs")

	_, inOther := s.insider(s.client, messages.ChatOptions{Name: "other"})
	inOther.Find(lead.ID).Send("SAY woken")
	p.await(".queue "+holdup, "You stopped this chat")
	p.await(listedChat("lead"), "Messages held")
	p.press(".queue", "Let them through")
	p.await(replies, "woken")
	p.lacks(".queue")
	p.idle()

	ping, inPing := s.insider(s.client, messages.ChatOptions{Name: "ping"})
	pong, inPong := s.insider(s.client, messages.ChatOptions{Name: "pong"})
	inPing.Find(pong.ID).Say("SAY one")
	inPong.Find(ping.ID).Say("SAY two")
	inPing.Find(pong.ID).Send("SAY three")
	p.await(listedChat("pong"), "Held in a loop")
	p.switchTo(pong)
	p.await(".queue "+holdup, "Agents kept answering one another")
	p.press(".queue", "Let them through")
	p.shows(replies, "one", "three")
	for _, chat := range []*rig.Chat{ping, pong} {
		s.client.Do(messages.Kill{SessionID: chat.ID, Purge: true})
	}

	s.client.Do(messages.Kill{SessionID: api.ID, Purge: true})
	p.nests("lead", "-tests", "-docs", "other", "alone")
	p.press(listedChat("lead"), "Actions for")
	p.press(chatMenu, "Delete")
	p.press("dialog", "Also delete its 2 helpers")
	p.press("dialog", "Delete all")
	p.nests("other", "alone")
}

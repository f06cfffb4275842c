package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestWhoSaidWhatNeverChanges(t *testing.T) {
	const relayed, unlisted = "builder -> site: it is **merged**", "tester -> site: all green"
	s := serve(t, rig.Demo)
	builder, reviewer := s.client.Named("builder"), s.client.Named("reviewer")
	p := s.open(s.client.Named("site"))
	s.OK("send", "site", relayed)
	p.shows(cards+" .markdown strong", "merged")
	p.await(`[data-testid=chat][data-name=site]`, "builder: it is")
	p.idle()
	p.send(relayed)
	p.shows(bubbles, relayed)
	own := []string{unlisted, "[WIP] fix it", "[1/3] rename it", "[x] done"}
	for _, text := range append(own, "From reviewer: ok") {
		s.OK("send", "site", text)
	}
	own = append([]string{relayed}, own...)
	p.shows(bubbles, own...)
	p.shows(cards+" header a", "builder", "reviewer")

	s.client.Do(messages.Rename{SessionID: builder.ID, NewName: "maker"})
	s.client.Do(messages.Kill{SessionID: reviewer.ID, Purge: true})
	for _, name := range []string{"reviewer", "tester", "WIP"} {
		s.client.Named(name)
	}
	for _, p := range []*tab{p, s.open(s.client.Find("site"))} {
		p.shows(cards+" header", "builder sent a message · now named maker", "reviewer sent a message · that chat is gone")
		p.shows(cards+" header a", "builder")
		p.shows(bubbles, own...)
	}
	shown := s.OK("show", "site")
	for _, line := range []string{"from builder\n", "from reviewer\n", "> " + unlisted, "> [WIP] fix it"} {
		assert.Contains(t, shown, line)
	}
	p.press(cards, "builder")
	p.shows(".conversation h1", "maker")
}

package browser

import (
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const longGraceMs = 60_000

// mark makes the tab tell, by marked, whether it has been loaded anew since.
func (p *tab) mark() { eval[chromedp.Void](p, `() => { window.marked = true }`) }

const marked = `() => window.marked === true`

// backAfter waits until the page has a connection that was made after the outage.
func (s *site) backAfter(p *tab, chat, outage string) {
	s.t.Helper()
	s.OK("session", "rename", chat, outage)
	p.await(`[data-testid=chat][data-name=` + outage + `]`)
	p.lacks(offline)
}

func TestClaudeTurnOnThePageRidesOutTheDaemonsReplacement(t *testing.T) {
	const asking = `[data-testid=permission]`
	for way, replace := range map[string]func(s *site, meanwhile func()){
		"restart": func(s *site, meanwhile func()) {
			s.OK("daemon", "restart")
			meanwhile()
		},
		"kill": func(s *site, meanwhile func()) {
			s.SignalDaemon(syscall.SIGKILL)
			meanwhile()
			s.StartDaemon()
		},
	} {
		t.Run(way, func(t *testing.T) {
			s := serveWithGrace(t, rig.Claude, longGraceMs)
			chat := s.client.Named("a")
			agent, prompt := chat.Info().AgentPID, "GATE g ALSO WRITE note.txt approved"
			p := s.open(chat)
			p.mark()
			p.send(prompt)
			p.shows(replies, "Waiting.")
			p.write(draft, "a draft")

			p.outage.Store(true)
			replace(s, func() { s.Model.Open("g") })
			p.shows(replies, "Waiting. Passed.")
			p.await(asking, "note.txt")
			replace(s, func() {})
			s.backAfter(p, chat.ID, "second")
			assert.Len(t, p.texts(asking), 1)
			p.press(asking, "Allow")
			p.await(replies, "Done")
			p.idle()

			assert.Equal(t, "Waiting. Passed.", p.texts(replies)[0])
			assert.Len(t, p.texts(replies), 2)
			assert.Len(t, p.texts(tools), 1)
			p.shows(bubbles, prompt)
			p.shows(draft, "a draft")
			p.lacks(asking + ", " + toast)
			assert.True(t, eval[bool](p, marked), "it was reloaded, although its bundle is current")
			assert.Equal(t, "approved\n", s.Read(s.Path("note.txt")))
			assert.Equal(t, agent, s.Dial().Find(chat.ID).Info().AgentPID)
		})
	}
}

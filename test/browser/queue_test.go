package browser

import (
	"encoding/base64"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	queuedRows  = `[data-testid=queued]`
	queuedWords = queuedRows + " .words"
	queueHeader = `[aria-label=Queue] header`
	queueEditor = queuedRows + " textarea"
)

func fileBlock(name, mimeType, content string) messages.Block {
	return messages.Block{Type: "resource", Resource: &messages.Resource{
		URI: "file:///" + name, MimeType: mimeType, Blob: base64.StdEncoding.EncodeToString([]byte(content)),
	}}
}

func TestClaudeSteersAreHurriedExplainedAndKeptInOrder(t *testing.T) {
	s := serve(t, rig.Claude)
	chat := s.trusted("a")
	p, other := s.open(chat), s.open(chat)
	chat.Send("SLEEP 600")
	s.AwaitProcess("sleep 600")

	// One press, after which no tab offers another.
	chat.Send("urgent words")
	for _, tab := range []*tab{p, other} {
		eval[chromedp.Void](tab, `steers => new MutationObserver(() => {
			window.offeredAgain ||= [...document.querySelectorAll(steers)].some(steer => steer.textContent.includes("Send now"));
		}).observe(document.body, {childList: true, subtree: true})`, steers)
	}
	p.press(queuedRows, "Send now")
	for _, tab := range []*tab{p, other} {
		tab.await(replies, "urgent words")
		assert.False(t, eval[bool](tab, `() => window.offeredAgain`))
	}
	p.lacks(toast)
	p.idle()

	chat.Send("GATE g")
	p.await(replies, "Waiting.")
	chat.Steer("read this", fileBlock("paper.pdf", "application/pdf", "%PDF-1.4"))
	p.press(steers, "Send now")
	p.await(`[data-testid=waits]`, "PDF waits for the turn to end")
	p.do(chromedp.Reload())
	p.await(`[data-testid=waits]`, "PDF waits for the turn to end")

	chat.Steer("second words")
	p.shows(steers, "Send now", "Send now")
	p.press(steers, "Take back")
	p.shows(draft, "read this")
	p.press(steers, "Take back")
	p.shows(draft, "read this\n\nsecond words")

	queued, steer := chat.Send("SAY queued"), chat.Steer("SAY steered")
	s.client.Do(messages.Cancel{SessionID: chat.ID})
	assert.Less(t, steer.Result().Outcome.TurnSeq, queued.Result().Outcome.TurnSeq)
	p.await(replies, "queued")
	p.lacks(queueHeader)
}

func TestAQueuedPromptIsNamedRestoredAndWaitedFor(t *testing.T) {
	s := serve(t, rig.Demo)
	chat := s.client.Named("a")
	p := s.open(chat)
	chat.Send("HANG")
	chat.Steer("SAY unread")
	cancel := messages.Cancel{SessionID: chat.ID}
	s.client.Do(cancel)
	p.idle()
	chat.Say("SAY a later turn")
	running := chat.Send("HANG")
	edited := chat.Send("SAY old words")
	chat.Submit(messages.Prompt{SessionID: chat.ID, Blocks: []messages.Block{fileBlock("notes.txt", "text/plain", "notes")}})
	p.shows(queuedWords, "SAY old words", "notes.txt", "SAY unread")
	p.await(queueHeader, "2 queued · 1 held, since an earlier turn did not finish")

	p.press(queuedRows+":nth-child(2)", "Remove")
	p.shows(queuedWords, "SAY old words", "SAY unread")
	p.press(toast, "Undo")
	p.shows(queuedWords, "SAY old words", "notes.txt", "SAY unread")

	p.press(queuedRows, "Edit")
	p.write(queueEditor, "SAY new words")
	s.client.Do(cancel)
	running.Result()
	p.idle()
	p.do(chromedp.Reload())
	p.shows(queueEditor, "SAY new words")
	p.await(queueHeader, "waiting for an edit")
	p.press(queuedRows, "Save")
	assert.Equal(t, "new words", edited.Reply())
	p.await(rows+" .chip", "notes.txt")
	p.shows(queuedWords, "SAY unread")
	p.shows(draft, "")

	// An edit that can no longer be saved goes to the composer.
	p.press(queuedRows, "Edit")
	p.write(queueEditor, "rescued words")
	s.OK("queue", "a", "rm", "1")
	p.shows(draft, "rescued words")
}

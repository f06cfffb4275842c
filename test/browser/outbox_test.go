package browser

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"image"
	"image/png"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	unsent         = `[data-testid=unsent]`
	draftedFiles   = composer + ` [data-testid=attachment]`
	storageRefused = `[data-testid=unkept]`
)

// refuseStorage makes the browser refuse to store what is typed from now on.
func (p *tab) refuseStorage() {
	p.t.Helper()
	eval[chromedp.Void](p, `() => {
		const set = Storage.prototype.setItem, refuse = () => { throw new DOMException("no room", "QuotaExceededError") };
		Storage.prototype.setItem = function (key, value) { key.startsWith("kept:") ? refuse() : set.call(this, key, value) };
		IDBObjectStore.prototype.put = refuse;
	}`)
}

// awaitStored waits until the browser has finished the writes that the page has begun.
func (p *tab) awaitStored() {
	p.t.Helper()
	eval[chromedp.Void](p, `() => new Promise(done => {
		indexedDB.open("acpmux").onsuccess = ({target}) => target.result.transaction("kept").objectStore("kept").count().onsuccess = () => done();
	})`)
}

// onEveryLoad runs a script ahead of the page's own.
func (p *tab) onEveryLoad(script string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	require.NoError(p.t, err)
}

func (p *tab) pickFiles(paths ...string) {
	p.t.Helper()
	p.do(chromedp.SetUploadFiles(chromedp.CSS(`[data-testid=attach]`), paths))
}

// noisyPicture is a PNG that does not compress, and so has about side² bytes.
func noisyPicture(t *testing.T, side int) string {
	noise := image.NewGray(image.Rect(0, 0, side, side))
	_, _ = rand.Read(noise.Pix)
	var file bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, noise))
	return file.String()
}

// lagOnceSending has a tab hear nothing from its first prompt on. catchUp() gives it the daemon's news, and then the other tabs'.
const lagOnceSending = `
	const send = WebSocket.prototype.send;
	WebSocket.prototype.send = function (text) {
		if (text.includes("session/prompt")) window.unheard ??= [[], []];
		send.call(this, text);
	};
	[WebSocket, BroadcastChannel].forEach(({prototype}, source) => {
		const {set} = Object.getOwnPropertyDescriptor(prototype, "onmessage");
		Object.defineProperty(prototype, "onmessage", {set(hear) {
			set.call(this, hear && (event => window.unheard ? unheard[source].push({hear, event}) : hear(event)));
		}});
	});
	window.catchUp = async () => {
		for (const news of unheard) await new Promise(done => setTimeout(() => done(news.splice(0).map(({hear, event}) => hear(event)))));
		window.unheard = false;
	};`

func (p *tab) switchTo(chat *rig.Chat) {
	p.t.Helper()
	eval[chromedp.Void](p, `id => { location.hash = "chat=" + id }`, chat.ID)
	p.shows(".conversation h1", chat.Info().Name)
}

func TestUnsentMessagesOutliveTheirTab(t *testing.T) {
	s := serve(t, rig.Demo)
	s.bulky = true
	chat, picture := s.client.Named("a"), noisyPicture(t, 2450)
	p := s.open(chat)
	// The page can still be loaded, but it does not reach the daemon.
	p.outage.Store(true)
	p.onEveryLoad(`WebSocket.prototype.send = function () { this.close() }`)
	p.do(chromedp.Reload())
	p.send("SAY first")
	p.send("regretted")
	p.pickFiles(s.Write(s.Path("noise.png"), picture))
	p.send("SAY second")
	p.shows(unsent+" .bubble", "SAY first", "regretted", "SAY second")
	p.press(unsent+":has(+ * img)", "Take back")
	p.shows(draft, "regretted")
	p.awaitStored()

	p.do(chromedp.Reload())
	p.shows(unsent+" .bubble", "SAY first", "SAY second")
	p.await(unsent + " img")
	p.do(chromedp.Navigate("about:blank"))
	assert.Empty(t, chat.Log(record.KindUserMessage))

	first := s.open(chat)
	first.shows(bubbles, "SAY first", "SAY second")
	first.lacks(unsent)
	first.shows(draft, "regretted")
	sent := rig.Payloads[rig.Value](t, chat.Log(record.KindUserMessage))
	require.Len(t, sent, 2)
	stored := rig.Ask[messages.Blob](s.client, messages.GetBlob{SessionID: chat.ID, ID: sent[1].Str("prompt.1.blobId")})
	assert.Equal(t, sha256.Sum256(base64.StdEncoding.AppendEncode(nil, []byte(picture))), sha256.Sum256([]byte(stored.Data)))

	// What waits in one tab waits in all, and they all send it as soon as they can.
	first.idle()
	chat = s.client.Named("b")
	first.switchTo(chat)
	first.write(draft, "SAY third")
	second := s.open(chat)
	second.shows(draft, "SAY third")
	first.outage.Store(true)
	second.outage.Store(true)
	s.SignalDaemon(syscall.SIGTERM)
	first.await(offline)
	first.send("SAY third")
	second.shows(unsent+" .bubble", "SAY third")
	second.shows(draft, "")
	s.start(s.access.Listen)
	second.await(replies, "third")
	first.lacks(unsent)
	first.shows(bubbles, "SAY third")
}

func TestDraftsAreKept(t *testing.T) {
	s := serve(t, rig.Demo)
	chat, other := s.client.Named("a"), s.client.Named("b")
	p := s.open(chat)

	// What the released page stored is carried over.
	eval[chromedp.Void](p, `id => {
		localStorage["draft:" + id] = '"old words"';
		localStorage["attachments:" + id] = '[{"type":"resource","name":"old.txt","resource":{"uri":"attachment:///old.txt","text":"x"}}]';
		sessionStorage.outbox = JSON.stringify([{sessionId: id, promptId: "old", steer: true, prompt: [{type: "text", text: "SAY carried"}]}]);
	}`, chat.ID)
	p.do(chromedp.Reload())
	p.shows(replies, "carried")
	p.shows(draft, "old words")
	p.shows(draftedFiles, "old.txt")

	// A keystroke that the database never gets is not lost.
	eval[chromedp.Void](p, `() => { IDBTransaction.prototype.commit = IDBTransaction.prototype.abort }`)
	p.write(draft, "the last key")
	p.do(chromedp.Reload())
	p.shows(draft, "the last key")
	p.shows(draftedFiles, "old.txt")
	p.press(composer, "Remove old.txt")

	// Refused messages come back in their order, whatever a tab does that learns of it late.
	late := s.open(chat)
	late.cut()
	mend := p.cut()
	for _, words := range []string{"one", "two"} {
		p.pickFiles(s.Write(s.Path(words+".png"), "")) // the daemon refuses an image without data
		p.send(words)
	}
	p.shows(unsent+" .bubble", "one", "two")
	p.write(draft, "typed since")
	p.awaitStored()
	late.onEveryLoad(lagOnceSending)
	late.do(chromedp.Reload())
	late.holds(`() => !!window.unheard?.[0].some(({event}) => String(event.data).includes("without data"))`)
	mend()
	p.shows(draft, "one\n\ntwo\n\ntyped since")
	p.await(toast, "an image without data")
	eval[chromedp.Void](late, `() => catchUp()`)
	late.lacks(unsent)
	late.shows(draft, "one\n\ntwo\n\ntyped since")
	late.await(composer + ` [aria-label="Remove two.png"]`)
	late.do(chromedp.Navigate("about:blank"))
	p.shows(draft, "one\n\ntwo\n\ntyped since")
	p.shows(composer+` [aria-label="Remove one.png"], `+composer+` li + li [aria-label="Remove two.png"]`, "", "")
	p.press(composer, "Remove one.png")
	p.press(composer, "Remove two.png")

	// An answer waits while another chat is open, and Enter sends it.
	const own = `[aria-label="Another answer"]`
	const answerIs = `(field, want) => document.querySelector(field)?.value === want`
	chat.Send("ASK")
	p.write(own, "Mauve")
	p.switchTo(other)
	p.switchTo(chat)
	p.holds(answerIs, own, "Mauve")
	p.do(chromedp.Reload())
	p.holds(answerIs, own, "Mauve")
	p.focusOn(own)
	p.enter(false)
	p.shows(`[data-testid=answered] dd`, "Mauve")
	p.idle()

	// A message that comes back to a chat which is neither open nor listed can be found.
	mend = p.cut()
	p.switchTo(other)
	p.send("too late")
	p.switchTo(chat)
	s.client.Do(messages.Kill{SessionID: other.ID, Purge: true})
	mend()
	p.press(toast, "Show")
	p.await(draftKept, "too late")
	p.switchTo(chat)

	// A browser that stores nothing is named, and the page works on.
	p.lacks(storageRefused)
	p.refuseStorage()
	p.write(draft, "SAY from memory")
	p.await(storageRefused)
	p.press(composer, "Send")
	p.await(replies, "from memory")
	p.lacks(storageRefused)

	// Without IndexedDB, words are still kept.
	p.onEveryLoad(`indexedDB.open = () => { throw new DOMException("no", "SecurityError") }`)
	p.do(chromedp.Reload())
	p.write(draft, "only words")
	p.do(chromedp.Reload())
	p.shows(draft, "only words")
	p.pickFiles(s.Write(s.Path("a.txt"), "a"))
	p.await(storageRefused)
}

package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const scopePicker = `select[aria-label=Show]`

// act chooses from a chat's menu.
func (p *tab) act(name, action string) {
	p.t.Helper()
	p.press(listedChat(name), "Actions for")
	p.press(chatMenu, action)
}

// downloads returns the folder in which the profile's downloads then end up.
func (s *site) downloads() string {
	s.t.Helper()
	folder, profile := s.t.TempDir(), chromedp.FromContext(s.profile)
	_, err := cdp.Call(s.profile, profile.Browser, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", BrowserContextID: profile.BrowserContextID, DownloadPath: folder,
	})
	require.NoError(s.t, err)
	return folder
}

func TestChatsAreTaggedArchivedExportedAndPruned(t *testing.T) {
	const markup = "<b>x</b>"
	s := serveInsiders(t)
	lead, inLead := s.insider(s.client, messages.ChatOptions{Name: "lead", Tags: []string{"a, b", "api"}})
	aide, _ := s.insider(inLead, messages.ChatOptions{Name: "aide"})
	busy := s.client.Named("busy")
	lead.Say("SAY " + markup + " 胡桃")
	busy.Send("ASK")
	busy.Pending()
	s.Configure(jsonx.Object{"agentTools": true, "defaultHarness": "demo"})
	p := s.open(lead)

	p.press("nav", "New chat")
	p.await(`input[name=lead]:checked`)
	p.write(`input[name=name]`, "made")
	p.write(`input[name=tags]`, "api, "+markup+",")
	p.press("dialog", "Lead")
	p.press("dialog", "Create")
	p.shows("main h1", "made")
	made := s.client.Find("made")
	assert.ElementsMatch(t, []string{"api", markup}, made.Info().Tags)
	assert.False(t, made.Info().Lead, "the tick was taken off")

	p.act("lead", "Tags")
	p.write(`input[name=tags]`, "urgent")
	p.press("dialog", "Remove a, b")
	p.press("dialog", "Save")
	p.shows(listedChat("lead")+" .tag", "api", "urgent")
	p.act("lead", "Export")
	folder := s.downloads()
	p.press("dialog", "HTML")
	p.press("dialog", "Download")
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		document, _ := os.ReadFile(filepath.Join(folder, "lead.html"))
		assert.Contains(c, string(document), "&lt;b&gt;x&lt;/b&gt; 胡桃")
	}, rig.Patience, rig.Poll)

	p.choose(scopePicker, "tag:api")
	p.nests("made", "lead")
	p.choose(scopePicker, "")

	// An archived lead leaves its helper in the list.
	p.act("busy", "Archive")
	p.await(toast, "waits for a permission")
	p.act("lead", "Archive")
	p.nests("busy", "made", "aide")
	p.press(toast, "Undo")
	p.nests("busy", "made", "lead", "-aide")
	p.act("aide", "Archive")
	p.nests("busy", "made", "lead")
	p.lacks(".helpers")
	p.shows(scopePicker+" option", "All chats", "Archived (1)", "Tagged "+markup+" (1)", "Tagged api (2)", "Tagged urgent (1)")
	p.choose(scopePicker, "archived")
	p.nests("aide")
	p.switchTo(aide)
	p.press(holdup, "Unarchive")
	p.lacks(`[data-testid=chat]`)
	p.choose(scopePicker, "")

	// A chat that is active after the preview stays too.
	p.press("nav", "Delete old chats")
	p.await("dialog", "No chat has been idle so long")
	eval[chromedp.Void](p, `() => { const now = Date.now; Date.now = () => now() + 8 * 86_400_000 }`)
	p.choose(`select[name=days]`, "7")
	p.await(`.verdicts [data-spared=true]`, "busy stays: it waits for a permission")
	made.Say("SAY still here")
	p.press("dialog", "Delete 3 chats")
	p.await("dialog", "Deleted 2 chats.", "made stays")
	p.press("dialog", "Close")
	p.nests("busy", "made")
}

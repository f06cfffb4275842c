// Package browser tests the page in real Chromium. Tests named TestClaude* also run the real Claude Code.
package browser

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const noChromium = "SKIPPED: the tests of the page (test/browser) need chromium on PATH. `make test` installs it and runs them."

func TestMain(m *testing.M) {
	var notices []string
	if chromiumPath() == "" {
		notices = append(notices, noChromium)
	}
	code := rig.Main(m, notices...)
	stopChromium()
	os.Exit(code)
}

func chromiumPath() string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

var stopChromium = func() {}

// chromium starts at its first use, which is inside the rig's network namespace.
var chromium = sync.OnceValues(func() (context.Context, error) {
	home, err := os.MkdirTemp("", "chromium")
	if err != nil {
		return nil, err
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromiumPath()), chromedp.UserDataDir(home), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.NoInheritEnv, chromedp.Env("PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+os.TempDir()),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // root cannot have one
		chromedp.Flag("disable-component-update", true),
		// Each window would start processes that draw its address bar, or wait for a next page. They cost more than the page does.
		chromedp.Flag("disable-features", "Translate,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"+
			"PreloadTopChromeWebUI,SpareRendererForSitePerProcess"),
		chromedp.Flag("force-prefers-reduced-motion", true), // a pulsing dot would have every frame drawn
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Without a pointing device, the page would take this for a phone.
		chromedp.Flag("blink-settings", "primaryPointerType=4,availablePointerTypes=4,primaryHoverType=2,availableHoverTypes=2"),
	)...)
	ctx, _ := chromedp.NewContext(allocator)
	stopChromium = func() {
		_ = chromedp.Cancel(ctx)
		release()
		_ = os.RemoveAll(home)
	}
	return ctx, chromedp.Do(ctx)
})

// site is a running daemon, and a browser profile in which to visit it.
type site struct {
	*rig.Rig
	t       *testing.T
	client  *rig.Client
	access  messages.WebAccess
	profile context.Context
	// graceMs is how long the agents outlive a daemon that is killed.
	graceMs int
	// bulky spares a test of megabytes Chromium's copy of the traffic. A request to another origin is still logged as a breach.
	bulky bool
}

// serve takes rig.Demo or rig.Claude.
func serve(t *testing.T, newRig func(*testing.T) *rig.Rig) *site {
	t.Helper()
	return serveWithGrace(t, newRig, 0)
}

func serveWithGrace(t *testing.T, newRig func(*testing.T) *rig.Rig, graceMs int) *site {
	t.Helper()
	if chromiumPath() == "" {
		t.Skip(noChromium)
	}
	s := &site{Rig: newRig(t), t: t, graceMs: graceMs}
	s.start("127.0.0.1:0")
	s.profile = newProfile(t)
	return s
}

// newProfile opens no window of its own, as chromedp's option for this would.
func newProfile(t *testing.T) context.Context {
	t.Helper()
	browser, err := chromium()
	require.NoError(t, err, "Chromium did not start")
	session := chromedp.FromContext(browser).Browser
	made, err := cdp.Call(browser, session, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	require.NoError(t, err)
	profile, release := chromedp.NewContext(browser, chromedp.WithExistingBrowserContext(made.BrowserContextID))
	t.Cleanup(func() {
		release()
		_, _ = cdp.Call(browser, session, target.DisposeBrowserContext, target.DisposeBrowserContextParams(made))
	})
	return profile
}

func (s *site) start(listen string) {
	s.t.Helper()
	s.Configure(jsonx.Object{"websocket": jsonx.Object{"listen": listen}, "agentGraceMs": s.graceMs})
	s.client = s.Up()
	s.access = rig.Ask[messages.WebAccess](s.client, messages.GetWebAccess{})
}

// trusted makes a chat that asks for no permission.
func (s *site) trusted(name string, servers ...*rig.MCPServer) *rig.Chat {
	s.t.Helper()
	return s.client.Create(messages.ChatOptions{Name: name, Policy: messages.PolicyApproveAll}, servers...)
}

// open shows a chat in a new tab with full rights.
func (s *site) open(chat *rig.Chat) *tab {
	s.t.Helper()
	p := s.visit(s.access.AppURL + "&chat=" + chat.ID)
	p.await(status)
	return p
}

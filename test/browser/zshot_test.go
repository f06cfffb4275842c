package browser

import (
	"os"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func shot(p *tab, name string) {
	if os.Getenv("SHOTS") == "" { return }
	for _, m := range []struct{ n, scheme string; w int64 }{{"narrow", "light", 390}, {"dark", "dark", 1100}, {"light", "light", 1100}} {
		chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: m.scheme}}})
		p.do(chromedp.EmulateViewport(m.w, 800))
		eval[chromedp.Void](p, `() => new Promise(r => setTimeout(r, 350))`)
		r, err := chromedp.Call(p.ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		if err != nil { p.t.Fatal(err) }
		os.WriteFile("/tmp/team/shots/draw-"+name+"-"+m.n+".png", r.Data, 0o644)
	}
}

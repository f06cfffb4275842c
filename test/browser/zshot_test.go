package browser

import (
	"os"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

func (p *tab) shot(name string) {
	for _, scheme := range []string{"dark", "light"} {
		chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		b, _ := run(p, chromedp.CaptureScreenshot())
		os.WriteFile("/tmp/team/shots/composer-"+name+"-"+scheme+".png", b, 0o644)
	}
}

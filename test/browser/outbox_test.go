package browser

import (
	"github.com/chromedp/chromedp"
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

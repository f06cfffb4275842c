package cli

import (
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
)

// tuiSetup is for a view that makes its own connections, and never starts a daemon.
func (a *app) tuiSetup() tui.Setup {
	dir, _, _ := home.Resolve(a.getenv) // a failure has failed the command's dial
	keys, _ := a.stdin.(*os.File)
	return tui.Setup{In: keys, Out: a.Out, Home: dir, Dial: a.dialAs, Attachment: attachmentFor, NewChat: a.shapeChat, TimeZone: a.timeZone()}
}

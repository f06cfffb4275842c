package cli

import (
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
)

// attended reports whether a person is at the keyboard and sees the output. A script or a background job has none.
func (a *app) attended() bool {
	keyboard := term.NewKeyboard(a.stdin)
	return keyboard != nil && !keyboard.InBackground() && a.Out.IsTerminal()
}

// interactive reports whether a view may take over the terminal.
func (a *app) interactive() bool { return !a.json && a.attended() }

// tuiSetup is for a view that makes its own connections, and never starts a daemon.
func (a *app) tuiSetup() tui.Setup {
	dir, _, _ := home.Resolve(a.getenv) // a failure has failed the command's dial
	keys, _ := a.stdin.(*os.File)
	return tui.Setup{In: keys, Out: a.Out, Home: dir, Dial: a.dialAs, Attachment: attachmentFor, NewChat: a.shapeChat, TimeZone: a.timeZone()}
}

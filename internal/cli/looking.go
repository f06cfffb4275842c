package cli

import (
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// lookAt tells the daemon that a person watches the reply, who needs no notification of it. A script or a background job is none.
func (a *app) lookAt(chatID string) {
	if keyboard := term.NewKeyboard(a.stdin); keyboard != nil && !keyboard.InBackground() && a.Out.IsTerminal() {
		a.followRecords(messages.Attach{SessionID: chatID, Paging: messages.Paging{Limit: 1}})
	}
}

package cli

import (
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// lookAt tells the daemon that a person watches the reply, who needs no notification of it.
func (a *app) lookAt(chatID string) {
	if a.attended() {
		a.followRecords(messages.Attach{SessionID: chatID, Paging: messages.Paging{Limit: 1}})
	}
}

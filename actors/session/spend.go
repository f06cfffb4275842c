package session

import (
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// books is what the ledger has of the chat's spend.
type books struct{}

// openBooks introduces the chat to the ledger, once it has woken and whenever that is replaced.
func (s *session) openBooks() {}

// book passes on the spend among records that clients may now hear of.
func (s *session) book([]messages.Record) {}

func (s *session) booked(*mail.Booked) {}

// unbooked reports whether the chat has spend that the ledger has not yet put on disk.
func (s *session) unbooked() bool { return false }

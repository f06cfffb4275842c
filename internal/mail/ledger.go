package mail

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// Spent gives the ledger a chat's name, and its records of spend with serials above After, up to Last.
// A ledger that lacks earlier ones passes them over: the chat learns of that when it sends [Settle].
type Spent struct {
	Quiet
	ID, Name    string
	After, Last int64
	Records     []SpentAt
}

// SpentAt is a record of spend, with its time.
type SpentAt struct {
	At int64
	record.Spent
}

// Settle asks the ledger to put all that it has on disk. It is answered by [Booked].
type Settle struct {
	Quiet
	From *actor.PID
	ID   string
	// Last is the serial of the last record that the chat has passed on.
	Last int64
}

// Booked says that the ledger has a chat's spend up to the serial Last.
type Booked struct {
	Quiet
	By   *actor.PID
	Last int64
	// Unsaved is set if it has that in memory only, since the disk fails.
	Unsaved bool
}

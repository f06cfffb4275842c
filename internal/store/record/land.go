package record

import "github.com/acpmux-actors/acpmux-actors/messages"

// The kinds that tell of lands.
const (
	KindLanded     = "landed"
	KindLandFailed = "land_failed"
)

var landKinds = []Kind{
	kind[Landed](KindLanded, written, Transcript|Stirring, asItself),
	kind[LandFailed](KindLandFailed, written, Transcript|Stirring, asItself),
}

// Landed says that the base has all of the chat's work. Files is 0 if it had that before.
type Landed struct {
	Base   string `json:"base"`
	Commit string `json:"commit"`
	Files  int    `json:"files"`
	Squash bool   `json:"squash,omitzero"`
	// Unsigned is set if its commits should have been signed.
	Unsigned bool `json:"unsigned,omitzero"`
}

// Answer is what the client of the land is told.
func (l Landed) Answer(chatID string) messages.Landed {
	return messages.Landed{SessionID: chatID, Base: l.Base, Commit: l.Commit, Files: l.Files, Unsigned: l.Unsigned}
}

// LandFailed says why a land has left everything as it was.
type LandFailed struct {
	Reason string `json:"reason"`
	Text   string `json:"text"`
}

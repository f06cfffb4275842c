package record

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
}

// LandFailed says why a land has left everything as it was.
type LandFailed struct {
	Reason string `json:"reason"`
	Text   string `json:"text"`
}

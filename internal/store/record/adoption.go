package record

// The kinds that tell of a conversation that began elsewhere.
const (
	KindAdopted        = "adopted"
	KindWatchStarted   = "watch_started"
	KindWatchTakenOver = "watch_taken_over"
	KindHandedOff      = "handed_off"
	KindSourceRead     = "source_read"
	KindRewound        = "rewound"
)

var adoptionKinds = []Kind{
	kind[Adopted](KindAdopted, durable, Transcript, asItself),
	kind[WatchStarted](KindWatchStarted, written, Transcript, asItself),
	kind[Adopted](KindWatchTakenOver, durable, Transcript, asItself),
	kind[HandedOff](KindHandedOff, durable, Transcript, asItself),
	kind[Rewound](KindRewound, written, Transcript, asItself),
	kind[Cursor](KindSourceRead, written, noGroup, unheard),
}

// StopUnknown is the stop reason of a turn whose transcript does not say how it ended.
const StopUnknown = "unknown"

// Source is the transcript of a conversation that began elsewhere.
type Source struct {
	AgentSessionID string `json:"agentSessionId"`
	Path           string `json:"path"`
	// Watch follows it until it is taken over. Otherwise it is read once, and with Fork a copy of it goes on.
	Watch bool `json:"watch,omitzero"`
	Fork  bool `json:"fork,omitzero"`
}

// Cursor is how far a transcript has been read.
type Cursor struct {
	Offset int64 `json:"offset"`
	// Check is a checksum of the bytes just before Offset, which tells that the file was rewritten.
	Check uint32 `json:"check"`
	// Newest is the time of the newest row. Seeking passes over the rows of a rewritten file until one is newer.
	Newest  int64 `json:"newest,omitzero"`
	Seeking bool  `json:"seeking,omitzero"`
	// Mark names the agent's latest row.
	Mark string `json:"mark,omitzero"`
	// Own is the offset up to which the chat had the conversation, before it was handed off.
	Own int64 `json:"own,omitzero"`
}

// Rewound says that the conversation went back to before a prompt. The agent forgot that one, sent at the time Since, and all after it.
type Rewound struct {
	Since int64 `json:"since"`
	// Prompt is how that prompt begins, and Prompts counts it and those after it.
	Prompt  string `json:"prompt"`
	Prompts int    `json:"prompts"`
}

// WatchStarted says that the chat follows its source.
type WatchStarted struct {
	Family string `json:"family"`
}

// HandedOff says that the chat watches its own conversation from Cursor on.
type HandedOff struct {
	AgentSessionID string `json:"agentSessionId"`
	Path           string `json:"path"`
	Cursor         Cursor `json:"cursor"`
}

// Adopted ends the reading of a source. The next prompt resumes the conversation or, with Fork, a copy of it up to the mark At.
type Adopted struct {
	AgentSessionID string `json:"agentSessionId"`
	Fork           bool   `json:"fork"`
	At             string `json:"at,omitzero"`
}

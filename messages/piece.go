package messages

// ReadPiece reads a part of a record or a row of any size, such as one that came cut. Result: [Piece].
type ReadPiece struct {
	SessionID string `json:"sessionId"`
	Seq       int64  `json:"seq"`
	// Row asks for all that the row Seq shows, as plain text. Otherwise the text is the JSON of that record's Msg.
	Row bool `json:"row,omitzero"`
	// Raw asks for the texts of the row Seq as they came: a reply with its marks, a prompt in its envelope, a call's input and then its output.
	Raw bool `json:"raw,omitzero"`
	// Offset is 0, or the Next of the piece before.
	Offset int `json:"offset,omitzero"`
	// MaxBytes is at most 4 MiB, which is the default.
	MaxBytes int `json:"maxBytes,omitzero"`
}

// Method implements [Request].
func (ReadPiece) Method() string { return "_acpmux/piece" }

// Piece is a part of a text of Size bytes. It ends between two characters.
type Piece struct {
	Text string `json:"text"`
	Size int    `json:"size"`
	// Next is where the next piece begins. The last has none.
	Next int `json:"next,omitzero"`
}

package messages

// The formats of an [Export].
const (
	FormatMarkdown = "md"
	FormatHTML     = "html"
	FormatJSON     = "json"
)

// Export reads a piece of one self-contained document of a chat, as it stood when the first piece was read. Result: [Exported].
type Export struct {
	SessionID string `json:"sessionId"`
	// Format is [FormatMarkdown] by default.
	Format string `json:"format,omitzero"`
	// Cursor is empty, or the Next of the piece before.
	Cursor string `json:"cursor,omitzero"`
}

// Method implements [Request].
func (Export) Method() string { return "_acpmux/export" }

// Exported is a piece of a document. The texts of all pieces, joined, are the whole. The last has no Next.
type Exported struct {
	Text string `json:"text"`
	Next string `json:"next,omitzero"`
}

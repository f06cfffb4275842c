package messages

// Node is parsed Markdown. It holds text and never markup.
//
// Blocks are "p", "h1" to "h6", "quote", "ul", "ol", "li", "pre", "hr", "table", "tr", "th" and "td".
// Inline nodes are "text", "code", "em", "strong", "del", "br" and "link". An image is a link.
type Node struct {
	Type string `json:"type"`
	// Text is that of a "text", "code" or "pre".
	Text string `json:"text,omitzero"`
	// Href is a link's address, if that is http, https or mailto.
	Href     string `json:"href,omitzero"`
	Language string `json:"language,omitzero"`
	// Start is the first number of an "ol". Where it is left out, that is 0.
	Start int `json:"start,omitzero"`
	// Align is "left", "center" or "right" for a cell whose column says so.
	Align    string `json:"align,omitzero"`
	Children []Node `json:"children,omitempty"`
}

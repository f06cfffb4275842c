package record

// The kinds by which a person keeps the list in order.
const (
	KindArchived = "archived"
	KindTags     = "tags"
)

var tidyKinds = []Kind{
	kind[Archived](KindArchived, durable, Tidying, asItself),
	kind[Tags](KindTags, durable, Tidying, asItself),
}

// Archived hides the chat from lists, or brings it back.
type Archived struct {
	Archived bool `json:"archived"`
}

// Tags are all that the chat has from now on.
type Tags struct {
	Tags []string `json:"tags"`
}

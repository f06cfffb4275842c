package agent

// The HTTP statuses with which a model's API asks for a later try.
const (
	StatusTooManyRequests = 429
	StatusOverloaded      = 529
)

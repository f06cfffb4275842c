package messages

// Why agents' messages to a chat are held.
const (
	HeldForStop = "stopped" // the person has stopped the chat
	HeldForLoop = "loop"    // agents have answered one another too often in a row
)

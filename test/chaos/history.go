// Package chaos runs the daemon under random faults, and checks that it kept its promises.
//
// The checker is here. The tests hold the clients, the faults and a daemon that can be struck.
package chaos

import (
	"hash/crc32"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// History is all that a run left behind, taken once every agent has been ended. Prompt ids are unique across chats.
type History struct {
	// Logs holds each chat's records as they are on disk.
	Logs map[string][]messages.Record
	// Accepted are the prompts that were acknowledged to a client.
	Accepted []string
	// Told are the stop reasons that clients were given.
	Told []Told
	// Queued are the prompts that the daemon still lists as waiting.
	Queued map[string]bool
	// Reads counts how often an agent read each prompt.
	Reads map[string]int
	// Heard counts how often an agent was given each of the helpers' answers.
	Heard map[string]int
	// Calls counts how often an agent made each tool call.
	Calls    map[Call]int
	Requests []Request
	Streams  []Stream
	// Running are the workflows that the daemon still lists as running.
	Running []string
	// CalmErrors are the errors seen in chats that no fault was aimed at.
	CalmErrors []string
	// Sheltered has the chats at which no fault was aimed and whose clients ask only for what succeeds, with the harms that reached each.
	Sheltered map[string][]Harm
	// Speeches are what the agents said, one for each process.
	Speeches []Speech
	// Ledger is the cost that the daemons report for each chat, in USD.
	Ledger map[string]float64
	// Made counts the chats that were made for each request id.
	Made map[string]int
	// Before and After are by host.
	Before, After map[string]Usage
}

// Harm is a fault that may end a chat's agent, as a restart of the daemon or a kill within the grace period may not.
// It struck between these times, in Unix milliseconds.
type Harm struct{ From, To int64 }

// Speech is the [Unbroken] text that a process streamed. Began tells apart those that got the same PID.
type Speech struct {
	PID   int
	Began int64
	Text  string
	// Ends gives the length of the text at the end of each prompt's turn.
	Ends map[string]int
	// SpentUSD is all that the process said it had spent, and SpentBy that sum at the end of each prompt's turn.
	SpentUSD float64
	SpentBy  map[string]float64
}

// Unbroken leaves out the line breaks, since the daemon adds some between an agent's messages.
func Unbroken(text string) string { return strings.ReplaceAll(text, "\n", "") }

// Call is a tool call that a prompt asks for once.
type Call struct{ PromptID, Tool string }

// Told is how a client heard that a prompt ended.
type Told struct{ PromptID, StopReason string }

// Request is one that a client wrote to its connection.
type Request struct {
	Line    string
	Replies int
	// Excused is set if its connection broke, or if it is a prompt that still waits.
	Excused bool
}

// Stream is what one client got of one chat, over all its connections.
type Stream struct {
	Client, Chat string
	Records      []Digest
}

// Digest stands for a record.
type Digest struct {
	Seq, At int64
	Sum     uint32
}

// DigestOf sums a record up.
func DigestOf(r *messages.Record) Digest { return Digest{r.Seq, r.At, crc32.ChecksumIEEE(r.Msg)} }

// Usage is what an idle daemon holds.
type Usage struct{ Processes, Actors, Goroutines, Descriptors int }

// Within reports whether nothing has grown past limit.
func (u Usage) Within(limit Usage) bool {
	return u.Processes <= limit.Processes && u.Actors <= limit.Actors && u.Goroutines <= limit.Goroutines && u.Descriptors <= limit.Descriptors
}

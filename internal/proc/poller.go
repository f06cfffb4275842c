package proc

import "io"

// Poller waits for the output of many processes at once. That spares each a goroutine, a buffer, and the read that finds its pipe empty.
type Poller interface {
	// Tap takes over a process's stdout, unless it fails. Its reads never wait, and one that leaves room in the buffer has emptied the pipe.
	// It is for one goroutine at a time, and is closed once.
	Tap(of Process, key uint64) (io.ReadCloser, error)
	// Next waits until something has been written to taps. It gives nil after Close.
	Next() []Readable
	Close()
}

// Readable is news of the tap with Key. It does not come again for what is left unread.
type Readable struct {
	Key uint64
	// HungUp says that the end follows what the pipe holds.
	HungUp bool
}

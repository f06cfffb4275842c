package runner

import (
	"io"
	"sync"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

// Tap is like [proc.Poller.Tap]. Whoever gives it sends the runner's owner [Readable].
type Tap func(proc.Process) (io.ReadCloser, error)

// Readable says that the agent has written, as [proc.Readable] does.
type Readable struct {
	mail.Quiet
	HungUp bool
}

// pipeful is as much as a pipe holds, unless its writer has widened it.
type pipeful [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(pipeful) }}

// tap is the intake that the owner reads by itself, without waiting.
type tap struct {
	// pipe is nil once it has ended.
	pipe    io.ReadCloser
	process proc.Process
	report  func(any)
	cutter  lines.Cutter
	// room is what is left of the window.
	room int
	// more is set while the pipe may hold something of which no news will come.
	more, hungUp bool
	// exit waits for the end of the output, of which tail bytes have been read since.
	exit *exited
	tail int
}

// gone is an exit that may come before the last output.
type gone struct{ exited }

func startTap(pipe io.ReadCloser, process proc.Process, report func(any)) *tap {
	routine.Go(report, func() {
		stderr := readStderr(process.Stderr(), report)
		report(&gone{exited{exit: process.Wait(), stderr: stderr}})
	})
	return &tap{pipe: pipe, process: process, report: report, cutter: lines.Cutter{Limit: maxLine}, room: window}
}

func (t *tap) credit(bytes int) {
	t.room += bytes
	t.goOn()
}

func (t *tap) close() {
	if t.pipe != nil {
		_ = t.pipe.Close()
	}
	t.pipe, t.more = nil, false
}

// readable makes one read, so that commands get their turn in a flood. What take is given is valid only during the call.
func (t *tap) readable(hungUp bool, take func(lines.Batch)) {
	t.more, t.hungUp = t.pipe != nil, t.hungUp || hungUp
	if t.more && t.room > 0 {
		t.read(take)
		t.goOn()
	}
	if t.pipe == nil && t.exit != nil {
		t.report(t.exit)
		t.exit = nil
	}
}

func (t *tap) read(take func(lines.Batch)) {
	buffer := buffers.Get().(*pipeful)
	defer buffers.Put(buffer)
	n, err := t.pipe.Read(buffer[:])
	t.cut(buffer[:n], take)
	t.more = n == len(buffer) || t.hungUp
	if t.exit != nil {
		t.tail += n
	}
	// A descendant may hold the pipe, and even go on writing.
	if err != nil || t.exit != nil && (n < len(buffer) || t.tail >= proc.MaxTail) {
		t.cut(t.cutter.Ending(), take)
		t.close()
		t.process.Stop() // an agent that has closed its output is of no more use
	}
}

func (t *tap) cut(data []byte, take func(lines.Batch)) {
	for len(data) > 0 {
		var batch lines.Batch
		if batch, data = t.cutter.Cut(data); !batch.Empty() {
			t.room -= len(batch.Data)
			take(batch)
		}
	}
}

func (t *tap) goOn() {
	if t.more && t.room > 0 {
		t.more = false
		t.report(Readable{})
	}
}

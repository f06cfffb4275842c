package runner

import (
	"io"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

// Sizes in bytes.
const (
	maxLine = 64 << 20
	// window is how far reading may run ahead of the chat. Beyond it the agent waits on its pipe.
	window     = 256 << 10
	creditStep = 32 << 10
	// lastWords of stderr explain an exit, and the first maxNoise of it, and of stray text on stdout, are logged.
	lastWords = 4 << 10
	maxNoise  = 64 << 10
	// noiseStep is the least that one record of noise counts for.
	noiseStep = 1 << 10
)

type output struct {
	mail.Quiet
	lines.Batch
}

type noise struct {
	mail.Quiet
	text string
}

// exited comes after all of the process's output.
type exited struct {
	mail.Quiet
	exit   proc.Exit
	stderr string
}

// intake brings in a process's output, at most a window ahead of its credits.
type intake interface {
	credit(bytes int)
	close()
}

// pumps are the intake of goroutines that block on a process for its actor.
type pumps struct {
	credits   chan int
	abandoned chan struct{}
}

func startPumps(process proc.Process, report, carry func(any)) *pumps {
	// At most a window and one batch are ever uncredited, so sending a credit never blocks.
	p := &pumps{credits: make(chan int, window/creditStep+2), abandoned: make(chan struct{})}
	stderr := make(chan string, 1)
	routine.Go(report, func() {
		defer close(stderr)
		stderr <- readStderr(process.Stderr(), report)
	})
	routine.Go(report, func() {
		p.readStdout(process.Stdout(), carry)
		process.Stop() // an agent that has closed its output is of no more use
		report(&exited{exit: process.Wait(), stderr: <-stderr})
	})
	return p
}

func (p *pumps) credit(bytes int) { p.credits <- bytes }

func (p *pumps) close() { close(p.abandoned) }

func (p *pumps) readStdout(stdout io.Reader, report func(any)) {
	reader := lines.NewReader(stdout, maxLine)
	for ahead := 0; ; {
		for ahead >= window {
			select {
			case bytes := <-p.credits:
				ahead -= bytes
			case <-p.abandoned:
				return
			}
		}
		batch, err := reader.Next()
		if !batch.Empty() {
			ahead += len(batch.Data)
			report(&output{Batch: batch})
		}
		if err != nil {
			return
		}
	}
}

// readStderr reports the beginning of stderr as it comes, and returns its end.
func readStderr(stderr io.Reader, report func(any)) string {
	var tail []byte
	buffer := make([]byte, noiseStep)
	for logged := 0; ; {
		n, err := stderr.Read(buffer)
		if text := strings.TrimSpace(string(buffer[:n])); text != "" && logged < maxNoise {
			logged += len(buffer)
			report(&noise{text: strings.ToValidUTF8(text, "\uFFFD")})
		}
		tail = append(tail, buffer[:n]...)
		tail = tail[max(len(tail)-lastWords, 0):]
		if err != nil {
			return strings.ToValidUTF8(string(tail), "")
		}
	}
}

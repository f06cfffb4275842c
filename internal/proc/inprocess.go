package proc

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
)

// panicStatus is the status a Go program exits with after a panic.
const panicStatus = 2

// inProcess is a function dressed as a process.
type inProcess struct {
	stdin          *io.PipeWriter
	stdout, stderr *io.PipeReader
	stop           context.CancelFunc
	exit           Exit // set before done closes
	done           chan struct{}
}

// InProcess runs a function as if it were a process, with PID 0 and unbuffered
// in-memory pipes. Stop ends its context and its input. If it has not returned
// 2 s later, its output is cut off and it is reported as killed.
func InProcess(run func(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int) Process {
	ctx, stop := context.WithCancel(context.Background())
	p := &inProcess{stop: stop, done: make(chan struct{})}
	var stdin *io.PipeReader
	var stdout, stderr *io.PipeWriter
	stdin, p.stdin = io.Pipe()
	p.stdout, stdout = io.Pipe()
	p.stderr, stderr = io.Pipe()

	returned := make(chan int, 1)
	routine.Go(func(failed any) {
		_, _ = fmt.Fprintf(stderr, "%s\npanic: %v\n", failed.(*routine.Panic).Stack, failed)
		returned <- panicStatus
	}, func() { returned <- run(ctx, stdin, stdout, stderr) })
	routine.Start(func() {
		defer close(p.done)
		defer closeAll[io.Closer](stdin, stdout, stderr)
		defer stop()
		p.exit = p.await(ctx, returned)
	})
	return p
}

func (p *inProcess) await(ctx context.Context, returned <-chan int) Exit {
	select {
	case status := <-returned:
		return Exit{Code: &status}
	case <-ctx.Done():
	}
	closeAll(p.stdin)
	select {
	case status := <-returned:
		return Exit{Code: &status}
	case <-time.After(stopGrace):
		return Exit{Signal: "SIGKILL"}
	}
}

func (p *inProcess) PID() int          { return 0 }
func (p *inProcess) Stdin() io.Writer  { return p.stdin }
func (p *inProcess) Stdout() io.Reader { return p.stdout }
func (p *inProcess) Stderr() io.Reader { return p.stderr }
func (p *inProcess) Stop()             { p.stop() }
func (p *inProcess) Close()            { closeAll[io.Closer](p.stdin, p.stdout, p.stderr) }

func (p *inProcess) Wait() Exit {
	<-p.done
	return p.exit
}

package proc

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInProcessTalksAndStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := InProcess(func(ctx context.Context, stdin io.Reader, stdout, _ io.Writer) int {
			_, _ = io.Copy(stdout, stdin)
			<-ctx.Done()
			return 7
		})
		defer p.Close()
		_, err := io.WriteString(p.Stdin(), "hello")
		require.NoError(t, err)
		p.Stop()
		assert.Equal(t, "hello", readAll(t, p.Stdout()))
		assert.Equal(t, Exit{Code: new(7)}, p.Wait())
		assert.Zero(t, p.PID())
	})
}

func TestInProcessStuckInAWriteIsKilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := InProcess(func(_ context.Context, _ io.Reader, stdout, _ io.Writer) int {
			_, _ = io.WriteString(stdout, "unread")
			return 0
		})
		start := time.Now()
		p.Stop()
		assert.Equal(t, Exit{Signal: "SIGKILL"}, p.Wait())
		assert.Equal(t, stopGrace, time.Since(start))
	})
}

func TestInProcessPanicIsAnExit(t *testing.T) {
	p := InProcess(func(context.Context, io.Reader, io.Writer, io.Writer) int { panic("boom") })
	assert.Contains(t, readAll(t, p.Stderr()), "panic: boom")
	assert.Equal(t, Exit{Code: new(panicStatus)}, p.Wait())
}

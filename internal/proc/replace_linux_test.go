package proc

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStopSignalIsNotLostWhileAProcessIsReplaced(t *testing.T) {
	for round := range 100 {
		cmd := exec.Command(os.Args[0])
		cmd.Env = append(os.Environ(), "ROLE=replace")
		stdin, err := cmd.StdinPipe()
		require.NoError(t, err)
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		_, err = stdout.Read(make([]byte, 1))
		require.NoError(t, err)

		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		require.NoError(t, stdin.Close())
		require.Error(t, cmd.Wait(), "in round %d, cat ran to its end", round)
	}
}

func TestAProcessThatWasNotReplacedStillHandlesStopSignals(t *testing.T) {
	listener, stops := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(listener, StopSignals()...)
	defer signal.Stop(listener)
	signal.Notify(stops, StopSignals()...)

	require.ErrorIs(t, Replace([]string{"/no/such/program"}, nil, stops), syscall.ENOENT)
	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
	assert.Equal(t, syscall.SIGTERM, <-listener)
}

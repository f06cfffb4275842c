package nats

import (
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestLineLastsWhileBytesCome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, server := net.Pipe()
		go func() {
			for _, b := range []byte("slow") {
				<-time.After(quiet - time.Second)
				_, _ = server.Write([]byte{b})
			}
		}()
		got, err := io.ReadAll(line{ours})
		assert.Equal(t, "slow", string(got))
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}

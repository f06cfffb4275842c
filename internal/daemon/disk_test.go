package daemon_test

import (
	"bytes"
	"log/slog"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/daemon"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// stubbornFile, while it is broken, keeps the first line of a write and cannot be truncated.
type stubbornFile struct {
	*os.File
	broken *atomic.Bool
}

func (f stubbornFile) WriteAt(data []byte, offset int64) (int, error) {
	if f.broken.Load() {
		n, _ := f.File.WriteAt(data[:bytes.IndexByte(data, '\n')+1], offset)
		return n, syscall.ENOSPC
	}
	return f.File.WriteAt(data, offset)
}

func (f stubbornFile) Truncate(size int64) error {
	if f.broken.Load() {
		return syscall.EIO
	}
	return f.File.Truncate(size)
}

func TestHalfAStepThatCannotBeTakenBackIsNotShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var broken atomic.Bool
		resources, err := daemon.Open(mail.Setup{
			Home: t.TempDir(), Env: []string{},
			Config: config.Source{Override: config.Settings{DefaultHarness: "demo", WebSocket: config.WebSocket{Listen: config.ListenOff}}},
			Store:  store.Store{Disk: func(file *os.File) eventlog.File { return stubbornFile{file, &broken} }},
		})
		require.NoError(t, err)
		quiet := actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) })
		root, ended := actor.NewActorSystem(quiet).Root, make(chan error, 1)
		pid := root.Spawn(daemon.OneLife(resources, func(err error) { ended <- err }))
		defer func() {
			root.Send(pid, &mail.Drain{})
			assert.NoError(t, <-ended)
			<-time.After(2 * time.Second) // the dead letter throttle would outlive the bubble
		}()
		ours, theirs := net.Pipe()
		root.Send(pid, &mail.Accept{Stream: theirs, Origin: rights.Unix})
		tr := &tree{T: t}
		tr.Client, err = client.New(t.Context(), ours, client.Options{})
		require.NoError(t, err)
		defer tr.Close()
		shown := func() []messages.Record {
			page, err := tr.ReadEvents(t.Context(), messages.ReadEvents{SessionID: chat})
			require.NoError(t, err)
			return page.Events
		}
		tr.do(messages.NewChat{Cwd: t.TempDir(), Options: messages.ChatOptions{Name: chat}}, nil)
		tr.do(prompt("SAY one"), nil)
		synctest.Wait()
		before := shown()

		broken.Store(true)
		assert.Equal(t, "storage_failed", tr.refusal(prompt("SAY two")))
		assert.Equal(t, before, shown())

		broken.Store(false)
		tr.do(prompt("SAY three"), nil)
		after := shown()
		require.Greater(t, len(after), len(before))
		assert.Equal(t, before, after[:len(before)])
	})
}

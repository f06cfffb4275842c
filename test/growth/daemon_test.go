// Package growth measures how the costs of the built daemon and its keeper grow with their load. Each
// benchmark reports a ratio between two sizes, from one run. It reads /proc, so it needs Linux.
package growth

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/test/internal/shipped"
)

var scratch string

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == agentArg {
		serveAgent()
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "growth"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// program builds a daemon, once, and gives its path.
type program func() (string, error)

var binary program = sync.OnceValues(func() (string, error) { return build("../..", filepath.Join(scratch, "acpmux-actors")) })

// release is the first one, from the history in git.
var release program = sync.OnceValues(func() (string, error) {
	source := filepath.Join(scratch, "release")
	unpack := exec.Command("sh", "-c", `mkdir "$0" && git -C ../.. archive -o "$0.tar" 2acdf02 && tar -xf "$0.tar" -C "$0"`, source)
	if out, err := unpack.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return build(source, filepath.Join(source, "acpmux-actors"))
})

func build(source, path string) (string, error) {
	cmd := exec.Command("go", "build", "-o", path, "./cmd/acpmux-actors")
	cmd.Dir, cmd.Env = source, shipped.Env()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
}

func newHome(b testing.TB) string {
	b.Helper()
	home, err := os.MkdirTemp(scratch, "h")
	require.NoError(b, err)
	return home
}

type daemon struct {
	b    testing.TB
	home string
	cmd  *exec.Cmd
	// began is just before its process did.
	began time.Time
}

func start(b testing.TB, home string) *daemon {
	b.Helper()
	return binary.start(b, home)
}

// start returns once the daemon listens. Its PATH is empty, so it finds no agent but the demo.
func (p program) start(b testing.TB, home string) *daemon {
	b.Helper()
	path, err := p()
	require.NoError(b, err)
	d := &daemon{b: b, home: home, cmd: exec.Command(path, "daemon", "run", "--ready-fd", "1", "--listen", "127.0.0.1:0")}
	d.cmd.Env = []string{"ACPMUX_HOME=" + home, "HOME=" + home}
	ready, err := d.cmd.StdoutPipe()
	require.NoError(b, err)
	d.began = time.Now()
	require.NoError(b, d.cmd.Start())
	b.Cleanup(d.stop)
	line, _ := bufio.NewReader(ready).ReadString('\n')
	require.Contains(b, line, `"ready":true`)
	return d
}

func (d *daemon) stop() {
	_ = d.cmd.Process.Signal(syscall.SIGTERM)
	_ = d.cmd.Wait()
}

func (d *daemon) dial(options client.Options) *client.Client {
	d.b.Helper()
	c, err := client.Dial(context.Background(), filepath.Join(d.home, "acpmux.sock"), options)
	require.NoError(d.b, err)
	d.b.Cleanup(func() { _ = c.Close() })
	return c
}

// medians times the functions in turn, so that a change in the machine's load falls on all alike. They are in milliseconds.
func medians(rounds int, each ...func()) []float64 {
	times := make([][]time.Duration, len(each))
	for range rounds {
		for i, f := range each {
			began := time.Now()
			f()
			times[i] = append(times[i], time.Since(began))
		}
	}
	var result []float64
	for _, t := range times {
		result = append(result, median(t))
	}
	return result
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

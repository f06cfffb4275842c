package growth

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// rawClient encodes and decodes nothing, which under the race detector would cost far more than the daemon's own work.
type rawClient struct {
	b     testing.TB
	conn  net.Conn
	lines *bufio.Scanner
}

func (d *daemon) raw() rawClient {
	conn, err := net.Dial("unix", filepath.Join(d.home, "acpmux.sock"))
	require.NoError(d.b, err)
	d.b.Cleanup(func() { _ = conn.Close() })
	require.NoError(d.b, conn.SetDeadline(time.Now().Add(10*time.Minute)))
	lines := bufio.NewScanner(conn)
	lines.Buffer(make([]byte, 1<<20), 32<<20)
	return rawClient{d.b, conn, lines}
}

func (r rawClient) send(method, params string) {
	_, err := fmt.Fprintf(r.conn, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
	require.NoError(r.b, err)
}

// call is for a request whose answer is the next line.
func (r rawClient) call(method, params string) {
	r.send(method, params)
	require.Contains(r.b, string(r.line()), `"result"`)
}

func (r rawClient) line() []byte {
	require.True(r.b, r.lines.Scan(), "the connection has ended")
	return r.lines.Bytes()
}

// drain reads all that comes from now on, and drops it.
func (r rawClient) drain() { go func() { _, _ = io.Copy(io.Discard, r.conn) }() }

package growth

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stream is a connection that follows the chat a. It decodes nothing, which under the race detector would take minutes.
type stream struct{ lines *bufio.Scanner }

func (c chat) stream() stream {
	conn, err := net.Dial("unix", filepath.Join(c.home, "acpmux.sock"))
	require.NoError(c.b, err)
	c.b.Cleanup(func() { _ = conn.Close() })
	require.NoError(c.b, conn.SetDeadline(time.Now().Add(5*time.Minute)))
	_, err = fmt.Fprintln(conn, `{"jsonrpc":"2.0","id":1,"method":"_acpmux/attach","params":{"sessionId":"a","eventStream":true}}`)
	require.NoError(c.b, err)
	s := stream{bufio.NewScanner(conn)}
	s.lines.Buffer(nil, 32<<20)
	require.True(c.b, s.lines.Scan())
	require.Contains(c.b, s.lines.Text(), `"result"`)
	return s
}

// countTurn reads to the end of a turn with no gap, and counts a text in its records.
func (s stream) countTurn(t *testing.T, text []byte) (count int) {
	for last := 0; s.lines.Scan(); {
		_, rest, _ := bytes.Cut(s.lines.Bytes(), []byte(`"seq":`))
		digits, rest, _ := bytes.Cut(rest, []byte(","))
		seq, err := strconv.Atoi(string(digits))
		require.NoError(t, err)
		require.True(t, last == 0 || seq == last+1, "record %d follows %d", seq, last)
		if last, count = seq, count+bytes.Count(rest, text); bytes.Contains(rest, []byte(`"kind":"turn_result"`)) {
			return count
		}
	}
	require.Fail(t, "the records stopped before the turn's end", s.lines.Err())
	return count
}

func TestSlowClientCostsNoMemory(t *testing.T) {
	t.Parallel()
	const flood = 200_000_000
	lineEnd := []byte(`x\n`) // the flood is lines of 64 bytes
	c := chat{start(t, newHome(t))}
	c.ok("new", "-d", "-m", "demo", "-n", "a")
	quick, slow := c.stream(), c.stream()
	before := c.peak()

	c.ok("send", "a", "--no-wait", fmt.Sprint("FLOOD ", flood))
	assert.Equal(t, flood/64, quick.countTurn(t, lineEnd))
	grown := c.peak() - before
	t.Logf("the host grew by %.0f MiB", grown)
	assert.Less(t, grown*(1<<20), flood*0.75)
	assert.Equal(t, flood/64, slow.countTurn(t, lineEnd))
}

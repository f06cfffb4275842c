package growth

import (
	"bytes"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (c chat) follower() rawClient {
	follower := c.raw()
	follower.call("_acpmux/attach", `{"sessionId":"a","eventStream":true}`)
	return follower
}

// countTurn reads to the end of a turn with no gap, and counts a text in its records.
func (r rawClient) countTurn(text []byte) (count int) {
	for last := 0; ; {
		_, rest, _ := bytes.Cut(r.line(), []byte(`"seq":`))
		digits, rest, _ := bytes.Cut(rest, []byte(","))
		seq, err := strconv.Atoi(string(digits))
		require.NoError(r.b, err)
		require.True(r.b, last == 0 || seq == last+1, "record %d follows %d", seq, last)
		last, count = seq, count+bytes.Count(rest, text)
		if bytes.Contains(rest, []byte(`"kind":"turn_result"`)) {
			return count
		}
	}
}

func TestSlowClientCostsNoMemory(t *testing.T) {
	t.Parallel()
	const flood = 200_000_000
	lineEnd := []byte(`x\n`) // the flood is lines of 64 bytes
	c := chat{start(t, newHome(t))}
	c.ok("new", "-d", "-m", "demo", "-n", "a")
	quick, slow := c.follower(), c.follower()
	before := c.peak()

	c.ok("send", "a", "--no-wait", fmt.Sprint("FLOOD ", flood))
	assert.Equal(t, flood/64, quick.countTurn(lineEnd))
	grown := c.peak() - before
	t.Logf("the host grew by %.0f MiB", grown)
	assert.Less(t, grown*(1<<20), flood*0.75)
	assert.Equal(t, flood/64, slow.countTurn(lineEnd))
}

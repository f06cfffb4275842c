package growth

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// largeReplies are the requests whose replies grow with the chats, the log or the queue.
var largeReplies = map[string]string{
	"_acpmux/sessions":   `{}`,
	"_acpmux/watch":      `{}`,
	"session/list":       `{}`,
	"_acpmux/wait":       `{"sessions":["a"],"until":["running"]}`,
	"_acpmux/info":       `{"sessionId":"a"}`,
	"_acpmux/set_policy": `{"sessionId":"a","policy":"ask"}`,
	"_acpmux/attach":     `{"sessionId":"a","replayAfter":0}`,
	"_acpmux/events":     `{"sessionId":"a"}`,
	"_acpmux/transcript": `{"sessionId":"a"}`,
	"_acpmux/find":       `{"sessionId":"a","text":"x"}`,
	"session/load":       `{"sessionId":"a","cwd":"/","mcpServers":[]}`,
}

// busyChat is a daemon whose chat a has had a long reply, and runs a turn that does not end.
func busyChat(b testing.TB, home string) chat {
	c := chat{start(b, home)}
	c.ok("run", "-m", "demo", "-n", "a", "FLOOD 100000")
	c.ok("send", "--no-wait", "a", "HANG")
	return c
}

// queue sends prompts one by one, each once the one before is on disk.
func (c chat) queue(count, size int) {
	sender, words := c.raw(), strings.Repeat("z", size)
	for range count {
		sender.send("session/prompt", `{"sessionId":"a","prompt":[{"type":"text","text":"`+words+`"}]}`)
		for accepted := false; !accepted; {
			accepted = bytes.Contains(sender.line(), []byte(`"_acpmux/prompt_accepted"`))
		}
	}
	sender.drain()
}

// pipeline sends a request many times and reads nothing, until the daemon has done all that it will.
func (c chat) pipeline(method string, count int) {
	socket := c.raw().conn
	defer socket.Close()
	var requests strings.Builder
	for id := range count {
		fmt.Fprintf(&requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, largeReplies[method])
	}
	go func() { _, _ = io.WriteString(socket, requests.String()) }()
	start := make([]byte, 100)
	_, err := io.ReadFull(socket, start)
	require.NoError(c.b, err)
	require.NotContains(c.b, string(start), `"error"`, method)
	before := -1.0
	require.Eventually(c.b, func() (still bool) {
		now := c.cpu()
		still, before = now == before, now
		return still
	}, time.Minute, 250*time.Millisecond, method)
	c.has(1, "a\t", "ls", "--status", "running")
}

func neverRead(b testing.TB, requests int) (peak float64) {
	home := newHome(b)
	for i := range 300 {
		storeChat(b, home, fmt.Sprint("stored", i), 1)
	}
	c := busyChat(b, home)
	defer c.stop()
	c.queue(1000, 300)
	for method := range largeReplies {
		c.pipeline(method, requests)
		require.Less(b, c.peak(), 200.0, "peak memory in MiB after %s", method)
	}
	return c.peak()
}

func TestRequestsThatAreNeverReadStayWithinTheBoundOnMemory(t *testing.T) {
	t.Parallel()
	t.Logf("%.0f MiB", neverRead(t, 9000))
}

func BenchmarkNeverRead(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(neverRead(b, 900), "MiB/1x")
	b.ReportMetric(neverRead(b, 9000), "MiB/10x")
}

// queued fills a queue under the eyes of a subscriber, and gives what that cost and the MiB that the host wrote anywhere.
func queued(b testing.TB, count, size int) (peak, cpu, written float64) {
	c := busyChat(b, newHome(b))
	defer c.stop()
	subscriber := c.raw()
	subscriber.call("_acpmux/watch", `{}`)
	subscriber.drain()
	c.queue(count, size)
	c.has(count, "zzz\n", "queue", "a")
	assert.Less(b, c.peak(), 200+4*float64(count*size)/(1<<20), "peak memory in MiB")
	return c.peak(), c.cpu(), c.sum("io", "wchar") / (1 << 20)
}

func TestAFullQueueCostsWhatItHolds(t *testing.T) {
	t.Parallel()
	for _, size := range []int{300, 50_000} {
		_, _, few := queued(t, 100, size)
		peak, _, written := queued(t, 1000, size)
		assert.Less(t, written, 25*few, "MiB written for ten times the prompts, which would be a hundredfold if each sent the whole queue")
		t.Logf("%d bytes each: %.0f MiB, %.1f MiB written against %.1f", size, peak, written, few)
	}
}

// BenchmarkQueue queues 100 prompts and 1,000.
func BenchmarkQueue(b *testing.B) {
	for _, size := range []int{300, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			for unit, count := range map[string]int{"1x": 100, "10x": 1000} {
				peak, cpu, written := queued(b, count, size)
				b.ReportMetric(peak, "MiB/"+unit)
				b.ReportMetric(cpu, "cpu-s/"+unit)
				b.ReportMetric(written, "MiB-written/"+unit)
			}
		})
	}
}

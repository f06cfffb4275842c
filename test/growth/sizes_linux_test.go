package growth

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// load is an input of some size, and all that must still work after it. The size is in bytes, but for "alternate".
type load struct {
	word string
	size int
	run  func(c chat, prompt string, size int)
}

// A message to a client holds 32,505,856 bytes. The demo plays the words in upper case.
var loads = []load{
	{"markdown", 500_000, readable},
	{"alternate", 100_000, readable},
	{"FLOOD", 17_000_000, floods},
	{"BIG", 35_000_000, readable},
	{"prompt", 16 << 20, hugePrompt},
	{"chunk", 35_000_000, replies},
	{"LONGLINE", 40_000_000, leavesLittleInTheLog},
	{"stray", 40_000_000, leavesLittleInTheLog},
	{"deaf", 40_000_000, stoppable},
	{"ask3", 33_000_000, asks(3)},
}

// relatives take too long for every run of the tests, so only the benchmark holds them to the bound.
var relatives = []load{
	{"lists", 5_000_000, readable},
	{"tagged", 35_000_000, replies},
	{"ask", 35_000_000, asks(1)},
	{"choices", 30_000_000, asks(1)},
	{"blocks", 35_000_000, readable},
	{"result", 30_000_000, cutAndKept},
	{"input", 35_000_000, cutAndKept},
	{"title", 35_000_000, cutAndKept},
	{"plan", 35_000_000, cutAndKept},
	{"steps", 35_000_000, readable},
	{"nested", 1_900_000, readable},
	{"diff", 35_000_000, readable},
	{"options", 35_000_000, readable},
	{"mode", 35_000_000, readable},
	{"workflow", 35_000_000, readable},
	{"stop", 35_000_000, readable},
	{"error", 35_000_000, readable},
}

// measure gives the host's peak memory in MiB, and its CPU time in seconds.
func (l load) measure(b testing.TB, size int) (peak, cpu float64) {
	home, harness := homeWithAgent(b), ownHarness
	if l.word == strings.ToUpper(l.word) || l.word == "prompt" {
		harness = "demo"
	}
	c := chat{start(b, home)}
	c.ok("new", "-d", "-m", harness, "-n", "a")
	l.run(c, fmt.Sprint(l.word, " ", size), size)
	peak, cpu = c.peak(), c.cpu()
	for _, process := range c.host() {
		assert.Less(b, field(process.PID, "status", "VmHWM")/1024, 200+4*float64(size)/(1<<20), "peak memory of %s in MiB", process.Comm)
	}
	c.stop()
	require.NoError(b, os.RemoveAll(home))
	return peak, cpu
}

func TestNoSizeMakesAChatUnreadableOrPassesTheBoundOnMemory(t *testing.T) {
	for _, l := range loads {
		t.Run(l.word, func(t *testing.T) {
			t.Parallel()
			peak, cpu := l.measure(t, l.size)
			t.Logf("%.0f MiB, %.2f s of CPU", peak, cpu)
		})
	}
}

// BenchmarkSizes runs each load at its size and at a tenth of that.
func BenchmarkSizes(b *testing.B) {
	for _, l := range slices.Concat(loads, relatives) {
		b.Run(l.word, func(b *testing.B) {
			smallPeak, smallCPU := l.measure(b, l.size/10)
			peak, cpu := l.measure(b, l.size)
			b.ReportMetric(0, "ns/op")
			for unit, value := range map[string]float64{
				"MiB/1x": smallPeak, "MiB/10x": peak, "MiB/ratio": peak / smallPeak, "cpu-s/1x": smallCPU, "cpu-s/10x": cpu, "cpu-s/ratio": cpu / smallCPU,
			} {
				b.ReportMetric(value, unit)
			}
		})
	}
}

// chat is a daemon with one chat, named a.
type chat struct{ *daemon }

func (c chat) run(stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(c.b.Context(), c.cmd.Path, args...)
	var stdout, stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.home, c.cmd.Env, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%q: %w: %.500s", args, err, &stderr)
	}
	return stdout.String(), nil
}

func (c chat) ok(args ...string) string {
	c.b.Helper()
	out, err := c.run("", args...)
	require.NoError(c.b, err)
	return out
}

// has keeps a huge output out of the message of a failure.
func (c chat) has(count int, text string, args ...string) {
	c.b.Helper()
	assert.GreaterOrEqual(c.b, strings.Count(c.ok(args...), text), count, "%q in %q", text, args)
}

// goesOn takes another turn, and reads the chat and the lists in every way.
func (c chat) goesOn() {
	c.b.Helper()
	c.has(1, "the end", "send", "a", "SAY the end")
	for _, command := range []string{"show a", "history a", "last a -n 2", "session tail a", "find a end", "ls --json"} {
		c.has(1, "the end", strings.Fields(command)...)
	}
	c.ok("workflows")
	reader := c.dial(client.Options{})
	_, err := reader.ReadTranscript(c.b.Context(), messages.ReadTranscript{SessionID: "a", Follow: true})
	assert.NoError(c.b, err)
	_, err = reader.Attach(c.b.Context(), messages.Attach{SessionID: "a", Paging: messages.Paging{AfterSeq: new(int64(0))}})
	assert.NoError(c.b, err)
}

func readable(c chat, prompt string, _ int) {
	_, err := c.run("", "send", "-q", "a", prompt)
	require.Equal(c.b, strings.HasPrefix(prompt, "error"), err != nil, "%v", err)
	c.goesOn()
}

func replies(c chat, prompt string, size int) {
	c.has(size, "z", "send", "-q", "a", prompt)
	c.has(size, "z", "last", "a", "--json")
	c.goesOn()
}

func floods(c chat, prompt string, size int) {
	follower := c.dial(client.Options{})
	_, err := follower.ReadTranscript(c.b.Context(), messages.ReadTranscript{SessionID: "a", Follow: true})
	require.NoError(c.b, err)
	c.has(size/64*63, "x", "send", "a", "--json", prompt)
	c.goesOn()
}

func cutAndKept(c chat, prompt string, size int) {
	readable(c, prompt, size)
	c.has(size, "z", "show", "a", "--whole")
	c.has(size, "z", "session", "tail", "a")
}

func hugePrompt(c chat, _ string, size int) {
	_, err := c.run(strings.Repeat("z", size), "send", "-q", "a", "-")
	require.NoError(c.b, err)
	c.goesOn()
	c.has(2*size, "z", "session", "tail", "a")
}

func leavesLittleInTheLog(c chat, prompt string, size int) {
	readable(c, prompt, size)
	assert.Less(c.b, len(c.ok("session", "tail", "a")), 100<<10)
}

// stoppable waits for a turn that cannot end, for a time that only decides how much the agent gets to write.
func stoppable(c chat, prompt string, _ int) {
	_, err := c.run("", "send", "a", "--timeout", "1", prompt)
	require.ErrorContains(c.b, err, "the turn was cancelled")
	c.goesOn()
}

func asks(count int) func(chat, string, int) {
	return func(c chat, prompt string, size int) {
		changes := make(chan struct{}, count)
		watcher := c.dial(client.Options{OnEvent: func(event messages.Event) {
			if _, ok := event.(*messages.PermissionPending); ok {
				changes <- struct{}{}
			}
		}})
		_, err := watcher.WatchChats(c.b.Context(), messages.WatchChats{})
		require.NoError(c.b, err)
		c.ok("send", "a", "--no-wait", prompt)
		for range count {
			<-changes
		}
		c.has(count, "Write", "pending")
		if size > 31<<20 {
			c.has(count, "too large to show whole", "pending")
		}
		c.ok("session", "deny", "a")
		c.ok("session", "cancel", "a")
		c.goesOn()
	}
}

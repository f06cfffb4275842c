package fleet

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// BenchmarkTurn takes turns between a client on a chat's own host and one on another member, and reports the medians.
func BenchmarkTurn(b *testing.B) {
	hub := serve(b, "a")
	near, far := machine(b, "b"), machine(b, "c")
	near.OK("fleet", "join", hub.OK("fleet", "invite", "b"))
	far.OK("fleet", "join", hub.OK("fleet", "invite", "c"))
	meet(hub, near, far)
	for _, turn := range []struct{ name, prompt string }{{"short", "SAY hello"}, {"1000 chunks", "COUNT 1000"}, {"1 MB result", "BIG 1000000"}} {
		b.Run(turn.name, func(b *testing.B) {
			timer := func(from *host) func() float64 {
				c := from.DialWith(client.Options{OnEvent: func(messages.Event) {}})
				b.Cleanup(func() { _ = c.Close() })
				chat, err := c.NewChat(b.Context(), messages.NewChat{Cwd: far.Work, Options: messages.ChatOptions{Host: "c", Harness: "demo", Ephemeral: true}})
				require.NoError(b, err)
				return func() float64 {
					start := time.Now()
					_, err := c.Prompt(b.Context(), messages.Prompt{SessionID: chat.SessionID, Blocks: messages.Text(turn.prompt)})
					require.NoError(b, err)
					return time.Since(start).Seconds() * 1000
				}
			}
			timeLocal, timeRelayed := timer(far), timer(near)
			var local, relayed []float64
			for b.Loop() {
				local, relayed = append(local, timeLocal()), append(relayed, timeRelayed())
			}
			median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(local), "local-ms")
			b.ReportMetric(median(relayed), "relayed-ms")
			b.ReportMetric(median(relayed)/median(local), "relayed/local")
		})
	}
}

package growth

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// BenchmarkDisk sets what a chat's folder grows by in one turn against the text of its reply, which comes in deltas of 4 bytes.
// Plain ones are what Claude Code's and Gemini CLI's become. Those of Codex and OpenCode have ids.
func BenchmarkDisk(b *testing.B) {
	for _, shape := range [][2]string{{"plain", "drip"}, {"ids", "drip-ids"}} {
		b.Run(shape[0], func(b *testing.B) {
			b.ReportMetric(diskPerText(b, release, shape[1]), "ratio/release")
			b.ReportMetric(diskPerText(b, binary, shape[1]), "ratio")
		})
	}
}

func diskPerText(b *testing.B, p program, word string) float64 {
	const deltas, deltaBytes = 1000, 4
	d := p.start(b, homeWithAgent(b))
	defer d.stop()
	c := d.dial(client.Options{})
	chat, err := c.NewChat(b.Context(), messages.NewChat{Cwd: d.home, Options: messages.ChatOptions{Harness: ownHarness}})
	require.NoError(b, err)
	folder := filepath.Join(d.home, "chats", chat.SessionID)
	before := bytesIn(b, folder)
	_, err = c.Prompt(b.Context(), messages.Prompt{SessionID: chat.SessionID, Blocks: messages.Text(fmt.Sprint(word, " ", deltas))})
	require.NoError(b, err)
	grown := bytesIn(b, folder) - before

	page, err := c.ReadEvents(b.Context(), messages.ReadEvents{SessionID: chat.SessionID, Paging: messages.Paging{Limit: deltas, Kinds: []string{record.KindMessageChunk}}})
	require.NoError(b, err)
	require.Greater(b, len(page.Events), deltas*98/100, "merged deltas would flatter the figure: the machine is too busy")
	return float64(grown) / (deltas * deltaBytes)
}

func bytesIn(b *testing.B, folder string) (total int64) {
	require.NoError(b, filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	}))
	return total
}

package runner

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestOnlyOrdinaryTextIsRead(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"text": "é\n", "binary": "\xff", "large": strings.Repeat("a", maxFile+1)} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	for name, want := range map[string]error{"binary": errBinary, "large": errLarge, "pipe": errIrregular, ".": errIrregular, "none": edit.ErrMissing} {
		_, err := readText(filepath.Join(dir, name))
		assert.Equal(t, want, err, name)
	}
	text, err := readText(filepath.Join(dir, "text"))
	assert.Equal(t, []any{"é\n", nil}, []any{text, err})
}

func TestAReadThatHangsIsGivenUp(t *testing.T) {
	hung := make(chan struct{})
	defer close(hung)
	read := within(0, func(string) (string, error) {
		<-hung
		return "", nil
	})
	for range 2 {
		_, err := read("/file")
		assert.Equal(t, errSlow, err)
	}
}

func TestAChunkPassesThePreviewsWithoutAnAllocation(t *testing.T) {
	chunks := []agent.Event{agent.Update{Kind: record.KindMessageChunk, Text: "a"}}
	for _, kind := range []string{messages.KindClaude, messages.KindACP} {
		var recipe Recipe
		recipe.Kind = kind
		p := previews{of: recipe.preview()}
		assert.Zero(t, testing.AllocsPerRun(100, func() { p.pass(chunks) }), kind)
	}
}

func TestEventsKeepTheirOrderBehindAPreview(t *testing.T) {
	reported := make(chan any)
	p := previews{report: func(msg any) { reported <- msg }, of: func(event agent.Event) func(edit.Reader) agent.Event {
		if asked, ok := event.(agent.PermissionAsked); ok {
			return func(edit.Reader) agent.Event { return agent.PermissionAsked{Key: asked.Key + " shown"} }
		}
		return nil
	}}
	next := func() []agent.Event {
		p.finish((<-reported).(*previewed))
		return p.pass(nil)
	}
	assert.Equal(t, []agent.Event{agent.TurnOpened{}}, p.pass([]agent.Event{agent.TurnOpened{}, agent.PermissionAsked{Key: "a"}, agent.PermissionAsked{Key: "b"}}))
	assert.Empty(t, p.pass([]agent.Event{agent.Exited{}}))
	assert.Equal(t, []agent.Event{agent.PermissionAsked{Key: "a shown"}}, next())
	assert.Equal(t, []agent.Event{agent.PermissionAsked{Key: "b shown"}, agent.Exited{}}, next())
}

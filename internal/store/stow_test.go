package store

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var image = messages.Block{Type: "image", MimeType: "image/png", Name: "a.png", Data: "AAoB/w=="}

func resource(r messages.Resource) messages.Block {
	return messages.Block{Type: "resource", Resource: &r}
}

func TestStowAndUnstow(t *testing.T) {
	c, _ := newChat(t, newStore(t), "a", 0)
	long := strings.Repeat("é\n", maxInlineText)
	blocks := []messages.Block{
		{Type: "text", Text: long},
		resource(messages.Resource{URI: "file:///small", Text: "small"}),
		image,
		image,
		resource(messages.Resource{URI: "file:///a.pdf", MimeType: "application/pdf", Blob: "JVBERg=="}),
		resource(messages.Resource{URI: "file:///large", Text: long}),
	}
	before := jsonx.Must(blocks)
	stowed, unsynced, err := c.Stow(blocks)
	require.NoError(t, err)
	assert.Equal(t, before, jsonx.Must(blocks), "the input is not changed")
	assert.Len(t, unsynced, 3+2, "three files and two folders")
	require.NoError(t, atomicfile.SyncPaths(unsynced))
	assert.Equal(t, blocks[:2], stowed[:2])
	assert.Equal(t, messages.Block{Type: "image", MimeType: "image/png", Name: "a.png", BlobID: stowed[2].BlobID}, stowed[3])
	assert.Equal(t, &messages.Resource{URI: "file:///a.pdf", MimeType: "application/pdf"}, stowed[4].Resource)
	assert.Equal(t, &messages.Resource{URI: "file:///large"}, stowed[5].Resource)

	got, err := c.Blob(stowed[2].BlobID)
	require.NoError(t, err)
	assert.Equal(t, messages.Blob{MimeType: "image/png", Data: image.Data}, got)

	whole, err := c.Unstow(stowed)
	require.NoError(t, err)
	assert.Equal(t, blocks, whole)
	assert.Empty(t, stowed[5].Resource.Text, "the input is not changed")

	again, _, err := c.Stow(stowed)
	require.NoError(t, err)
	assert.Equal(t, stowed, again)
}

func TestStowTakesBase64AsToolsWriteIt(t *testing.T) {
	c, _ := newChat(t, newStore(t), "a", 0)
	for _, data := range []string{"AAoB/w", "AAoB\n/w==\n", "AAoB\r\n/w==\r\n"} {
		stowed, _, err := c.Stow([]messages.Block{{Type: "image", Data: data}})
		require.NoError(t, err)
		got, err := c.Blob(stowed[0].BlobID)
		require.NoError(t, err)
		assert.Equal(t, image.Data, got.Data)
	}
}

func TestABadBlockIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	c, _ := newChat(t, newStore(t), "a", 0)
	for want, block := range map[string]messages.Block{
		"prompt[1]: data is not base64":          {Type: "image", Data: "not base64!"},
		"prompt[1]: resource.blob is not base64": resource(messages.Resource{Blob: "A"}),
		"is not a blob of this chat":             {Type: "image", BlobID: "../" + logFile},
	} {
		_, _, err := c.Stow([]messages.Block{image, block})
		var refusal *messages.Error
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, messages.CodeInvalidParams, refusal.Code)
		assert.Contains(t, refusal.Message, want)
	}
	assert.NoDirExists(t, c.path(blobFolder))
}

func TestUnknownBlobs(t *testing.T) {
	c, _ := newChat(t, newStore(t), "a", 0)
	_, _, err := c.Stow([]messages.Block{image})
	require.NoError(t, err)
	for _, id := range []string{"", "../" + logFile, strings.Repeat("0", 64), "0/../.." + strings.Repeat("/", 55) + "/a"} {
		_, err := c.Blob(id)
		assert.ErrorIs(t, err, fs.ErrNotExist, id)
	}
}

func TestADamagedBlobIsReportedAndMendedWhenSentAgain(t *testing.T) {
	c, _ := newChat(t, newStore(t), "a", 0)
	stowed, _, err := c.Stow([]messages.Block{image})
	require.NoError(t, err)
	require.NoError(t, os.Truncate(c.blobPath(stowed[0].BlobID), 42))
	_, err = c.Unstow(stowed)
	require.ErrorContains(t, err, "is damaged")
	_, _, err = c.Stow([]messages.Block{image})
	require.NoError(t, err)
	whole, err := c.Unstow(stowed)
	require.NoError(t, err)
	assert.Equal(t, []messages.Block{image}, whole)
}

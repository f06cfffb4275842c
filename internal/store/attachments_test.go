package store

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAgentGetsByPathWhatItCannotTake(t *testing.T) {
	c, _ := newChat(t, newStore(t), "a", 0)
	all, none := jsonx.Raw(`{"promptCapabilities":{"image":true,"embeddedContext":true}}`), jsonx.Raw(nil)
	binary := func(uri, mimeType, content string) messages.Block {
		return resource(messages.Resource{URI: uri, MimeType: mimeType, Blob: base64.StdEncoding.EncodeToString([]byte(content))})
	}
	long := strings.Repeat("a,b\n", maxEmbeddedText/4+1)
	for name, test := range map[string]struct {
		block         messages.Block
		capabilities  jsonx.Raw
		file, content string
	}{
		"words":               {block: messages.Block{Type: "text", Text: "hi"}},
		"a link":              {block: messages.Block{Type: "resource_link", URI: "file:///a.zip"}},
		"an image":            {block: image, capabilities: all},
		"a PDF":               {block: binary("file:///a.pdf", "application/pdf", "%PDF\xff"), capabilities: all},
		"text in base64":      {block: binary("file:///a.txt", "", "café"), capabilities: all},
		"a zip":               {binary("attachment:///my%20code.zip", "application/zip", "PK\x03\x04\x00"), all, "my_code.zip", "PK\x03\x04\x00"},
		"Latin-1":             {binary("attachment:///a.csv", "text/csv", "caf\xe9"), all, "a.csv", "caf\xe9"},
		"a rare picture":      {binary("attachment:///a.heic", "image/heic", "\xff"), all, "a.heic", "\xff"},
		"too much text":       {resource(messages.Resource{URI: "file:///x/a.csv", Text: long}), all, "a.csv", long},
		"an image, not taken": {image, none, "a.png", "\x00\n\x01\xff"},
		"text, not taken":     {resource(messages.Resource{URI: "file:///a.md", Text: "# a"}), none, "a.md", "# a"},
	} {
		t.Run(name, func(t *testing.T) {
			stowed, _, err := c.Stow([]messages.Block{test.block})
			require.NoError(t, err)
			given, err := c.ForAgent(stowed, test.capabilities)
			require.NoError(t, err)
			if test.file == "" {
				assert.Equal(t, []messages.Block{test.block}, given)
				return
			}
			_, path, _ := strings.Cut(given[0].Text, " is stored at ")
			assert.Equal(t, test.file, filepath.Base(path))
			assert.Equal(t, c.path(filesFolder), filepath.Dir(filepath.Dir(path)))
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, test.content, string(content))
		})
	}

	require.NoError(t, c.Remove())
	_, err := c.ForAgent([]messages.Block{image}, none)
	require.Error(t, err)
	assert.NoDirExists(t, c.Dir())
}

func TestSafeName(t *testing.T) {
	for name, want := range map[string]string{
		"résumé 2.doc": "résumé_2.doc", "../../events.ndjson": "events.ndjson", "..": "attachment", "": "attachment",
		"-rf": "rf", "$(x);\n\u202e.sh": "__x____.sh", strings.Repeat("é", 200) + "x.gz": strings.Repeat("é", 58) + "x.gz",
	} {
		assert.Equal(t, want, safeName(name), "%q", name)
	}
}

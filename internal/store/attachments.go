package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// filesFolder holds the attachments that an agent is to open itself.
	filesFolder = "files"
	// maxEmbeddedText is as much text as leaves a model's context room for the work.
	maxEmbeddedText = 512 << 10
	maxFileName     = 120
)

// modelImages are the types of picture that every model takes.
var modelImages = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// takes is what an agent accepts in a prompt, as ACP's capabilities say it.
type takes struct {
	Prompt struct {
		Image bool `json:"image"`
		Files bool `json:"embeddedContext"`
	} `json:"promptCapabilities"`
}

// ForAgent is [Chat.Unstow] for an agent with these capabilities.
// An attachment that it cannot take in a prompt is written to a file, and words that give the path stand in its place.
func (c Chat) ForAgent(blocks []messages.Block, capabilities jsonx.Raw) ([]messages.Block, error) {
	whole, err := c.Unstow(blocks)
	if err != nil {
		return nil, err
	}
	agent := jsonx.Lenient[takes](capabilities)
	for i, block := range whole {
		if block.Type != "image" && block.Type != "resource" || agent.byType(block) {
			continue
		}
		file, err := attached(block)
		if err != nil {
			return nil, err
		}
		if block.Type == "resource" && agent.asText(file.content) {
			continue
		}
		at, err := c.writeFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot store prompt[%d] for the agent: %w", i, err)
		}
		whole[i] = messages.Block{Type: "text", Text: fmt.Sprintf("An attached file of %d bytes is stored at %s", len(file.content), at)}
	}
	return whole, nil
}

type attachment struct {
	name    string
	content []byte
}

func attached(block messages.Block) (file attachment, err error) {
	uri, encoded := block.URI, block.Data
	if r := block.Resource; r != nil {
		uri, encoded, file.content = r.URI, r.Blob, []byte(r.Text)
	}
	if file.name = block.Name; file.name == "" {
		file.name, _ = url.PathUnescape(uri)
	}
	if encoded != "" {
		file.content, err = decodeBase64(encoded)
	}
	return file, err
}

// byType reports whether the agent takes a picture or a PDF, which then need not be decoded.
func (t takes) byType(block messages.Block) bool {
	if block.Type == "image" {
		return t.Prompt.Image && slices.Contains(modelImages, block.MimeType)
	}
	r := block.Resource
	return t.Prompt.Files && r != nil && (slices.Contains(modelImages, r.MimeType) || r.MimeType == "application/pdf")
}

func (t takes) asText(content []byte) bool {
	return t.Prompt.Files && len(content) <= maxEmbeddedText && utf8.Valid(content) && bytes.IndexByte(content, 0) < 0
}

// writeFile gives each content a folder of its own, so that files of one name stay apart.
// Like makeBlobFolder, it cannot bring back a removed chat.
func (c Chat) writeFile(file attachment) (string, error) {
	folder := filepath.Join(c.path(filesFolder), blobID(file.content)[:12])
	for _, path := range []string{c.path(filesFolder), folder} {
		if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	path := filepath.Join(folder, safeName(file.name))
	return path, atomicfile.Replace(path, atomicfile.Cached, file.content)
}

// safeName keeps the end of a name, with its extension, and nothing that means something to a path or a shell.
func safeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, path.Base(name))
	name = strings.TrimLeft(strings.ToValidUTF8(name[max(len(name)-maxFileName, 0):], ""), ".-")
	if name == "" {
		return "attachment"
	}
	return name
}

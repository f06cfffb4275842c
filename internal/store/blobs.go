package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// blob is content from a prompt. Its file is this struct on one line, then the content,
// and is named by its own SHA-256.
type blob struct {
	MimeType string `json:"mimeType"`
	// Field is where in its block the content came from.
	Field   string `json:"field"`
	content []byte
}

// Blob returns stored content. The error for an unknown or malformed id wraps [fs.ErrNotExist].
func (c Chat) Blob(id string) (messages.Blob, error) {
	b, err := c.readBlob(id)
	if err != nil {
		return messages.Blob{}, err
	}
	return messages.Blob{MimeType: b.MimeType, Data: base64.StdEncoding.EncodeToString(b.content)}, nil
}

func (c Chat) blobPath(id string) string { return filepath.Join(c.path(blobFolder), id) }

func validBlobID(id string) bool {
	return len(id) == 2*sha256.Size && strings.Trim(id, "0123456789abcdef") == ""
}

func blobID(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (c Chat) readBlob(id string) (blob, error) {
	if !validBlobID(id) {
		return blob{}, fmt.Errorf("blob %.80q: %w", id, fs.ErrNotExist)
	}
	data, err := os.ReadFile(c.blobPath(id))
	if err != nil {
		return blob{}, err
	}
	head, content, _ := bytes.Cut(data, []byte{'\n'})
	b := blob{content: content}
	if blobID(data) != id || jsonx.Unmarshal(head, &b) != nil {
		return blob{}, fmt.Errorf("%s is damaged: its content does not match its name", c.blobPath(id))
	}
	return b, nil
}

func (c Chat) writeBlob(b blob) (id string, err error) {
	head := append(jsonx.Must(b), '\n')
	id = blobID(head, b.content)
	// A sound file stays: an earlier prompt may count on its being on disk already.
	if _, err := c.readBlob(id); err == nil {
		return id, nil
	}
	if err := c.makeBlobFolder(); err != nil {
		return "", err
	}
	return id, atomicfile.Replace(c.blobPath(id), atomicfile.Cached, head, b.content)
}

// makeBlobFolder makes no parent, so a write that comes late cannot bring back a removed chat.
func (c Chat) makeBlobFolder() error {
	if err := os.Mkdir(c.path(blobFolder), 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// shareBlobs gives c the parent's blobs: as hard links, or as copies where the file system has none.
func (c Chat) shareBlobs(parent Chat) error {
	entries, err := os.ReadDir(parent.path(blobFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := c.makeBlobFolder(); err != nil {
		return err
	}
	for _, entry := range entries {
		id := entry.Name()
		if !validBlobID(id) || os.Link(parent.blobPath(id), c.blobPath(id)) == nil {
			continue
		}
		data, err := os.ReadFile(parent.blobPath(id))
		if err != nil {
			return err
		}
		if err := atomicfile.Replace(c.blobPath(id), atomicfile.Durable, data); err != nil {
			return err
		}
	}
	return nil
}

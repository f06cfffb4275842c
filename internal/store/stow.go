package store

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxInlineText is the size above which a resource's text leaves the log.
const maxInlineText = 16 << 10

// The fields of a block whose content can move to a blob.
const (
	fieldData = "data"
	fieldBlob = "resource.blob"
	fieldText = "resource.text"
)

// Stow returns the blocks with their images, binary resources and large text resources moved to
// blobs and named by BlobID. They are durable once unsynced has been through [atomicfile.SyncPaths].
// The caller's own mistakes are a [*messages.Error], and nothing is written then.
func (c Chat) Stow(blocks []messages.Block) (stowed []messages.Block, unsynced []string, err error) {
	stowed = slices.Clone(blocks)
	blobs := make([]blob, len(stowed))
	for i := range stowed {
		if blobs[i], err = takeContent(&stowed[i]); err != nil {
			return nil, nil, invalidBlock(i, fmt.Sprintf("%s is not base64: %v", blobs[i].Field, err))
		}
		if id := stowed[i].BlobID; id != "" && blobs[i].Field == "" {
			if blobs[i], err = c.readBlob(id); errors.Is(err, fs.ErrNotExist) {
				return nil, nil, invalidBlock(i, fmt.Sprintf("blobId %.80q is not a blob of this chat", id))
			} else if err != nil {
				return nil, nil, err
			}
		}
	}
	for i, b := range blobs {
		if b.Field == "" {
			continue
		}
		if stowed[i].BlobID, err = c.writeBlob(b); err != nil {
			return nil, nil, err
		}
		if path := c.blobPath(stowed[i].BlobID); !slices.Contains(unsynced, path) {
			unsynced = append(unsynced, path)
		}
	}
	if unsynced != nil {
		unsynced = append(unsynced, c.path(blobFolder), c.Dir())
	}
	return stowed, unsynced, nil
}

// Unstow returns the blocks as they were before [Chat.Stow].
func (c Chat) Unstow(blocks []messages.Block) ([]messages.Block, error) {
	whole := slices.Clone(blocks)
	for i, block := range whole {
		if block.BlobID == "" {
			continue
		}
		b, err := c.readBlob(block.BlobID)
		if err != nil {
			return nil, fmt.Errorf("the content of prompt[%d] is lost: %w", i, err)
		}
		putContent(&whole[i], b)
	}
	return whole, nil
}

// takeContent moves what is to be stowed out of a block. The blob has no Field if there is nothing.
func takeContent(block *messages.Block) (b blob, err error) {
	switch from := block.Resource; {
	case block.Data != "":
		b = blob{MimeType: block.MimeType, Field: fieldData}
		b.content, err = decodeBase64(block.Data)
		block.Data = ""
	case from != nil && from.Blob != "":
		b = blob{MimeType: cmp.Or(from.MimeType, "application/octet-stream"), Field: fieldBlob}
		b.content, err = decodeBase64(from.Blob)
		ownResource(block).Blob = ""
	case from != nil && len(from.Text) > maxInlineText:
		b = blob{MimeType: cmp.Or(from.MimeType, "text/plain"), Field: fieldText, content: []byte(from.Text)}
		ownResource(block).Text = ""
	}
	return b, err
}

func putContent(block *messages.Block, b blob) {
	block.BlobID = ""
	switch b.Field {
	case fieldData:
		block.Data = base64.StdEncoding.EncodeToString(b.content)
	case fieldBlob:
		ownResource(block).Blob = base64.StdEncoding.EncodeToString(b.content)
	case fieldText:
		ownResource(block).Text = string(b.content)
	}
}

// ownResource gives a block a copy of its resource, which can then be changed.
func ownResource(block *messages.Block) *messages.Resource {
	var own messages.Resource
	if block.Resource != nil {
		own = *block.Resource
	}
	block.Resource = &own
	return &own
}

// decodeBase64 takes wrapped lines, as the base64 command writes them, and missing padding.
func decodeBase64(text string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
}

func invalidBlock(index int, cause string) *messages.Error {
	return &messages.Error{Code: messages.CodeInvalidParams, Message: fmt.Sprintf("prompt[%d]: %s", index, cause)}
}

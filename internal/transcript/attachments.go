package transcript

import (
	"cmp"
	"net/url"
	"path"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// AttachmentName names an image or a file of a prompt.
func AttachmentName(block *messages.Block) string {
	uri := block.URI
	if block.Resource != nil {
		uri = block.Resource.URI
	}
	if block.Name != "" || uri == "" {
		return cmp.Or(block.Name, block.Type)
	}
	name, err := url.PathUnescape(path.Base(uri))
	if err != nil {
		return path.Base(uri)
	}
	return name
}

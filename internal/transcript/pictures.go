package transcript

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Pictured is an image that the agent gave in place of words.
type Pictured struct{ Block jsonx.Raw }

// IsPicture reports whether an ACP content block is an image that brings its data.
func IsPicture(block jsonx.Raw) bool {
	fields := jsonx.Fields(block)
	data := fields["data"]
	return jsonx.Lenient[string](fields["type"]) == "image" && len(data) > len(`""`) && data[0] == '"' &&
		strings.HasPrefix(jsonx.Lenient[string](fields["mimeType"]), "image/")
}

// Pictures lists the image blocks in the content of a call.
func Pictures(content jsonx.Raw) (blocks []jsonx.Raw) {
	for _, item := range Blocks(content) {
		if block := Unwrapped(item); IsPicture(block) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Unwrapped is the content block of an item of a call's content. Some agents give the block bare.
func Unwrapped(item jsonx.Raw) jsonx.Raw {
	if fields := jsonx.Fields(item); jsonx.Lenient[string](fields["type"]) == "content" {
		return fields["content"]
	}
	return item
}

// PicturesOf lists the image blocks that an agent gave in a record.
func PicturesOf(r *messages.Record) []jsonx.Raw {
	switch fact := Read(r).Fact.(type) {
	case Pictured:
		return []jsonx.Raw{fact.Block}
	case Called:
		return Pictures(fact.Content)
	case Asked:
		return Pictures(fact.Request.ToolCall.Content)
	case Ruled:
		return Pictures(fact.Request.ToolCall.Content)
	}
	return nil
}

package transcript

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAnAttachmentIsNamedAsItsFileIs(t *testing.T) {
	for want, block := range map[string]messages.Block{
		"my notes.txt": {Type: "resource", Resource: &messages.Resource{URI: "file:///a/my%20notes.txt"}},
		"100%.csv":     {Type: "resource_link", URI: "file:///a/100%.csv"},
		"given":        {Type: "resource_link", URI: "file:///a/other", Name: "given"},
		"image":        {Type: "image"},
	} {
		assert.Equal(t, want, AttachmentName(&block))
	}
}

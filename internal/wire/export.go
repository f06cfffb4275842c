package wire

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func checkExport(r *messages.Export) *messages.Error {
	return cmp.Or(word("cursor", r.Cursor),
		oneOf("format", []string{cmp.Or(r.Format, messages.FormatMarkdown)}, messages.FormatMarkdown, messages.FormatHTML, messages.FormatJSON))
}

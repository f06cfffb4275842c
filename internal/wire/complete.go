package wire

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func checkComplete(r *messages.Complete) *messages.Error {
	return cmp.Or(oneOf("kind", []string{r.Kind}, messages.CompleteCommand, messages.CompleteFile),
		word("query", r.Query), notNegative("limit", &r.Limit))
}

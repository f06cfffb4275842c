package wire

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func checkComplete(r *messages.Complete) *messages.Error {
	const longest = 1024
	if len(r.Query) > longest {
		return bad("the query must have at most %d bytes", longest)
	}
	return cmp.Or(oneOf("kind", []string{r.Kind}, messages.CompleteCommand, messages.CompleteFile), notNegative("limit", &r.Limit))
}

package wire

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// longestSearch is what waiting for all comes to.
const longestSearch = time.Hour

func checkSearch(r *messages.Search) *messages.Error {
	const longestPath = 4096
	switch {
	case r.Limit > messages.MaxHits:
		return bad("limit is at most %d", messages.MaxHits)
	case len(r.Cwd) > longestPath || r.Cwd != "" && !filepath.IsAbs(r.Cwd):
		return bad("cwd must be an absolute path of at most %d bytes", longestPath)
	}
	return cmp.Or(checkFind(&messages.Find{Text: r.Text, Limit: r.Limit}), checkSince(r.Since), notNegative("waitMs", r.WaitMs))
}

// SearchWait is how long a search waits for the logs that none has read yet.
func SearchWait(r *messages.Search) time.Duration {
	if r.WaitMs == nil {
		return longestSearch
	}
	return time.Duration(min(*r.WaitMs, longestSearch.Milliseconds())) * time.Millisecond
}

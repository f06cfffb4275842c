package chaos

import (
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// sought is in one prompt of ten, whatever became of it.
const sought = "7-id"

// checkSearch holds the caches that searches have grown under the faults against a reading of each whole log.
func (w *world) checkSearch(h *host) {
	c := w.connect(h)
	defer c.Close()
	searched, err := c.Search(h.Context(), messages.Search{Text: sought, Limit: messages.MaxHits})
	require.NoError(w.t, err)
	hits := map[string][]int64{}
	for _, hit := range searched.Matches {
		hits[hit.SessionID] = append(hits[hit.SessionID], hit.Seq)
	}
	for _, chat := range h.chats() {
		found, err := c.Find(h.Context(), messages.Find{SessionID: chat, Text: sought})
		require.NoError(w.t, err)
		var rows []int64
		for _, match := range found.Matches {
			rows = append(rows, match.Seq)
		}
		if searched.Total <= messages.MaxHits { // a very long soak has more
			assert.ElementsMatch(w.t, slices.Compact(rows), hits[chat], "search and find differ in %s", chat)
		}
	}
}

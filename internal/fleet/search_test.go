package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestASearchOfTheFleetSaysWhatItLacks(t *testing.T) {
	ours := &messages.Searched{Matches: []messages.Hit{{Name: "x", At: 3}, {Name: "x", At: 1}}, Total: 5, Progress: &messages.Progress{Done: 1, Total: 2}}
	theirs := &messages.Searched{
		Matches: []messages.Hit{{Name: "y", At: 2}}, Total: 1, Progress: &messages.Progress{Done: 10, Total: 20}, Damaged: []messages.DamagedChat{{Name: "z"}},
	}
	View{From: "b", Self: "a"}.Searched(theirs)
	assert.Equal(t, messages.Searched{
		Matches: []messages.Hit{{Name: "x", At: 3}, {Name: "b/y", At: 2}}, Total: 6, Progress: &messages.Progress{Done: 11, Total: 22},
		Unreachable: []string{"c"}, Outdated: []string{"d"}, Damaged: []messages.DamagedChat{{Name: "b/z"}},
	}, MergeSearched(&messages.Search{Limit: 2}, []*messages.Searched{ours, theirs}, Missing{Unreachable: []string{"c"}, Outdated: []string{"d"}}))
}

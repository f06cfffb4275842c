package rights

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/wire"
)

func TestTableListsExactlyTheMethodsServed(t *testing.T) {
	assert.Equal(t, wire.Names(), slices.Sorted(maps.Keys(table)))
}

func TestWhatIsNotListedIsDenied(t *testing.T) {
	assert.NotNil(t, Unix.MayCall("_acpmux/new_method"))
	for _, method := range wire.Names() {
		assert.Nil(t, Unix.MayCall(method), method)
		assert.NotNil(t, Nobody.MayCall(method), method)
	}
}

package jsonx

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func nested(levels int, inner string) string {
	return strings.Repeat("[", levels) + inner + strings.Repeat("]", levels)
}

func TestPruneCutsOnlyWhatIsTooDeep(t *testing.T) {
	text := `"\"` + strings.Repeat("[{", MaxDepth) + `\\"`
	for in, want := range map[string]string{
		nested(MaxDepth, "1"):                       nested(MaxDepth, "1"),
		nested(MaxDepth, text):                      nested(MaxDepth, text),
		nested(1, strings.Repeat("[],", 2000)+"[]"): nested(1, strings.Repeat("[],", 2000)+"[]"),
		nested(MaxDepth, `{"a":"]"},2,[]`):          nested(MaxDepth, Pruned+",2,"+Pruned),
		nested(1, nested(1_000_000, "")+",3"):       nested(1, nested(MaxDepth-1, Pruned)+",3"),
	} {
		got, cut := Prune([]byte(in))
		assert.Equal(t, want, string(got))
		assert.Equal(t, want != in, cut)
	}
}

func depth(value any) (deepest int) {
	switch v := value.(type) {
	case []any:
		for _, inner := range v {
			deepest = max(deepest, depth(inner))
		}
	case map[string]any:
		for _, inner := range v {
			deepest = max(deepest, depth(inner))
		}
	default:
		return 0
	}
	return deepest + 1
}

func FuzzPrune(f *testing.F) {
	f.Add(`{"a":[[{"b":"]\""}],[]]}`, uint8(2))
	f.Fuzz(func(t *testing.T, inner string, room uint8) {
		whole := []byte(nested(MaxDepth-int(room%8), inner))
		pruned, cut := Prune(whole)
		var before, after any
		if json.Unmarshal(whole, &before) != nil {
			return
		}
		require.NoError(t, json.Unmarshal(pruned, &after))
		require.Equal(t, min(depth(before), MaxDepth), depth(after))
		require.True(t, cut || string(whole) == string(pruned))
	})
}

func TestShortenEndsLongListsAndKeepsWhatFollows(t *testing.T) {
	list := func(items int) string { return "[" + strings.Repeat(`"],",`, items-1) + "[1,2]]" }
	message := func(first, second int) []byte {
		return fmt.Appendf(nil, `{"a":%s,"b":%s,"c":[1,2],"id":7}`, list(first), list(second))
	}

	within := message(MaxValues-200, 100)
	kept, shortened := Shorten(within)
	assert.False(t, shortened)
	assert.Equal(t, within, kept)

	kept, shortened = Shorten(message(2*MaxValues, 100))
	assert.True(t, shortened)
	var got struct {
		A  []Raw `json:"a"`
		B  []Raw `json:"b"`
		C  []Raw `json:"c"`
		ID int   `json:"id"`
	}
	require.NoError(t, Unmarshal(kept, &got))
	assert.Equal(t, []int{MaxValues + 1, 64, 2, 7}, []int{len(got.A), len(got.B), len(got.C), got.ID})

	_, shortened = Shorten([]byte("]]" + strings.Repeat("a,", 2*MaxValues)))
	assert.False(t, shortened, "text that is no JSON")
}

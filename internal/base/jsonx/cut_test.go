package jsonx

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCutKeepsWhatIsSmallAndMarksWhatIsNot(t *testing.T) {
	long := strings.Repeat("x", 1000)
	assert.Equal(t, `{"a":"`+long[:20]+`… [980 bytes cut]","id":7,"b":["`+long[:18]+`… [982 bytes cut]"],"last":"kept"}`,
		string(Cut([]byte(`{"a":"`+long+`", "id":7,"b":["`+long+`"],"last":"kept"}`), 137)))
	assert.Equal(t, `[1,2,3,1,2,3,1,2,3,1]`, string(Cut([]byte("["+strings.Repeat("1,2,3,", 100)+"4]"), 32)))
}

func FuzzCut(f *testing.F) {
	for _, unit := range []string{`\ud83d\ude00`, `\\`, `\"`, "é€", `\u0000`, `","`, `",{"a":[1, 2]},"`} {
		for room := range 14 {
			f.Add(`["`+strings.Repeat(unit, 100)+`"]`, uint16(70+room))
		}
	}
	f.Add(strings.Repeat(`{"a":[`, 200)+strings.Repeat("]}", 200), uint16(1000))
	f.Add(`{"`+strings.Repeat("k", 200)+`" : `+strings.Repeat("9", 200)+"}", uint16(300))
	f.Add(`{ "a\"" : "b,\\" , "\u0061":{"c":[]}, "":null }`, uint16(0))
	f.Fuzz(func(t *testing.T, data string, room uint16) {
		if !json.Valid([]byte(data)) {
			return
		}
		value := bytes.TrimSpace([]byte(data))
		if want := Lenient[map[string]Raw](value); len(want) > 0 && utf8.Valid(value) {
			require.Equal(t, want, Fields(value))
		}
		if want := Lenient[[]Raw](value); len(want) > 0 {
			items, more := Items(value, len(want))
			require.Equal(t, []any{want, false}, []any{items, more})
		}
		cut := Cut([]byte(data), int(room))
		require.True(t, json.Valid(cut), "%s", cut)
		require.LessOrEqual(t, len(cut), max(int(room), markSize)+len("[]")*cutDepth)
		require.True(t, utf8.Valid(cut) || !utf8.ValidString(data))
		if !strings.ContainsRune(string(Must(Lenient[any]([]byte(data)))), utf8.RuneError) && Lenient[any]([]byte(data)) != nil {
			require.NotContains(t, string(Must(Lenient[any](cut))), "\uFFFD")
		}
	})
}

func TestFitCutsACopy(t *testing.T) {
	type value struct {
		ID    string
		Text  *string
		Raw   Raw
		Items []string
		Data  Object
	}
	build := func() value {
		long := strings.Repeat("€", 10_000)
		return value{"id", &long, Must(Object{"a": long, "b": 1}), strings.Split(long, ""), Object{"long": long, "reason": "kept"}}
	}
	whole := build()
	small, cut := Fit(whole, 1000)
	require.True(t, cut)
	assert.Equal(t, build(), whole)
	assert.InDelta(t, 950, Weigh(small), 50)
	assert.Equal(t, []any{"id", "kept", "€", Raw("1")}, []any{small.ID, small.Data["reason"], small.Items[0], Fields(small.Raw)["b"]})
	assert.Regexp(t, `^€+… \[\d+ bytes cut\]$`, *small.Text)

	_, cut = Fit(whole, Weigh(whole))
	assert.False(t, cut)
}

func TestMustLargeEncodesAsMustDoes(t *testing.T) {
	for _, unit := range []string{"a", "\x00\xff"} {
		value := Object{"text": strings.Repeat(unit, 1<<20), "a": 1}
		assert.True(t, bytes.Equal(Must(value), MustLarge(value)))
	}
}

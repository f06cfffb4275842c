package agent

import (
	"bytes"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// declared lists the types of this package that have a marker method, so that none can be left out of a table.
func declared(t *testing.T, file, marker string) (names []string) {
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`(?m)^func \((\w+)\) `+marker+`\(\)`).FindAllSubmatch(source, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// filled has something in every field.
func filled(of reflect.Type) reflect.Value {
	v := reflect.New(of).Elem()
	switch of.Kind() {
	case reflect.String:
		v.SetString("é\n\"")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(7)
	case reflect.Float64:
		v.SetFloat(0.5)
	case reflect.Interface:
		v.Set(reflect.ValueOf("any"))
	case reflect.Pointer:
		v.Set(filled(of.Elem()).Addr())
	case reflect.Map:
		v.Set(reflect.MakeMap(of))
		v.SetMapIndex(filled(of.Key()), filled(of.Elem()))
	case reflect.Struct:
		for _, field := range v.Fields() {
			field.Set(filled(field.Type()))
		}
	default:
		if of == reflect.TypeFor[jsonx.Raw]() {
			v.SetBytes([]byte(`{"raw":[1]}`))
		} else {
			v.Set(reflect.Append(v, filled(of.Elem())))
		}
	}
	return v
}

func TestEveryEventTravelsWhole(t *testing.T) {
	var events []Event
	var names []string
	for _, kind := range append(slices.Collect(maps.Values(eventKinds)), Update{}) {
		events, names = append(events, kind, filled(reflect.TypeOf(kind)).Interface().(Event)), append(names, reflect.TypeOf(kind).Name())
	}
	assert.ElementsMatch(t, declared(t, "events.go", "event"), names)
	events = append(events, Exited{Exit: record.Exit{Code: new(0)}})
	decoded, err := DecodeEvents(AppendEvents(nil, events))
	require.NoError(t, err)
	assert.Equal(t, events, decoded)
}

func TestEveryCommandTravelsWhole(t *testing.T) {
	var names []string
	for _, kind := range commandKinds {
		names = append(names, kind.of.Name())
		for _, value := range []reflect.Value{reflect.Zero(kind.of), filled(kind.of)} {
			sent, got := Named{value.Interface().(Command)}, Named{}
			require.NoError(t, jsonx.Unmarshal(jsonx.Must(sent), &got))
			assert.Equal(t, sent, got)
		}
	}
	assert.ElementsMatch(t, declared(t, "commands.go", "command"), names)
}

// A keeper of any earlier build reads and writes what this file holds, so its lines are only added to.
func TestTheLanguageKeepsItsNames(t *testing.T) {
	now := map[string]string{}
	for _, kind := range commandKinds {
		now["command "+kind.name] = string(jsonx.Must(filled(kind.of).Interface()))
	}
	for name, kind := range eventKinds {
		now["event "+name] = string(jsonx.Must(filled(reflect.TypeOf(kind)).Interface()))
	}
	kept, err := os.ReadFile("testdata/language.txt")
	require.NoError(t, err)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		assert.Contains(t, strings.Split(string(kept), "\n"), name+" "+now[name])
	}
	assert.Len(t, now, bytes.Count(kept, []byte("\n")))
}

func TestWhatALaterBuildAddsIsPassedOver(t *testing.T) {
	update := appendField(appendField(appendField(appendField(appendField(appendField(nil, "kind"), "text"), ""), ""), ""), "a sixth field")
	data := appendField(appendField(appendField(appendField(nil, "news"), "{}"), "note"), `{"Text":"hi","Colour":"red"}`)
	events, err := DecodeEvents(appendField(appendField(data, ""), update))
	require.NoError(t, err)
	assert.Equal(t, []Event{Unknown{}, Note{Text: "hi"}, Update{Kind: "kind", Text: "text"}}, events)
}

func TestMergeJoinsOnlyPlainTextOfOneKind(t *testing.T) {
	text := func(s string) Event { return Update{Kind: record.KindMessageChunk, Text: s} }
	thought, tagged, long := Update{Kind: record.KindThoughtChunk, Text: "t"}, Update{Kind: record.KindMessageChunk, Meta: jsonx.Raw("{}")}, strings.Repeat("x", MaxMerged)
	assert.Equal(t, []Event{text("ab"), thought, text("c"), tagged, Note{}, text("d" + long), text("e")},
		Merge([]Event{text("a"), text("b"), thought, text("c"), tagged, Note{}, text("d"), text(long), text("e")}))
}

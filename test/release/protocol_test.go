package release

import (
	"reflect"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
)

// addProtocol adds every method and notification, with the fields of what they carry.
func (s surface) addProtocol() {
	for _, name := range wire.Names() {
		method, _ := wire.Lookup(name)
		s.add("method %s", name)
		s.addType("params "+name, method.Request())
		s.addType("result "+name, method.Result())
	}
	for _, name := range []string{
		wire.NoteUpdate, wire.NoteRecord, wire.NoteAccepted, wire.NotePermission, wire.NoteChanged,
		wire.NoteWorkflows, wire.NoteRows, wire.NoteFleet, wire.NoteLagged,
	} {
		s.add("notification %s", name)
		s.addType("notification "+name, wire.DecodeEvent(name, []byte("{}")))
	}
}

// addType fills every field of a value and encodes it, so that it is the encoder that names the fields.
func (s surface) addType(prefix string, pointer any) {
	fill(reflect.ValueOf(pointer).Elem(), nil)
	s.addFields(prefix, "", jsonx.Lenient[any](jsonx.Must(pointer)))
}

func fill(v reflect.Value, within []reflect.Type) {
	if slices.Contains(within, v.Type()) {
		return
	}
	within = append(within, v.Type())
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[jsonx.Raw]():
		v.SetBytes([]byte("null"))
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, within)
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), within)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), within)
	case kind == reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value, within)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("*"), value)
	case kind == reflect.String:
		v.SetString("text")
	case kind == reflect.Bool:
		v.SetBool(true)
	case strings.HasPrefix(kind.String(), "int"):
		v.SetInt(1)
	}
}

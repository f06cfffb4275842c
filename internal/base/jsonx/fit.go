package jsonx

import (
	"reflect"
	"slices"
	"strings"
)

// punctuation is about the least that an item or a field adds to an encoding.
const punctuation = 2

var rawType = reflect.TypeFor[Raw]()

// Weigh is about the least that v takes to encode, and costs no more than a visit to each of its fields.
// Escapes and the names of fields can make the encoding several times larger.
func Weigh(v any) int { return weigh(reflect.ValueOf(v)) }

func weigh(v reflect.Value) (size int) {
	switch v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Pointer, reflect.Interface:
		return weigh(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields also describes each field, which is slow
			size += punctuation + weigh(v.Field(i))
		}
	case reflect.Slice:
		if v.Type() == rawType {
			return v.Len()
		}
		for i := range v.Len() {
			size += punctuation + weigh(v.Index(i))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			size += punctuation + weigh(key) + weigh(value)
		}
	default:
	}
	return size
}

// Fit is [Cut] for a value that is not encoded: it gives a copy that weighs about room, and reports whether that
// took a cut. Its fields must be exported. It leaves v as it is.
func Fit[T any](v T, room int) (T, bool) {
	cut := fit(reflect.ValueOf(&v).Elem(), room)
	return v, cut
}

// fit changes v, but replaces whatever that points to.
func fit(v reflect.Value, room int) bool {
	if room = max(room, markSize); weigh(v) <= room {
		return false
	}
	shares := sharing{room: room}
	switch v.Kind() {
	case reflect.String:
		v.SetString(cutString(v.String(), room))
	case reflect.Pointer:
		v.Set(fitted(v.Elem(), room).Addr())
	case reflect.Interface:
		v.Set(fitted(v.Elem(), room))
	case reflect.Struct:
		for _, field := range v.Fields() {
			shares.room, shares.sizes = shares.room-punctuation, append(shares.sizes, weigh(field))
		}
		share := shares.level()
		for _, field := range v.Fields() {
			fit(field, share)
		}
	case reflect.Slice:
		if v.Type() == rawType {
			v.SetBytes(Cut(v.Bytes(), room))
			break
		}
		n := 0
		for n < v.Len() && shares.take(punctuation, weigh(v.Index(n))) {
			n++
		}
		items, share := reflect.MakeSlice(v.Type(), n, n), shares.level()
		for i := range reflect.Copy(items, v) {
			fit(items.Index(i), share)
		}
		v.Set(items)
	default:
		keys := slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		keys = slices.DeleteFunc(keys, func(key reflect.Value) bool { return !shares.take(punctuation+weigh(key), weigh(v.MapIndex(key))) })
		members, share := reflect.MakeMap(v.Type()), shares.level()
		for _, key := range keys {
			members.SetMapIndex(key, fitted(v.MapIndex(key), share))
		}
		v.Set(members)
	}
	return true
}

func fitted(v reflect.Value, room int) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	fit(own, room)
	return own
}

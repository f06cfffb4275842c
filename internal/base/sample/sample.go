// Package sample gives tests a value in which every field is set.
package sample

import (
	"reflect"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// Text is the value of every string.
const Text = "text"

// Fill sets every field of what a pointer points to. Each list and map gets one entry, and raw JSON is null.
func Fill[Pointer any](pointer Pointer) Pointer {
	fill(reflect.ValueOf(pointer).Elem(), nil)
	return pointer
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
		v.SetString(Text)
	case kind == reflect.Bool:
		v.SetBool(true)
	case strings.HasPrefix(kind.String(), "int"):
		v.SetInt(1)
	}
}

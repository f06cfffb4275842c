package editor

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// A shape returns as much of a JSON value as fits it, or nil.
type shape func(jsonx.Raw) jsonx.Raw

type fields map[string]shape

func anything(value jsonx.Raw) jsonx.Raw { return value }

// scalar fits what decodes as a T.
func scalar[T any](value jsonx.Raw) jsonx.Raw {
	var decoded *T
	if jsonx.Unmarshal(value, &decoded) != nil || decoded == nil {
		return nil
	}
	return value
}

func text(value jsonx.Raw) jsonx.Raw {
	if len(value) == 0 || value[0] != '"' {
		return nil
	}
	return value
}

func null(value jsonx.Raw) jsonx.Raw {
	if string(value) != "null" {
		return nil
	}
	return value
}

func word(words ...string) shape {
	return func(value jsonx.Raw) jsonx.Raw {
		var got string
		if jsonx.Unmarshal(value, &got) != nil || !slices.Contains(words, got) {
			return nil
		}
		return value
	}
}

// fixed replaces any value, or a missing one.
func fixed(word string) shape { return func(jsonx.Raw) jsonx.Raw { return jsonx.Must(word) } }

// first takes the first shape that fits.
func first(shapes ...shape) shape {
	return func(value jsonx.Raw) jsonx.Raw {
		for _, fit := range shapes {
			if fitted := fit(value); fitted != nil {
				return fitted
			}
		}
		return nil
	}
}

// list leaves out the items that do not fit.
func list(fit shape) shape {
	return func(value jsonx.Raw) jsonx.Raw {
		var items, kept []jsonx.Raw
		if jsonx.Unmarshal(value, &items) != nil || items == nil {
			return nil
		}
		for _, item := range items {
			if item = fit(item); item != nil {
				kept = append(kept, item)
			}
		}
		return jsonx.Must(kept)
	}
}

func filled(fit shape) shape {
	return func(value jsonx.Raw) jsonx.Raw {
		if value = fit(value); string(value) == "[]" {
			return nil
		}
		return value
	}
}

// object leaves out unknown fields, and optional ones that do not fit.
func object(required, optional fields) shape {
	return func(value jsonx.Raw) jsonx.Raw {
		var given map[string]jsonx.Raw
		if jsonx.Unmarshal(value, &given) != nil || given == nil {
			return nil
		}
		kept := map[string]jsonx.Raw{}
		for name, fit := range required {
			if kept[name] = fit(given[name]); kept[name] == nil {
				return nil
			}
		}
		for name, fit := range optional {
			if fitted := fit(given[name]); fitted != nil {
				kept[name] = fitted
			}
		}
		return jsonx.Must(kept)
	}
}

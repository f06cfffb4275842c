package tools

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// A parameter has a kind of JSON Schema. An array holds strings.
type parameter struct {
	name, kind, about string
	required          bool
	// aliases are what a model may call it by mistake.
	aliases []string
}

var chatAliases = []string{"chat", "chats", "name", "names", "id", "ids", "to", "from", "helper", "helpers", "chat_id", "session_id", "session", "sessions", "target"}

func schemaOf(parameters []parameter) jsonx.Object {
	properties, required := jsonx.Object{}, []string{}
	for _, p := range parameters {
		property := jsonx.Object{"type": p.kind, "description": p.about}
		if p.kind == "array" {
			property["items"] = jsonx.Object{"type": "string"}
		}
		properties[p.name] = property
		if p.required {
			required = append(required, p.name)
		}
	}
	return jsonx.Object{"type": "object", "properties": properties, "required": required}
}

// arguments hold a string, a bool, a float64 or a []string under the name of each parameter that was given.
type arguments map[string]any

func argument[T any](a arguments, name string) T {
	value, _ := a[name].(T)
	return value
}

// readArguments takes what is clear, however it is spelt. It refuses the rest, since to pass it over would do something else than was meant.
func readArguments(t *tool, raw jsonx.Raw) (arguments, error) {
	var given map[string]any
	if len(raw) > 0 && jsonx.Unmarshal(raw, &given) != nil {
		return nil, t.misuse("its arguments must be a JSON object")
	}
	args := arguments{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if given[key] == nil || given[key] == "" {
			continue
		}
		value := given[key]
		if ms, isNumber := value.(float64); isNumber && sameName(key, "timeout_ms") {
			key, value = "timeout_seconds", ms/1000
		}
		i := slices.IndexFunc(t.parameters, func(p parameter) bool { return p.answersTo(key) })
		if i < 0 {
			return nil, t.misuse("it has no argument %.60q", key)
		}
		p := t.parameters[i]
		converted, fits := convert(value, p.kind)
		switch {
		case !fits:
			return nil, t.misuse("%s cannot be %.60s", p.name, jsonx.Must(value))
		case args[p.name] != nil:
			return nil, t.misuse("%s is given twice", p.name)
		}
		args[p.name] = converted
	}
	for _, p := range t.parameters {
		if p.required && strings.TrimSpace(argument[string](args, p.name)) == "" {
			return nil, t.misuse("%s is missing", p.name)
		}
	}
	return args, nil
}

func (p *parameter) answersTo(key string) bool {
	return sameName(key, p.name) || slices.ContainsFunc(p.aliases, func(alias string) bool { return sameName(key, alias) })
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

func convert(value any, kind string) (converted any, fits bool) {
	items, isList := value.([]any)
	if _, isObject := value.(map[string]any); isObject || isList && kind != "array" {
		return nil, false
	}
	text := fmt.Sprint(value)
	switch kind {
	case "boolean":
		flag, err := strconv.ParseBool(text)
		return flag, err == nil
	case "number", "integer":
		number, err := strconv.ParseFloat(text, 64)
		return min(number, 1<<30), err == nil && number >= 0
	case "array":
		if isList {
			text = strings.Trim(fmt.Sprint(items), "[]")
		}
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` ,"[]`, r) }), true
	}
	return text, true
}

// misuse says what is wrong with a call, and what a right one looks like.
func (t *tool) misuse(format string, args ...any) error {
	shapes := make([]string, len(t.parameters))
	for i, p := range t.parameters {
		shapes[i] = p.name + "?: " + p.kind
		if p.required {
			shapes[i] = p.name + ": " + p.kind
		}
	}
	return fmt.Errorf("%s did nothing: %s. It takes {%s}", t.name, fmt.Sprintf(format, args...), strings.Join(shapes, ", "))
}

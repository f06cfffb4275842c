package claude

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// leaveEmpty is the answer that skips a field which is not required.
const leaveEmpty = "Leave empty"

// field is one value that an MCP server asks for.
type field struct {
	name     string
	required bool
	schema
	// problem is what was wrong with the last answer.
	problem error
}

// schema is as much of JSON Schema as MCP allows in a form.
type schema struct {
	Type        string    `json:"type"`
	Title       string    `json:"title"`
	Description string    `json:"description"`
	Format      string    `json:"format"`
	Default     jsonx.Raw `json:"default"`

	Const     string   `json:"const"`
	Enum      []string `json:"enum"`
	EnumNames []string `json:"enumNames"`
	OneOf     []schema `json:"oneOf"`
	AnyOf     []schema `json:"anyOf"`
	Items     *schema  `json:"items"`

	Minimum   *float64 `json:"minimum"`
	Maximum   *float64 `json:"maximum"`
	MinLength *float64 `json:"minLength"`
	MaxLength *float64 `json:"maxLength"`
	MinItems  *float64 `json:"minItems"`
	MaxItems  *float64 `json:"maxItems"`
}

type choice struct {
	label string
	value any
}

// choices is empty for a field that takes free text.
func (s *schema) choices() (all []choice) {
	switch {
	case s.Type == "boolean":
		return []choice{{"Yes", true}, {"No", false}}
	case s.Items != nil:
		return s.Items.choices()
	}
	for i, value := range s.Enum {
		all = append(all, choice{value, value})
		if i < len(s.EnumNames) {
			all[i].label = s.EnumNames[i]
		}
	}
	for _, option := range slices.Concat(s.OneOf, s.AnyOf) {
		all = append(all, choice{cmp.Or(option.Title, option.Const), option.Const})
	}
	return all
}

func (f *field) question() messages.Question {
	q := messages.Question{Question: because(cmp.Or(f.Title, f.name), f.Description), MultiSelect: f.Type == "array"}
	hint := cmp.Or(f.Format, map[string]string{"integer": "a whole number", "number": "a number"}[f.Type])
	if f.problem != nil {
		hint = f.problem.Error()
	}
	if hint != "" {
		q.Question += " (" + hint + ")"
	}
	for _, c := range f.choices() {
		q.Options = append(q.Options, messages.Choice{Label: c.label})
	}
	if usual := lenient[string](f.Default); q.Options == nil && usual != "" {
		q.Options = append(q.Options, messages.Choice{Label: usual, Description: "the default"})
	}
	// A terminal takes a number that is typed for that of a choice, so a field of numbers offers none.
	switch numeric := f.Type == "integer" || f.Type == "number"; {
	case f.required:
	case numeric:
		q.Question += " (or - for none)"
	default:
		q.Options = append(q.Options, messages.Choice{Label: leaveEmpty})
	}
	return q
}

// read gives the value that an answer stands for, which is nil for a field that is left empty.
func (f *field) read(answer string) (any, error) {
	answer = strings.TrimSpace(answer)
	switch choices := f.choices(); {
	case !f.required && (answer == "" || answer == "-" || answer == leaveEmpty):
		return nil, nil
	case answer == "":
		return nil, errors.New("this needs an answer")
	case f.Type == "array":
		values, err := pickSeveral(choices, answer)
		return values, cmp.Or(err, within(float64(len(values)), f.MinItems, f.MaxItems, " choices"))
	case choices != nil:
		if i := slices.IndexFunc(choices, func(c choice) bool { return strings.EqualFold(c.label, answer) || c.value == answer }); i >= 0 {
			return choices[i].value, nil
		}
		return nil, errNoChoice
	case f.Type == "integer":
		n, err := strconv.ParseInt(answer, 10, 64)
		if err != nil {
			return nil, errors.New("it must be a whole number")
		}
		return n, within(float64(n), f.Minimum, f.Maximum, "")
	case f.Type == "number":
		n, err := strconv.ParseFloat(answer, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, errors.New("it must be a number")
		}
		return n, within(n, f.Minimum, f.Maximum, "")
	}
	return answer, within(float64(utf8.RuneCountInString(answer)), f.MinLength, f.MaxLength, " characters")
}

var errNoChoice = errors.New("it must be among the choices")

// pickSeveral reads labels that are joined by commas, and may hold commas too.
func pickSeveral(choices []choice, answer string) (values []any, err error) {
	choices = slices.SortedStableFunc(slices.Values(choices), func(a, b choice) int { return cmp.Compare(len(b.label), len(a.label)) })
	for rest := answer + ","; rest != ""; {
		i := slices.IndexFunc(choices, func(c choice) bool { return strings.HasPrefix(rest, c.label+",") })
		if i < 0 {
			return nil, errNoChoice
		}
		values, rest = append(values, choices[i].value), strings.TrimSpace(rest[len(choices[i].label)+1:])
	}
	return values, nil
}

func within(n float64, least, most *float64, unit string) error {
	switch {
	case least != nil && n < *least:
		return fmt.Errorf("it must be at least %s%s", strconv.FormatFloat(*least, 'f', -1, 64), unit)
	case most != nil && n > *most:
		return fmt.Errorf("it must be at most %s%s", strconv.FormatFloat(*most, 'f', -1, 64), unit)
	}
	return nil
}

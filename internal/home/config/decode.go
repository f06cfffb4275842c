package config

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tailscale/hujson"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

const maxMilliseconds = math.MaxInt64 / int64(time.Millisecond)

// decoder lays a file over settings. It keeps the first error, and every warning.
type decoder struct {
	settings Settings
	warnings []string
	err      error
}

// field is a value in the file, with the path of keys that leads to it.
type field struct {
	key   string
	value hujson.ValueTrimmed
}

func (d *decoder) file(data []byte) {
	root, err := parse(data)
	if err != nil {
		d.err = err
		return
	}
	s := &d.settings
	for name, f := range d.members(field{value: root.Value}) {
		switch name {
		case "harnesses":
			for id, entry := range d.members(f) {
				if id == "" || strings.ContainsFunc(id, unicode.IsControl) {
					d.fail(entry.key, "a harness needs a printable name")
				}
				s.Harnesses[id] = d.harness(entry)
			}
		case "defaultHarness":
			if id := d.text(f); id != "" {
				s.DefaultHarness = id
			}
		case "permissionPolicy":
			s.PermissionPolicy = oneOf(d, f, messages.Policies()...)
		case "agentStartTimeoutMs":
			s.AgentStartTimeout = d.milliseconds(f, 1)
		case "websocket":
			s.WebSocket = d.websocket(f)
		case "fleet":
			s.Fleet = d.fleet(f)
		case "webRoots":
			s.WebRoots = d.folders(f)
		case "maxAgents":
			s.MaxAgents = d.limit(f)
		case "maxConnections":
			s.MaxConnections = d.limit(f)
		case "metrics":
			s.Metrics = d.flag(f)
		case "cancelTimeoutMs":
			s.CancelTimeout = d.milliseconds(f, 1)
		case "agentIdleTimeoutMs":
			s.AgentIdleTimeout = d.milliseconds(f, 0)
		case "agentGraceMs":
			s.AgentGrace = d.milliseconds(f, 0)
		case "dailyBudgetUsd":
			s.DailyBudgetUSD = d.dollars(f)
		case "onLimit":
			s.OnLimit = oneOf(d, f, messages.OnLimits()...)
		case "quotaReserve":
			s.QuotaReserve = d.share(f)
		case "stallTimeoutMs":
			s.StallTimeout = d.milliseconds(f, 0)
		case "agentTools":
			s.AgentTools = d.flag(f)
		case "maxHelpers":
			s.MaxHelpers = d.limit(f)
		case "maxTeamDepth":
			s.MaxTeamDepth = d.limit(f)
		case "loopMessages":
			s.LoopMessages = int(d.wholeNumber(f, "a number", 0, maxLoopMessages))
		case "loopWindowMs":
			s.LoopWindow = d.milliseconds(f, 1)
		case "notify":
			s.Notify = d.targets(f)
		default:
			d.warn(f.key, "unknown key, ignored")
		}
	}
}

func (d *decoder) harness(entry field) messages.Harness {
	var h messages.Harness
	for name, f := range d.members(entry) {
		switch name {
		case "kind":
			h.Kind = oneOf(d, f, messages.KindACP, messages.KindClaude)
		case "argv":
			h.Argv = d.texts(f)
		case "env":
			h.Env = d.environment(f)
		case "family":
			h.Family = d.text(f)
		case "model":
			h.Model = d.text(f)
		case "models":
			h.Models = d.texts(f)
		case "effort":
			h.Effort = d.text(f)
		case "policy":
			h.Policy = oneOf(d, f, messages.Policies()...)
		case "fallback":
			h.Fallback = d.text(f)
		case "description":
			h.Description = d.text(f)
		default:
			d.warn(f.key, "unknown key, ignored")
		}
	}
	switch {
	case len(h.Argv) == 0 || h.Argv[0] == "":
		d.fail(entry.key+".argv", `must name the program to run, such as ["claude"]`)
	case h.Kind == "" && filepath.Base(h.Argv[0]) == claude:
		d.warn(entry.key+".kind", `the default is "acp", but Claude Code needs "claude-stdio"`)
	}
	return h
}

func (d *decoder) environment(object field) map[string]string {
	env := map[string]string{}
	for name, f := range d.members(object) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			d.fail(f.key, "is not the name of a variable")
		}
		env[name] = d.text(f)
	}
	return env
}

// checkReferences checks the harnesses that the file names against all that there are.
// A known agent may be named while it is not installed: starting it then says how to get it.
func (d *decoder) checkReferences(all Settings) {
	check := func(key, name string) {
		if _, _, err := all.Resolve(name); err != nil && installHintFor(name) == "" {
			d.fail(key, err.Message)
		}
	}
	if d.settings.DefaultHarness == all.DefaultHarness {
		check("defaultHarness", all.DefaultHarness)
	}
	for _, id := range slices.Sorted(maps.Keys(d.settings.Harnesses)) {
		if fallback := d.settings.Harnesses[id].Fallback; fallback != "" {
			check(join("harnesses", id)+".fallback", fallback)
		}
	}
}

// members yields an object's members. A null, as the object or in it, counts as left out.
func (d *decoder) members(f field) iter.Seq2[string, field] {
	return func(yield func(string, field) bool) {
		object, ok := f.value.(*hujson.Object)
		if !ok {
			if f.value.Kind() != 'n' {
				d.wrongType(f, "an object")
			}
			return
		}
		seen := map[string]bool{}
		for _, member := range object.Members {
			if member.Value.Value.Kind() == 'n' {
				continue
			}
			literal, _ := member.Name.Value.(hujson.Literal)
			name := literal.String()
			key := join(f.key, name)
			if seen[name] {
				d.warn(key, "given twice; the later value wins")
			}
			seen[name] = true
			if !yield(name, field{key, member.Value.Value}) {
				return
			}
		}
	}
}

// join extends a path of keys, quoting a name that would not read well in a message.
func join(path, name string) string {
	if quoted := strconv.Quote(name); name == "" || len(quoted) != len(name)+2 || strings.ContainsAny(name, ". ") {
		name = quoted
	}
	if path == "" {
		return name
	}
	return path + "." + name
}

func (d *decoder) text(f field) string {
	literal, ok := f.value.(hujson.Literal)
	if !ok || literal.Kind() != '"' {
		d.wrongType(f, "a string")
		return ""
	}
	text := literal.String()
	if strings.Contains(text, "\x00") {
		d.fail(f.key, "must not hold a NUL character")
	}
	return text
}

func (d *decoder) texts(f field) []string {
	array, ok := f.value.(*hujson.Array)
	if !ok {
		d.wrongType(f, "an array of strings")
		return nil
	}
	var texts []string
	for i, element := range array.Elements {
		texts = append(texts, d.text(field{fmt.Sprintf("%s[%d]", f.key, i), element.Value}))
	}
	return texts
}

func oneOf[T ~string](d *decoder, f field, allowed ...T) T {
	value := T(d.text(f))
	if !slices.Contains(allowed, value) {
		d.fail(f.key, fmt.Sprintf("must be one of %q, not %.80q", allowed, value))
	}
	return value
}

func (d *decoder) milliseconds(f field, least int64) time.Duration {
	return time.Duration(d.wholeNumber(f, "a number of milliseconds", least, maxMilliseconds)) * time.Millisecond
}

func (d *decoder) wholeNumber(f field, want string, least, most int64) int64 {
	fits := func(n float64) bool { return n == math.Trunc(n) && n >= float64(least) && n <= float64(most) }
	return int64(d.number(f, want, fmt.Sprintf("a whole number from %d to %d", least, most), fits))
}

// number says what it wants of a value of another type, and the bounds to a number that does not fit.
func (d *decoder) number(f field, want, bounds string, fits func(float64) bool) float64 {
	literal, ok := f.value.(hujson.Literal)
	if !ok || literal.Kind() != '0' {
		d.wrongType(f, want)
		return 0
	}
	n, _ := strconv.ParseFloat(string(literal), 64) // too large a number reads as infinity
	if !fits(n) {
		d.fail(f.key, fmt.Sprintf("must be %s, not %.80s", bounds, literal))
		return 0
	}
	return n
}

// wrongType names the type that was found and not the value, which may be a secret.
func (d *decoder) wrongType(f field, want string) {
	found := map[hujson.Kind]string{
		'n': "null", 't': "true", 'f': "false", '"': "a string", '0': "a number", '{': "an object", '[': "an array",
	}[f.value.Kind()]
	key := f.key
	if key == "" {
		key = "the top level"
	}
	d.fail(key, fmt.Sprintf("must be %s, not %s", want, found))
}

func (d *decoder) fail(key, cause string) {
	if d.err == nil {
		d.err = fmt.Errorf("%s: %s", key, cause)
	}
}

func (d *decoder) warn(key, cause string) { d.warnings = append(d.warnings, key+": "+cause) }

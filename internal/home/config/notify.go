package config

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tailscale/hujson"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The bounds of notify. A size is that of a command's words, of a URL or of all headers, in bytes.
const (
	maxTargets    = 16
	maxTargetSize = 16 << 10
)

// Target is one entry of notify. It has a Command or a URL. All but On may hold secrets, so no error quotes them.
type Target struct {
	Command []string
	URL     string
	Headers map[string]string
	// On lists the events that it takes.
	On []string
}

// Name tells the target at this place of the list from the others, and holds no secret.
func (t Target) Name(place int) string {
	what := ""
	if u, err := url.Parse(t.URL); err == nil && t.URL != "" {
		what = u.Host
	} else if words := strings.Fields(t.Command[0]); len(words) > 0 { // it may be a whole command line, by mistake
		what = filepath.Base(words[0])
	}
	return fmt.Sprintf("notify[%d] %.80s", place, what)
}

func (d *decoder) targets(list field) (targets []Target) {
	entries := d.elements(list, `an array of targets, such as [{"command": ["my-script"]}]`)
	if len(entries) > maxTargets {
		d.fail(list.key, fmt.Sprintf("has %d targets, and the limit is %d", len(entries), maxTargets))
	}
	for _, entry := range entries {
		targets = append(targets, d.target(entry))
	}
	return targets
}

func (d *decoder) elements(f field, want string) (elements []field) {
	array, ok := f.value.(*hujson.Array)
	if !ok {
		d.wrongType(f, want)
		return nil
	}
	for i, element := range array.Elements {
		elements = append(elements, field{fmt.Sprintf("%s[%d]", f.key, i), element.Value})
	}
	return elements
}

func (d *decoder) target(entry field) Target {
	t := Target{On: messages.AlertEvents()}
	for name, f := range d.members(entry) {
		switch name {
		case "command":
			t.Command = d.command(f)
		case "url":
			t.URL = d.address(f)
		case "headers":
			t.Headers = d.headers(f)
		case "on":
			t.On = d.events(f)
		default:
			d.warn(f.key, "unknown key, ignored")
		}
	}
	switch {
	case (t.Command == nil) == (t.URL == ""):
		d.fail(entry.key, `must have either "command" or "url"`)
	case t.Headers != nil && t.URL == "":
		d.fail(entry.key+".headers", `go with "url", not with "command"`)
	}
	return t
}

func (d *decoder) command(f field) []string {
	argv := d.texts(f)
	if len(argv) == 0 || argv[0] == "" {
		d.fail(f.key, `must name the program to run, and then its arguments, such as ["my-script", "--loud"]`)
	}
	d.bound(f, len(strings.Join(argv, " ")))
	return argv
}

func (d *decoder) address(f field) string {
	text := strings.TrimSpace(d.text(f))
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		d.fail(f.key, "must be a URL that begins with https:// or http://")
	}
	d.bound(f, len(text))
	return text
}

var headerName = lazy.Regexp(`^[A-Za-z0-9_.-]+$`)

func (d *decoder) headers(object field) map[string]string {
	headers, size := map[string]string{}, 0
	for name, f := range d.members(object) {
		switch value := d.text(f); {
		case !headerName().MatchString(name): // it may be a whole header, with its secret
			d.fail(object.key, `each key must be a header's name alone, as in {"Authorization": "Bearer …"}`)
		case strings.ContainsFunc(value, unicode.IsControl):
			d.fail(f.key, "must be one line, with no control character")
		default:
			headers[name], size = value, size+len(name)+len(value)
		}
	}
	d.bound(object, size)
	return headers
}

func (d *decoder) events(list field) (events []string) {
	for _, f := range d.elements(list, `an array of events, such as ["permission", "failed"]`) {
		events = append(events, oneOf(d, f, messages.AlertEvents()...))
	}
	if len(events) == 0 {
		d.fail(list.key, "must name an event; leave it out for all of them")
	}
	return slices.Compact(slices.Sorted(slices.Values(events)))
}

func (d *decoder) bound(f field, size int) {
	if size > maxTargetSize {
		d.fail(f.key, fmt.Sprintf("has %d bytes, and the limit is %d", size, maxTargetSize))
	}
}

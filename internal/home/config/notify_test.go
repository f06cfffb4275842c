package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTargetsAreCommandsOrURLs(t *testing.T) {
	targets := load(t, withFile(t, `{"notify": [
		{"command": ["/bin/tell", "SECRET"]},
		{"url": " HTTPS://me:SECRET@ntfy.example:8443/SECRET?SECRET", "headers": {"X-Key": "SECRET"}, "on": ["failed", "done", "failed"]},
	]}`)).Notify
	assert.Equal(t, []Target{
		{Command: []string{"/bin/tell", "SECRET"}, On: messages.AlertEvents()},
		{URL: "HTTPS://me:SECRET@ntfy.example:8443/SECRET?SECRET", Headers: map[string]string{"X-Key": "SECRET"}, On: []string{"done", "failed"}},
	}, targets)
	assert.Equal(t, []string{"notify[0] tell", "notify[1] ntfy.example:8443"}, []string{targets[0].Name(0), targets[1].Name(1)})
}

func TestABadTargetIsNamedAndNotQuoted(t *testing.T) {
	const url = `"url": "https://a.example/SECRET"`
	for entry, want := range map[string]string{
		`"https://a.example/SECRET"`:        "notify[1]: must be an object",
		`null`:                              `notify[1]: must have either "command" or "url"`,
		`{"command": ["a"],` + url + `}`:    `notify[1]: must have either`,
		`{"command": "tell SECRET"}`:        "notify[1].command: must be an array of strings",
		`{"command": []}`:                   "notify[1].command: must name the program",
		`{"command": ["a", 1]}`:             "notify[1].command[1]: must be a string",
		`{"command": ["a"], "headers": {}}`: "notify[1].headers: go with",
		`{"url": "a.example/SECRET"}`:       "notify[1].url: must be a URL",
		`{"url": "file:///SECRET"}`:         "notify[1].url: must be a URL",
		`{"url": "http://a b/SECRET"}`:      "notify[1].url: must be a URL",
		`{"url": "http://a/` + strings.Repeat("SECRET", 3000) + `"}`: "notify[1].url: has 18009 bytes, and the limit is 16384",
		`{` + url + `, "headers": {"Key: SECRET": ""}}`:              "notify[1].headers: each key must be",
		`{` + url + `, "headers": {"Key": "SECRET\r\nMore: x"}}`:     "notify[1].headers.Key: must be one line",
		`{` + url + `, "on": "done"}`:                                "notify[1].on: must be an array of events",
		`{` + url + `, "on": []}`:                                    "notify[1].on: must name an event",
		`{` + url + `, "on": ["done", "finished"]}`:                  "notify[1].on[1]: must be one of",
		strings.Repeat(`{`+url+`},`, maxTargets):                     "notify: has 17 targets, and the limit is 16",
	} {
		source := withFile(t, `{"notify": [{"command": ["a"]}, `+entry+`]}`)
		_, _, err := source.Load()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

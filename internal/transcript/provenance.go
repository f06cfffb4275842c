package transcript

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var (
	messageOpening = lazy.Regexp(`^\[cmux agent message(?: \(\d+ of \d+\))?\] from `)
	digestHeader   = lazy.Regexp(`^\[agent message (\d+) of (\d+)\] from `)
)

// fields is a JSON object that others wrote, in which a value of the wrong type counts as missing.
type fields map[string]jsonx.Raw

// fieldsOf is nil for no value and for null.
func fieldsOf(raw jsonx.Raw) fields {
	var f fields
	if len(raw) > 0 && jsonx.Unmarshal(raw, &f) != nil {
		return fields{}
	}
	return f
}

func (f fields) text(key string) string { return jsonx.Lenient[string](f[key]) }

// name is the first of the keys' values that is not blank.
func (f fields) name(keys ...string) string {
	for _, key := range keys {
		if s := strings.TrimSpace(f.text(key)); s != "" {
			return s
		}
	}
	return ""
}

// read gives the parts of a prompt with this provenance, or nil if it names no sender.
func (f fields) read(text string, ctx Context) []messages.Part {
	var from string
	switch f.text("kind") {
	case "agent_message":
		from, text = f.name("fromName", "from"), f.opened(text)
	case "session_message", "subsession_message":
		from = f.name("fromShortName", "fromName", "from")
	case "agent_digest":
		return f.digest(text, ctx)
	}
	if from == "" {
		return nil
	}
	part := ctx.signed(from, text)
	// The daemon itself gave a session's id. Any other address is one only if such a chat is there.
	if id := addressed(f.text("from")); f.text("kind") == "session_message" || ctx.has(id) {
		part.FromID = id
	}
	return []messages.Part{part}
}

// opened takes an agent message out of its envelope.
func (f fields) opened(text string) string {
	id := f.text("msgId")
	if f.text("kind") != "agent_message" || id == "" || !messageOpening().MatchString(text) {
		return text
	}
	inner, closed := strings.CutSuffix(text, "\n--- end of message "+id+" ---")
	if _, body, ok := strings.Cut(inner+"\n", "\n---\n"); ok && closed {
		return strings.TrimSpace(body)
	}
	return text
}

func (f fields) entries() []fields {
	var raws []jsonx.Raw
	if jsonx.Unmarshal(f["messages"], &raws) != nil {
		return nil
	}
	entries := make([]fields, len(raws))
	for i, raw := range raws {
		entries[i] = fieldsOf(raw)
	}
	return entries
}

func (f fields) digest(text string, ctx Context) []messages.Part {
	parts := splitDigest(text)
	entries := f.entries()
	for i, part := range parts {
		body := strings.TrimSpace(part.Body)
		if i < len(entries) {
			body = fieldsOf(entries[i]["provenance"]).opened(body)
		}
		parts[i] = ctx.signed(part.From, body)
	}
	if parts != nil {
		return parts
	}
	if from := senderList(f.senders()); from != "" {
		return []messages.Part{ctx.agent(from, text)}
	}
	return nil
}

// splitDigest cuts at the headers that are due. Others are quoted in a body.
func splitDigest(text string) []messages.Part {
	var parts []messages.Part
	var total string
	start, at := 0, 0
	for line := range strings.Lines(text) {
		at += len(line)
		if m := digestHeader().FindStringSubmatch(line); m != nil {
			i, _ := strconv.Atoi(m[1])
			from, n := strings.TrimSpace(line[len(m[0]):]), strings.TrimLeft(m[2], "0")
			if from != "" && i == len(parts)+1 && (i == 1 || n == total) {
				parts, total, start = append(parts, messages.Part{From: from}), n, at
			}
		}
		if parts != nil {
			parts[len(parts)-1].Body = text[start:at]
		}
	}
	return parts
}

func (f fields) senders() (names []string) {
	for _, entry := range f.entries() {
		if name := entry.name("from"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (f fields) digestLine(parts []messages.Part) string {
	names := f.senders()
	if names == nil {
		for _, part := range parts {
			names = append(names, part.From)
		}
	}
	return fmt.Sprintf("%s: %d messages", senderList(names), len(parts))
}

func senderList(names []string) string {
	const named = 3
	var distinct []string
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			seen[name], distinct = true, append(distinct, name)
		}
	}
	if len(distinct) > named {
		return fmt.Sprintf("%s +%d", strings.Join(distinct[:named], ", "), len(distinct)-named)
	}
	return strings.Join(distinct, ", ")
}

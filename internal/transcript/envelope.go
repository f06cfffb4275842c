package transcript

import (
	"slices"
	"strings"
)

// object is a JSON object with no key twice.
type object map[string]value

// object is nil if v is none.
func (v value) object() object {
	if !v.is("{") {
		return nil
	}
	o := object{}
	for pair := range slices.Chunk(v.items(), 2) {
		key, _ := pair[0].text()
		if o[key] != nil {
			return nil
		}
		o[key] = pair[1]
	}
	return o
}

func (o object) only(keys ...string) bool {
	for key := range o {
		if !slices.Contains(keys, key) {
			return false
		}
	}
	return true
}

func (o object) nullOrMissing(key string) bool { return o[key] == nil || o[key].is("null") }

// unwrapping collects an envelope's texts. Each method says whether its value has the shape.
type unwrapping struct {
	texts  []string
	failed bool
}

// unwrap gives an envelope's texts, provided that they are all it says.
func unwrap(v value) (texts string, failed, ok bool) {
	var u unwrapping
	if !u.shape(v, 0) {
		return "", false, false
	}
	texts = strings.Join(u.texts, "\n\n")
	return texts, u.failed, strings.TrimSpace(texts) != ""
}

func (u *unwrapping) shape(v value, results int) bool {
	if v.is("[") {
		return u.blocks(v)
	}
	switch o := v.object(); {
	case o["type"] != nil:
		return u.block(o, 0)
	case o["content"] != nil:
		u.failed = o["isError"].is("true")
		return o.only("content", "isError", "_meta", "structuredContent") && o.nullOrMissing("structuredContent") && u.blocks(o["content"])
	case o["output"] != nil:
		u.failed = exitedBadly(o["metadata"])
		return o.only("output", "metadata") && o["metadata"].is("{") && u.text(o["output"])
	case !o.only("result", "error", "_meta", "jsonrpc", "id") || o["id"] != nil && o["jsonrpc"] == nil:
		return false
	case o.nullOrMissing("error"):
		return results < maxEnvelopes && o["result"] != nil && (u.text(o["result"]) || u.shape(o["result"], results+1))
	default:
		u.failed = true
		detail := o["error"].object()
		return o.nullOrMissing("result") && (u.text(o["error"]) || detail.only("message", "code") && u.text(detail["message"]))
	}
}

func (u *unwrapping) blocks(v value) bool {
	if !v.is("[") {
		return false
	}
	for _, item := range v.items() {
		if !u.block(item.object(), 0) {
			return false
		}
	}
	return true
}

func (u *unwrapping) block(o object, wrappers int) bool {
	kind, _ := o["type"].text()
	if !o.only("type", kind, "annotations", "_meta") {
		return false
	}
	return kind == "text" && u.text(o["text"]) ||
		kind == "content" && wrappers < maxEnvelopes && u.block(o["content"].object(), wrappers+1)
}

func (u *unwrapping) text(v value) bool {
	text, ok := v.text()
	if ok {
		u.texts = append(u.texts, text)
	}
	return ok
}

func exitedBadly(metadata value) bool {
	if !metadata.is("{") {
		return false
	}
	for pair := range slices.Chunk(metadata.items(), 2) {
		if key, _ := pair[0].text(); key == "exit_code" && pair[1][0].isNumber() {
			if digits, _ := decimal(pair[1][0].text); digits != "" {
				return true
			}
		}
	}
	return false
}

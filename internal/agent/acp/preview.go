package acp

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// These bound the content of a call whose diffs are looked for in their files.
const (
	maxPlacedItems = 100
	maxPlacedBytes = 2 << 20
)

const notNew = "The file exists, and the agent does not say what becomes of its text"

// Preview gives the work that finds the places of a call's diffs in their files, or nil for an event that has none.
// ACP does not say whether a diff's texts are whole files.
func Preview(event agent.Event) func(edit.Reader) agent.Event {
	switch e := event.(type) {
	case agent.PermissionAsked:
		if items := withDiffs(e.Request.ToolCall.Content); items != nil {
			return func(read edit.Reader) agent.Event {
				asked := e
				asked.Request.ToolCall.Content = jsonx.Must(placed(items, read, true))
				return asked
			}
		}
	case agent.Update:
		if e.Kind != record.KindToolCall && e.Kind != record.KindToolCallUpdate || !bytes.Contains(e.Body, []byte(`"diff"`)) {
			return nil
		}
		body := jsonx.Fields(e.Body)
		if items := withDiffs(body["content"]); items != nil {
			return func(read edit.Reader) agent.Event {
				body["content"] = jsonx.Must(placed(items, read, false))
				update := e // to change e itself would put it on the heap, for every chunk
				update.Body = jsonx.Must(body)
				return update
			}
		}
	}
	return nil
}

func withDiffs(content jsonx.Raw) []jsonx.Raw {
	items, more := jsonx.Items(content, maxPlacedItems)
	if more || len(content) > maxPlacedBytes || !slices.ContainsFunc(items, func(item jsonx.Raw) bool { return string(jsonx.Fields(item)["type"]) == `"diff"` }) {
		return nil
	}
	return items
}

// placed adds to each diff what its file tells. Only while the call is asked about is that sure to be the file from before.
func placed(items []jsonx.Raw, read edit.Reader, asked bool) (content []jsonx.Raw) {
	grown := map[string]int{}
	for _, item := range items {
		d, isDiff := edit.Read(item)
		switch {
		case !isDiff:
		case asked && (d.OldText == nil || *d.OldText == ""):
			if file, err := read(d.Path); err == nil && file != "" {
				item = withPlace(item, edit.Place{Note: notNew})
			} else if err != nil && !errors.Is(err, edit.ErrMissing) {
				item = withPlace(item, edit.Place{Note: edit.Unread(err)})
			}
		case d.OldText != nil:
			file, _ := read(d.Path) // one that cannot be read places nothing
			if place := find(file, *d.OldText, d.NewText, grown[d.Path], asked); place != (edit.Place{}) {
				item = withPlace(item, place)
			}
			grown[d.Path] += strings.Count(d.NewText, "\n") - strings.Count(*d.OldText, "\n")
		}
		content = append(content, item)
	}
	return content
}

// find places a change in a file from before or after it. grown counts the lines that the changes above it add.
func find(file, oldText, newText string, grown int, before bool) edit.Place {
	oldAt, newAt := lineOf(file, oldText), lineOf(file, newText)
	// Where one text holds the other, the longer one tells.
	switch isNew := !before && newAt > 0 && (!strings.Contains(file, oldText) || strings.Contains(newText, oldText)); {
	case isNew && newAt > grown:
		return edit.Place{OldLine: newAt - grown, NewLine: newAt}
	case !isNew && oldAt > 0 && oldAt+grown > 0 && (before || newAt == 0 || strings.Contains(oldText, newText)):
		return edit.Place{OldLine: oldAt, NewLine: oldAt + grown}
	}
	return edit.Place{}
}

// lineOf is 0 unless the file has the text exactly once.
func lineOf(file, text string) int {
	at := strings.Index(file, text)
	if text == "" || at < 0 || at != strings.LastIndex(file, text) {
		return 0
	}
	return 1 + strings.Count(file[:at], "\n")
}

// withPlace keeps all that the agent wrote.
func withPlace(item jsonx.Raw, place edit.Place) jsonx.Raw {
	diff, meta := jsonx.Fields(item), fields{}
	maps.Copy(meta, jsonx.Fields(diff["_meta"]))
	meta["acpmux"] = jsonx.Must(place)
	diff["_meta"] = jsonx.Must(meta)
	return jsonx.Must(diff)
}

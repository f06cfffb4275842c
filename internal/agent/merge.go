package agent

import "strings"

// MaxMerged stops the merging of text chunks, in bytes, so that pages stay near the size asked for.
const MaxMerged = 64 << 10

// Merge joins the chunks of plain text that follow each other, in place.
func Merge(events []Event) []Event {
	merged := events[:0]
	for len(events) > 0 {
		event, taken := events[0], 1
		for size := 0; taken < len(events) && continues(event, events[taken]); taken++ {
			if size += len(events[taken-1].(Update).Text); size >= MaxMerged {
				break
			}
		}
		if taken > 1 {
			event = join(events[:taken])
		}
		merged, events = append(merged, event), events[taken:]
	}
	return merged
}

func continues(first, next Event) bool {
	a, isUpdate := first.(Update)
	b, isToo := next.(Update)
	return isUpdate && isToo && a.Kind == b.Kind && a.Body == nil && a.Meta == nil && b.Body == nil && b.Meta == nil
}

func join(chunks []Event) Update {
	var text strings.Builder
	for _, chunk := range chunks {
		text.WriteString(chunk.(Update).Text)
	}
	joined := chunks[0].(Update)
	joined.Text = text.String()
	return joined
}

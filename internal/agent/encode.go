package agent

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// Events are encoded as fields that each have their length in front: a name and its JSON, or for
// an [Update], which is nearly all of them, an empty name and its own fields, which need no escaping.

// Unknown stands for an event of a later build. It keeps the count of events right.
type Unknown struct{}

func (Unknown) event() {}

// AppendEvents appends what [DecodeEvents] reads.
func AppendEvents(dst []byte, events []Event) []byte {
	for _, event := range events {
		u, ok := event.(Update)
		if !ok {
			value, err := jsonx.MarshalSparse(event)
			if err != nil {
				panic(err)
			}
			dst = appendField(appendField(dst, nameOfEvent(event)), value)
			continue
		}
		size := len(u.Kind) + len(u.Text) + len(u.Body) + len(u.Meta) + len(u.Subagent) + 5*lengthSize
		dst = binary.BigEndian.AppendUint32(appendField(slices.Grow(dst, size+2*lengthSize), ""), uint32(size))
		dst = appendField(appendField(dst, u.Kind), u.Text)
		dst = appendField(appendField(appendField(dst, u.Body), u.Meta), u.Subagent)
	}
	return dst
}

func nameOfEvent(event Event) string {
	for name, kind := range eventKinds {
		if reflect.TypeOf(kind) == reflect.TypeOf(event) {
			return name
		}
	}
	panic(fmt.Sprintf("the table of events has no %T", event))
}

// DecodeEvents gives events that share data.
func DecodeEvents(data []byte) (events []Event, err error) {
	for rest := fields(data); len(rest) > 0; {
		name, value := rest.next(), fields(rest.next())
		if len(name) == 0 {
			events = append(events, Update{
				Kind: string(value.next()), Text: string(value.next()), Body: value.next(), Meta: value.next(), Subagent: string(value.next()),
			})
			continue
		}
		kind, known := eventKinds[string(name)]
		if !known {
			events = append(events, Unknown{})
			continue
		}
		event := reflect.New(reflect.TypeOf(kind))
		if err := jsonx.Borrow(value, event.Interface()); err != nil {
			return nil, fmt.Errorf("the event %s: %w", name, err)
		}
		events = append(events, event.Elem().Interface().(Event))
	}
	return events, nil
}

const lengthSize = 4

func appendField[Text ~string | ~[]byte](dst []byte, field Text) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(field))), field...)
}

type fields []byte

// next is nil for a field that is empty or missing.
func (f *fields) next() []byte {
	if len(*f) < lengthSize {
		*f = nil
		return nil
	}
	rest := (*f)[lengthSize:]
	size := min(int(binary.BigEndian.Uint32(*f)), len(rest))
	*f = rest[size:]
	if size == 0 {
		return nil
	}
	return rest[:size:size]
}

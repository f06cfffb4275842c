package release

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/sample"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
)

// addProtocol adds every method and notification, with the fields of what they carry.
func (s surface) addProtocol() {
	for _, name := range wire.Names() {
		method, _ := wire.Lookup(name)
		s.add("method %s", name)
		s.addType("params "+name, method.Request())
		s.addType("result "+name, method.Result())
	}
	for _, name := range wire.NoteNames() {
		s.add("notification %s", name)
		s.addType("notification "+name, wire.NoteNamed(name).Event())
	}
}

// addType fills every field of a value and encodes it, so that it is the encoder that names the fields.
func (s surface) addType(prefix string, pointer any) {
	s.addFields(prefix, "", jsonx.Lenient[any](jsonx.Must(sample.Fill(pointer))))
}

package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gzuidhof/tygo/tygo"

	"github.com/acpmux-actors/acpmux-actors/internal/wire"
)

func writePage(path string) error {
	var tables strings.Builder
	tables.WriteString(notice + "\nexport interface Meta<T> {\n  acpmux: T;\n}\n\nexport interface Methods {\n")
	for _, m := range methods() {
		fmt.Fprintf(&tables, "  %q: { params: %s; result: %s };\n", m.Name, m.Request, cmp.Or(m.Result, "unknown"))
	}
	tables.WriteString("}\n\nexport interface Notifications {\n")
	for _, name := range wire.NoteNames() {
		if name != wire.NoteUpdate { // ACP's form of a record
			fmt.Fprintf(&tables, "  %q: %s;\n", name, typeName(wire.NoteNamed(name).Event()))
		}
	}
	tables.WriteString("}\n")
	return tygo.New(&tygo.Config{Packages: []*tygo.PackageConfig{{
		Path: messagesPath, OutputPath: path, Frontmatter: tables.String(),
		FallbackType: "unknown", TypeMappings: map[string]string{"json.RawMessage": "unknown"}, PreserveComments: "none",
	}}}).Generate()
}

package config

import (
	"fmt"
	"os"
	"path/filepath"
)

// Version is what the file held when it was last looked at. The zero value has seen none.
type Version struct{ seen string }

// Changed reports whether the file differs from a version, which it brings up to date. It costs far less than [Source.Load].
func (s Source) Changed(version *Version) bool {
	was := *version
	version.seen = "no home"
	if s.Home != "" {
		data, err := os.ReadFile(filepath.Join(s.Home, "config.json"))
		version.seen = fmt.Sprint(err, string(data))
	}
	return *version != was
}

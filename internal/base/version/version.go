// Package version names this build and what it can do.
package version

import "runtime/debug"

// Number is the release number.
const Number = "0.1.0"

// Capabilities lists the protocol capability ids served, the base first.
func Capabilities() []string {
	return []string{"acpmux-v1", "queue-edit-v1", "workflows-index-v1", "mcp-reconnect-v1"}
}

// Build identifies the source the binary was made from, as far as Go recorded it.
func Build() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			return setting.Value[:min(len(setting.Value), 12)]
		}
	}
	if v := info.Main.Version; v != "" && v != "(devel)" {
		return v
	}
	return "devel"
}

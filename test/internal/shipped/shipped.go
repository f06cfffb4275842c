// Package shipped has the settings of `make build`. The builds that take them share
// their compiled packages, which spares a machine with an empty cache minutes.
package shipped

import "os"

// Env is this process's environment, with those settings for the go command. A test needs no stamp from git.
func Env() []string {
	return append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false")
}

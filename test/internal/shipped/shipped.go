// Package shipped has the settings of `make build`. Every build without the race detector
// takes them, so that a machine with an empty cache compiles the dependencies once for all.
package shipped

import "os"

// Env is this process's environment, with those settings for the go command. A test needs no stamp from git.
func Env() []string {
	return append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false")
}

//go:build !nofleet

package main

import (
	_ "unsafe" // for go:linkname

	_ "github.com/nats-io/nats-server/v2/server/pse" // initialised before this package
)

// Merely linking nats-server starts a timer that reads this file every second, for a CPU figure that
// nothing here shows. It has no switch, but stops for good at the first read that fails.
//
//go:linkname sampledFile github.com/nats-io/nats-server/v2/server/pse.procStatFile
var sampledFile string

//go:norace
func init() { sampledFile = "" } //nolint:gochecknoinits // it must come before the timer's first second is over

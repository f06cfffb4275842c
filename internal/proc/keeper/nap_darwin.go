package keeper

import "time"

// nap does nothing: macOS has no system calls that the runtime does not see.
func nap(time.Duration) {}

package proc

// NewPoller gives nil: on macOS each process's output has a goroutine.
func NewPoller(Launcher, func(any)) Poller { return nil }

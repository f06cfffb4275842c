package proc

// macOS gives a process no say in whom it kills for memory, and no count of that.

func offerToOOMKiller(int) {}

func oomKills() int { return 0 }

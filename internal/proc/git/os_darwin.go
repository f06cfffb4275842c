package git

import "syscall"

// endWithParent has no means on macOS, where git ends when it is done or next prints.
func endWithParent(*syscall.SysProcAttr) {}

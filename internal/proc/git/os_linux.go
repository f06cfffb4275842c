package git

import "syscall"

// endWithParent asks for SIGTERM, on which git removes its locks.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }

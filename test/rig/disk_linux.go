package rig

import (
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Disk is the storage under a rig's home.
type Disk struct {
	rig *Rig
	// Cause is the system's text for a write that fails while the disk is full.
	Cause   string
	ballast string
}

// SmallDisk puts the home on a disk that the test can fill. Call it before anything writes there.
// Where nothing can be mounted, a limit on the size of the daemon's files stands in.
func (r *Rig) SmallDisk() *Disk {
	if os.Getenv(envIsolated) == "" || unix.Mount("tmpfs", r.Home, "tmpfs", 0, "size=4m,mode=0700") != nil {
		return &Disk{rig: r, Cause: unix.EFBIG.Error()}
	}
	r.release = func() { _ = unix.Unmount(r.Home, unix.MNT_DETACH) }
	return &Disk{rig: r, Cause: unix.ENOSPC.Error(), ballast: filepath.Join(r.Home, "ballast")}
}

// Fill makes the daemon's writes fail, but for those that fit in a file's last page.
func (d *Disk) Fill() {
	if d.ballast == "" {
		d.limit(0)
		return
	}
	require.ErrorIs(d.rig.t, os.WriteFile(d.ballast, make([]byte, 5<<20), 0o600), unix.ENOSPC)
}

// Free undoes Fill.
func (d *Disk) Free() {
	if d.ballast == "" {
		d.limit(unix.RLIM_INFINITY)
		return
	}
	require.NoError(d.rig.t, os.Remove(d.ballast))
}

func (d *Disk) limit(bytes uint64) {
	limit := unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}
	require.NoError(d.rig.t, unix.Prlimit(d.rig.daemon.PID(), unix.RLIMIT_FSIZE, &limit, nil))
}

package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// exitNotIsolated is how the namespaces' first process says that it could not set them up.
const exitNotIsolated = 97

// runIsolated runs this program again with loopback as its only network, and with its own
// processes and mounts, which the kernel ends with it. It reports whether that was possible.
func runIsolated(scratch string) (code int, ok bool) {
	runtime.LockOSThread() // Pdeathsig follows the thread
	defer runtime.UnlockOSThread()
	for _, flags := range []uintptr{unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID, unix.CLONE_NEWNET | unix.CLONE_NEWNS} {
		cmd := again("TMPDIR=" + scratch)
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: flags, Pdeathsig: syscall.SIGKILL}
		if os.Geteuid() != 0 {
			cmd.SysProcAttr.Cloneflags |= unix.CLONE_NEWUSER
			cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
			cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
		}
		_ = cmd.Run()
		if cmd.ProcessState != nil && cmd.ProcessState.ExitCode() != exitNotIsolated {
			return cmd.ProcessState.ExitCode(), true
		}
	}
	return 0, false
}

func again(env string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), env)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

// runInside sets the namespaces up, and then reaps orphans as init would while a child runs the tests.
func runInside(m *testing.M) int {
	if os.Getenv(envIsolated) != "" {
		return m.Run()
	}
	tests := again(envIsolated + "=1")
	if err := setUpNamespaces(); err != nil || tests.Start() != nil {
		fmt.Println("rig: cannot use namespaces:", err)
		return exitNotIsolated
	}
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if pid == tests.Process.Pid {
			return status.ExitStatus()
		}
		if err != nil && !errors.Is(err, unix.EINTR) {
			return 1
		}
	}
}

func setUpNamespaces() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if os.Getpid() == 1 {
		if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
			return err
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}

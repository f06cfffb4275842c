package proc

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Installed is the path by which this program was started, and where an upgrade will put the next.
// Unlike [os.Executable] it keeps a link, which an upgrade may point elsewhere. Call it before that can have happened.
func Installed() (string, error) {
	resolved, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find this program: %w", err)
	}
	if named, err := exec.LookPath(os.Args[0]); err == nil && sameFile(named, resolved) {
		return filepath.Abs(named)
	}
	return resolved, nil
}

func sameFile(a, b string) bool {
	one, err := os.Stat(a)
	other, missing := os.Stat(b)
	return err == nil && missing == nil && os.SameFile(one, other)
}

// startedAs is read at once, since [os.Executable] follows the file when that is moved.
var startedAs, _ = os.Executable()

// Pinned is a path to a program that, for this process's own, stays with this build when the file is replaced.
func Pinned(program string) (string, error) {
	const self = "/proc/self/exe"
	if program == startedAs && runtime.GOOS == "linux" {
		return self, nil
	}
	return exec.LookPath(program)
}

// Fingerprint tells builds apart, even of one version. Go puts a hash of the whole program at its beginning.
func Fingerprint(program string) string {
	const beginning = 64 << 10
	sum := sha256.New()
	path, _ := Pinned(program)
	if file, err := os.Open(path); err == nil {
		_, _ = io.CopyN(sum, file, beginning)
		_ = file.Close()
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

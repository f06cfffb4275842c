// Package rig runs the real binary for end-to-end tests: its daemon, its commands, and agents under it.
//
// Each test gets a scratch folder, and processes with none of this machine's environment. When the test
// ends, the rig stops the daemon and fails the test if a process is left, or the binary panicked or raced.
package rig

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/internal/shipped"
)

// What Main hands to the tests, which may run in another process.
const (
	envBin      = "ACPMUX_RIG_BIN"
	envRoot     = "ACPMUX_RIG_ROOT"
	envIsolated = "ACPMUX_RIG_ISOLATED"
)

// Main builds the binary and runs a package's tests, on Linux in network, mount and
// process namespaces of their own if the system allows that. Call it from TestMain.
// It shows the notices even if `go test` hides the package's output.
func Main(m *testing.M, notices ...string) int {
	if len(os.Args) == 3 && os.Args[1] == mcpServerArg {
		return serveMCP(os.Args[2])
	}
	_ = flag.Set("test.parallel", "4") // a default: the tests wait more than they compute
	if os.Getenv(envBin) != "" {
		return runInside(m)
	}
	dir, err := os.MkdirTemp("", "rig")
	if err == nil {
		defer os.RemoveAll(dir)
		err = prepare(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		return 1
	}
	if _, err := os.Stat(pinnedClaude()); err != nil {
		notices = append(notices, "SKIPPED: the tests on the real Claude Code (TestClaude*). `make test` installs it and runs them.")
	}
	for _, notice := range notices {
		announce(notice)
	}
	if code, ok := runIsolated(dir); ok {
		return code
	}
	return m.Run()
}

// prepare fills dir/bin, the only shared folder on a test's PATH, so that no other agent can be found.
func prepare(dir string) error {
	root, err := projectRoot()
	if err != nil {
		return err
	}
	bin := filepath.Join(dir, "bin")
	if err := build(root, bin+"/", nil, raceFlags()...); err != nil {
		return err
	}
	for tool := range strings.FieldsSeq("awk bash cat cut env git grep head kill ls mkdir ps rm sed sh sleep sort tail touch tr uname wc") {
		if path, err := exec.LookPath(tool); err == nil {
			if err := os.Symlink(path, filepath.Join(bin, tool)); err != nil {
				return err
			}
		}
	}
	if err := os.Setenv(envRoot, root); err != nil {
		return err
	}
	return os.Setenv(envBin, bin)
}

func projectRoot() (string, error) {
	gomod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("go env: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(gomod))), nil
}

// raceFlags give the program the race detector if the tests have it.
func raceFlags() []string {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return []string{"-race"}
	}
	return nil
}

func build(root, output string, env []string, flags ...string) error {
	cmd := exec.Command("go", slices.Concat([]string{"build", "-o", output}, flags, []string{"./cmd/acpmux-actors"})...)
	cmd.Dir, cmd.Env = root, env
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// Edit replaces text in a source file, which is named from the project's root.
type Edit struct{ File, Old, New string }

// Variant builds the program as it would be shipped with some edits, and returns its path.
func (r *Rig) Variant(edits ...Edit) string {
	r.t.Helper()
	root, dir, replaced := os.Getenv(envRoot), r.t.TempDir(), map[string]string{}
	for i, edit := range edits {
		path := filepath.Join(root, edit.File)
		source := r.Read(path)
		require.Contains(r.t, source, edit.Old)
		replaced[path] = r.Write(filepath.Join(dir, strconv.Itoa(i)), strings.Replace(source, edit.Old, edit.New, 1))
	}
	overlay, program := r.Write(filepath.Join(dir, "overlay"), string(jsonx.Must(jsonx.Object{"Replace": replaced}))), filepath.Join(dir, "acpmux-actors")
	require.NoError(r.t, build(root, program, shipped.Env(), "-overlay", overlay))
	return program
}

// Binary is the path of the program under test.
func Binary() string { return filepath.Join(os.Getenv(envBin), "acpmux-actors") }

// npmProgram is the path of a program that `make test` installs in a folder of .tools.
func npmProgram(folder, name string) string {
	return filepath.Join(os.Getenv(envRoot), ".tools", folder, "node_modules", ".bin", name)
}

func pinnedClaude() string { return npmProgram("", "claude") }

// announce gets a line past `go test`, which hides the output of a package that passes.
func announce(line string) {
	for _, path := range []string{fmt.Sprintf("/proc/%d/fd/2", os.Getppid()), "/dev/tty"} {
		if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
			continue
		}
		if out, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			fmt.Fprintln(out, line)
			_ = out.Close()
			return
		}
	}
	fmt.Println(line)
}

// dependOnSources reads the source folders, so that `go test` does not reuse a result after the program has changed.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(os.Getenv(envRoot), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != os.Getenv(envRoot) && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
})

package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// FindProgram resolves spec.Argv[0]. It also checks spec.Dir, because a failed
// start does not say which of the two was missing.
func FindProgram(spec Spec) (string, error) {
	if len(spec.Argv) == 0 || spec.Argv[0] == "" {
		return "", errors.New("the command is empty")
	}
	if spec.Dir != "" {
		info, err := os.Stat(spec.Dir)
		if err != nil {
			return "", fmt.Errorf("working directory: %w", err)
		}
		if !info.IsDir() {
			return "", fmt.Errorf("working directory: %q is not a directory", spec.Dir)
		}
	}
	name := spec.Argv[0]
	if strings.Contains(name, "/") {
		return programAt(name, spec.Dir)
	}
	for _, dir := range filepath.SplitList(searchPath(spec.Env)) {
		// A relative entry would let the chat's directory supply the agent.
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

func programAt(name, dir string) (string, error) {
	if !filepath.IsAbs(name) {
		var err error
		if name, err = filepath.Abs(filepath.Join(dir, name)); err != nil {
			return "", err
		}
	}
	path, err := exec.LookPath(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
	}
	return path, err
}

func searchPath(env []string) (path string) {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	return path
}

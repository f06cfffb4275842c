// Package overlay builds the simulated world from the product's own source.
//
// It changes no file. Go's -overlay flag gives the compiler edited copies: of the runtime, so that a seed decides
// all scheduling, and of the product, in which package machine stands for the operating system.
package overlay

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/test/internal/shipped"
)

const module = "github.com/acpmux-actors/acpmux-actors"

// Edit replaces text that a file has exactly once.
type Edit struct{ File, Old, New string }

// first puts a statement at the start of a function.
func first(file, head, statement string) Edit { return Edit{file, head, head + " " + statement + ";"} }

// copies are edited sources, by the path of the original.
type copies map[string]string

func (c copies) read(path string) (string, error) {
	if source, ok := c[path]; ok {
		return source, nil
	}
	source, err := os.ReadFile(path)
	return string(source), err
}

func (c copies) edit(dir string, edits []Edit) error {
	for _, e := range edits {
		path := filepath.Join(dir, e.File)
		source, err := c.read(path)
		if err != nil {
			return err
		}
		if times := strings.Count(source, e.Old); times != 1 {
			return fmt.Errorf("%s has %q %d times, and the simulator needs it once", path, e.Old, times)
		}
		c[path] = strings.Replace(source, e.Old, e.New, 1)
	}
	return nil
}

func (c copies) putOnMachine(root string) error {
	for _, folder := range onMachine {
		paths, _ := filepath.Glob(filepath.Join(root, folder, "*.go")) // the pattern is sound
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			source, err := c.read(path)
			if err != nil {
				return err
			}
			c[path] = swap(source)
		}
	}
	return nil
}

// save writes the copies into a folder, and returns the file that lists them for the compiler.
func (c copies) save(dir string) (string, error) {
	var list struct{ Replace map[string]string }
	list.Replace = map[string]string{}
	for path, source := range c {
		list.Replace[path] = filepath.Join(dir, strconv.Itoa(len(list.Replace))+".go")
		if err := os.WriteFile(list.Replace[path], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(list)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, data, 0o600)
}

// folders gives the module's and Go's own.
func folders(ctx context.Context) (root, goRoot string, err error) {
	out, err := exec.CommandContext(ctx, "go", "env", "GOMOD", "GOROOT").Output()
	goMod, goRoot, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return filepath.Dir(goMod), goRoot, err
}

// Fits reports whether edits could be made to the product.
func Fits(ctx context.Context, edits ...Edit) error {
	root, _, err := folders(ctx)
	if err != nil {
		return err
	}
	return copies{}.edit(root, edits)
}

// Build makes the program of package world in an empty folder, from a product with some further edits, and returns its path.
func Build(ctx context.Context, dir string, edits ...Edit) (string, error) {
	root, goRoot, err := folders(ctx)
	if err != nil {
		return "", err
	}
	// Go refuses to edit the module cache, where it keeps the toolchains that it has downloaded.
	linkedRoot := filepath.Join(dir, "go")
	if err := os.Symlink(goRoot, linkedRoot); err != nil {
		return "", err
	}
	goSource := filepath.Join(linkedRoot, "src")
	c := copies{filepath.Join(goSource, "runtime", "simulation.go"): string(runtimeAddition)}
	if err := c.edit(goSource, runtimeEdits); err != nil {
		return "", err
	}
	if err := c.edit(root, slices.Concat(edits, productEdits)); err != nil {
		return "", err
	}
	if err := c.putOnMachine(root); err != nil {
		return "", err
	}
	list, err := c.save(dir)
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, "world")
	build := exec.CommandContext(ctx, filepath.Join(goRoot, "bin", "go"), "build", "-tags=nofleet", "-overlay", list, "-o", program, "./test/simulation/world")
	build.Dir, build.Env = root, append(shipped.Env(), "GOROOT="+linkedRoot, "GOTOOLCHAIN=local")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the world: %w\n%s", err, out)
	}
	return program, nil
}

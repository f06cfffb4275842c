package forecast

import (
	"iter"
	"slices"
	"strings"
)

// maxPaths are remembered of one folder's changes.
const maxPaths = 2000

// Paths are the changed files and the removed folders. The value says that a path was removed, and so perhaps renamed.
type Paths map[string]bool

// Everything stands for changes that are too many, or not known.
func Everything() Paths { return Paths{"": true} }

// PathsOf bounds the changes that git has listed, and makes them fit for JSON.
func PathsOf(removed map[string]bool) Paths {
	if len(removed) > maxPaths {
		return Everything()
	}
	paths := Paths{}
	for path, gone := range removed {
		paths[asText(path)] = gone
	}
	return paths
}

func asText(path string) string { return strings.ToValidUTF8(path, "\uFFFD") }

// Upwards yields a path and each folder above it, ending with "" for the top.
func Upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != "" {
			path = path[:max(strings.LastIndexByte(path, '/'), 0)]
		}
	}
}

// contest is where two sets of changes meet: at one path, or at a path and one below it.
type contest struct {
	paths map[string]bool
	// moves is set if a side has removed one of them, so that a conflict can come up under another name.
	moves bool
}

func contestOf(a, b Paths) contest {
	c := contest{paths: map[string]bool{}}
	for _, sides := range [][2]Paths{{a, b}, {b, a}} {
		for path := range sides[0] {
			for above := range Upwards(path) {
				if removed, met := sides[1][above]; met {
					c.paths[above], c.moves = true, c.moves || removed
				}
			}
		}
	}
	return c
}

func (p Paths) meets(other Paths) bool {
	return len(p) > 0 && len(other) > 0 && len(contestOf(p, other).paths) > 0
}

// Trial is the outcome of a merge.
type Trial struct {
	Tree  string
	Clean bool
	Files []string
}

// maxFiles are named of one conflict.
const maxFiles = 10

// Clash is a merge that failed, with the first of its files.
type Clash struct {
	Files []string `json:"files"`
	More  int      `json:"more,omitzero"`
}

func clashIn(files []string) *Clash {
	clash := &Clash{Files: []string{}, More: max(len(files)-maxFiles, 0)}
	for _, file := range files[:len(files)-clash.More] {
		clash.Files = append(clash.Files, asText(file))
	}
	return clash
}

// clash leaves out the conflicts of one side with what the other has merely got from its base.
func (c contest) clash(trial Trial) *Clash {
	files := slices.DeleteFunc(slices.Clone(trial.Files), func(file string) bool { return !c.moves && !c.paths[asText(file)] })
	if trial.Clean || len(files) == 0 && !c.moves {
		return nil
	}
	return clashIn(files)
}

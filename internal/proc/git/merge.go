package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrTooOld is that of a git whose merge-tree cannot write a tree.
var ErrTooOld = errors.New("git is too old: 2.38 or later is needed to land and to forecast conflicts")

// Merged is the outcome of a merge. The tree of one that is not clean holds conflict markers.
type Merged struct {
	Tree  string
	Clean bool
	// Conflicts are paths. Some conflicts, such as that of a folder which was split, have none.
	Conflicts []string
}

// usageStatus is how git ends on an option that it does not know.
const usageStatus = 129

func mergeTree(rest ...string) []string {
	return append([]string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"}, rest...)
}

// Merge merges two commits, given by their ids, without an index or a checkout. Run it at the top of a checkout.
func (r Repo) Merge(ctx context.Context, ours, theirs string) (Merged, error) {
	entries, err := r.List(ctx, mergeTree(ours, theirs)...)
	switch {
	case Exited(err, usageStatus):
		return Merged{}, ErrTooOld
	case len(entries) > 0 && (err == nil || Exited(err, 1)):
		return merged(entries, err == nil, ours, theirs), nil
	case err == nil:
		return Merged{}, errors.New("git merge-tree printed no tree")
	}
	return Merged{}, err
}

// MergeEach is Merge for many pairs in one process. It returns the outcomes before the first pair that could not be merged,
// and none on git 2.38. Merge says why.
func (r Repo) MergeEach(ctx context.Context, pairs [][2]string) (outcomes []Merged) {
	var input strings.Builder
	for _, pair := range pairs {
		input.WriteString(pair[0] + " " + pair[1] + "\n")
	}
	entries, _ := r.WithInput(input.String()).List(ctx, mergeTree("--stdin")...)
	for _, pair := range pairs {
		end := slices.Index(entries, "")
		if end < 2 {
			break
		}
		outcomes = append(outcomes, merged(entries[1:end], entries[0] == "1", pair[0], pair[1]))
		entries = entries[end+1:]
	}
	return outcomes
}

// merged undoes the name that git gives to a file in whose place the other side has a folder.
func merged(entries []string, clean bool, ours, theirs string) Merged {
	var paths []string
	for _, path := range entries[1:] {
		paths = append(paths, strings.TrimSuffix(strings.TrimSuffix(path, "~"+ours), "~"+theirs))
	}
	slices.Sort(paths)
	return Merged{Tree: entries[0], Clean: clean, Conflicts: slices.Compact(paths)}
}

// Version returns git's, with [ErrTooOld] if it cannot [Repo.Merge].
func (r Repo) Version(ctx context.Context) (string, error) {
	printed, err := r.Line(ctx, "version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(printed, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return "", fmt.Errorf("git gives its version as %.80q", printed)
	}
	if major < 2 || major == 2 && minor < 38 {
		return version, ErrTooOld
	}
	return version, nil
}

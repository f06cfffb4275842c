package adopt

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
)

// shortestCleanUp is the least age at which Claude Code can be set to delete a transcript.
const shortestCleanUp = 24 * time.Hour

// Keeper keeps a chat's conversation safe from Claude Code's clean-up, under a second name in a folder of the chat's.
type Keeper struct {
	// ConfigDir is Claude Code's, and Dir the chat's. That is laid out like the first.
	ConfigDir, Dir string
}

// Keep gives a transcript its second name, and lets go of the conversations before it.
// Across file systems that takes a copy, which is made only of a transcript that is final for now.
func (k Keeper) Keep(id string, final bool) error {
	path, missing := locate(k.ConfigDir, id)
	if missing != nil {
		return nil //nolint:nilerr // nothing has been said yet, or what is kept is all there is
	}
	kept := counterpart(path, k.Dir)
	if same(path, kept) {
		return nil
	}
	if err := os.Mkdir(k.Dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) { // no parent: the chat may just have been deleted
		return err
	}
	if err := duplicate(path, kept, final); err != nil || !same(path, kept) {
		return err
	}
	all, _ := fs.Glob(os.DirFS(k.Dir), "projects/*/*")
	for _, name := range all {
		if earlier := filepath.Join(k.Dir, name); earlier != kept {
			_ = os.Remove(earlier) // it only takes room
		}
	}
	return nil
}

// Restore puts a transcript back if the clean-up may have taken it. A newer one was deleted on purpose, and stays so.
func (k Keeper) Restore(id string) error {
	kept, _ := locate(k.Dir, id)
	info, err := os.Stat(kept)
	if err != nil || time.Since(info.ModTime()) < shortestCleanUp {
		return nil //nolint:nilerr // nothing is kept
	}
	path, missing := locate(k.ConfigDir, id)
	if missing != nil {
		path = counterpart(kept, k.ConfigDir)
		if err := duplicate(kept, path, true); err != nil {
			return err
		}
	}
	return os.Chtimes(path, time.Time{}, time.Now()) // or the very process that resumes it could delete it
}

// counterpart is the place of a transcript under another config folder.
func counterpart(transcript, configDir string) string {
	return filepath.Join(configDir, "projects", filepath.Base(filepath.Dir(transcript)), filepath.Base(transcript))
}

// same reports whether two paths are one file, or a file and a current copy.
func same(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && (os.SameFile(first, second) || first.Size() == second.Size() && first.ModTime().Equal(second.ModTime()))
}

// duplicate replaces to, in one step, with a hard link or else perhaps a copy.
func duplicate(from, to string, mayCopy bool) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(to), atomicfile.ScratchPrefix+rand.Text())
	defer os.Remove(draft)
	if os.Link(from, draft) != nil {
		if !mayCopy {
			return nil
		}
		if err := copyFile(from, draft); err != nil {
			return err
		}
	}
	return os.Rename(draft, to)
}

func copyFile(from, to string) error {
	source, err := openRegular(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

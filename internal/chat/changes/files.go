package changes

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

const maxFiles = 50_000

var errUnreadable = errors.New("git diff-tree printed what cannot be read")

// statuses go by git's letters. T is a change of type, as from a file to a link.
var statuses = map[byte]string{
	'A': messages.FileAdded, 'D': messages.FileDeleted, 'M': messages.FileModified, 'T': messages.FileModified, 'R': messages.FileRenamed,
}

func (l look) changes(ctx context.Context) (*messages.Changes, error) {
	span, err := l.issueSpan(ctx)
	if err != nil {
		return nil, err
	}
	printed, err := l.repo.List(ctx, diffTree(span, []string{"-z", "--raw", "--numstat"})...)
	if err != nil {
		return nil, err
	}
	files, err := readFiles(printed)
	changes := &messages.Changes{Span: span, Files: files[:min(len(files), maxFiles)], More: max(len(files)-maxFiles, 0)}
	changes.Unseen = l.unseen(ctx, span)
	for _, file := range files {
		changes.Added, changes.Deleted = changes.Added+file.Added, changes.Deleted+file.Deleted
	}
	return changes, err
}

// readFiles reads each file's raw entry, and then, in the same order, each file's counts.
func readFiles(printed []string) ([]messages.ChangedFile, error) {
	next := func() (entry string) {
		if len(printed) > 0 {
			entry, printed = printed[0], printed[1:]
		}
		return entry
	}
	files := []messages.ChangedFile{}
	for len(printed) > 0 && strings.HasPrefix(printed[0], ":") {
		raw := strings.Fields(next()[1:])
		if len(raw) != 5 || statuses[raw[4][0]] == "" {
			return nil, errUnreadable
		}
		oldMode, newMode, oldID, newID, status := raw[0], raw[1], raw[2], raw[3], statuses[raw[4][0]]
		file := messages.ChangedFile{Status: status, Path: toWire(next()), Version: fmt.Sprintf("%.12s-%.12s", oldID, newID)}
		if status == messages.FileRenamed {
			file.OldPath, file.Path = file.Path, toWire(next())
		}
		if oldMode != newMode && status != messages.FileAdded && status != messages.FileDeleted {
			file.OldMode, file.NewMode = oldMode, newMode
		}
		files = append(files, file)
	}
	for i := range files {
		file, counts := &files[i], next()
		if file.Binary = strings.HasPrefix(counts, "-"); !file.Binary {
			if _, err := fmt.Sscan(counts, &file.Added, &file.Deleted); err != nil {
				return nil, errUnreadable
			}
		}
		if file.Status == messages.FileRenamed {
			_, _ = next(), next()
		}
	}
	return files, nil
}

// toWire quotes a path that JSON would damage, and fromWire undoes that.
func toWire(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return strconv.Quote(path)
}

func fromWire(path string) string {
	if unquoted, err := strconv.Unquote(path); err == nil && !utf8.ValidString(unquoted) {
		return unquoted
	}
	return path
}

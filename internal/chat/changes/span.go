package changes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A span can be read for spanLife, or for only as long as an answer may take once the folder aside holds more than roomAside bytes.
const (
	spanLife  = time.Hour
	roomAside = 256 << 20
)

// issuedSuffix ends the name of an empty file, which says that a span was given out.
const issuedSuffix = ".span"

// issueSpan takes a snapshot.
func (l look) issueSpan(ctx context.Context) (span messages.Span, err error) {
	sweep(l.chat.Aside, time.Now())
	if span.From, err = l.base(ctx); err != nil {
		return span, err
	}
	if span.To, err = l.repo.Snapshot(ctx, l.place); err != nil {
		return span, err
	}
	return span, os.WriteFile(l.pathFor(span, issuedSuffix), nil, 0o600)
}

// checkIssued keeps a client from the rest of the repository, such as its stash.
func (l look) checkIssued(span messages.Span) error {
	_, err := os.Stat(l.pathFor(span, issuedSuffix))
	if errors.Is(err, fs.ErrNotExist) {
		return rpcerr.Refused("span_stale", "the span is too old, or not this chat's: ask for the changes again")
	}
	return err
}

func (l look) pathFor(span messages.Span, suffix string) string {
	return filepath.Join(l.chat.Aside, span.From+"-"+span.To+suffix)
}

// base is the first that exists of: where a worktree's branch left its base, the commit at the chat's birth, what the reflog has for that time, and nothing.
func (l look) base(ctx context.Context) (string, error) {
	if worktree := l.chat.Worktree; worktree != nil && worktree.Base != "" {
		args := []string{"merge-base", "refs/heads/" + worktree.Base, "HEAD"}
		if _, err := os.Stat(filepath.Join(l.place.GitDir, "MERGE_HEAD")); err == nil {
			args = append(args, "MERGE_HEAD") // the folder has that side's work already
		}
		if fork, err := l.repo.Line(ctx, args...); err == nil {
			return fork, nil
		}
	}
	if l.chat.BaseCommit != "" {
		if birth, err := l.repo.Line(ctx, "rev-parse", "--quiet", "--verify", l.chat.BaseCommit+"^{object}"); !git.Exited(err, 1) {
			return birth, err
		}
	}
	if head, err := l.repo.Head(ctx); err == nil {
		if birth := l.headAtBirth(ctx, head); birth != "" {
			return birth, nil
		}
	} else if !errors.Is(err, git.ErrNoCommit) {
		return "", err
	}
	return l.repo.Line(ctx, "hash-object", "-t", "tree", "--stdin")
}

// headAtBirth is for a chat from an earlier release, or one that is older than its repository. It is "" if the first
// commit came later, and else the oldest that the reflog has if that does not reach so far.
func (l look) headAtBirth(ctx context.Context, head string) string {
	moves, _ := l.repo.List(ctx, "log", "-z", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
	for _, move := range moves {
		var second int64
		if _, err := fmt.Sscanf(move, "%s HEAD@{%d}", &head, &second); err != nil || second <= time.UnixMilli(l.chat.CreatedAt).Unix() {
			return head
		}
	}
	if len(moves) > 0 && strings.Contains(moves[len(moves)-1], "} commit (initial): ") {
		return ""
	}
	return head
}

// sweep removes what no look has needed lately: git renews the time of an object that it is given again.
// Each age is read just before it is acted on, since another look may be under way.
func sweep(aside string, now time.Time) {
	life, size := spanLife, int64(0)
	eachItem(aside, func(_ string, info fs.FileInfo) { size += info.Size() })
	if size > roomAside {
		life = patience
	}
	eachItem(aside, func(path string, info fs.FileInfo) {
		// A span's objects are older than it, by at most the time that its look took.
		age := now.Sub(info.ModTime())
		if age > life+patience || age > life && strings.HasSuffix(path, issuedSuffix) {
			_ = os.RemoveAll(path) // or else the next sweep does
		}
	})
}

// eachItem visits the files that it can, and the folder of a snapshot as one item.
func eachItem(aside string, visit func(path string, info fs.FileInfo)) {
	_ = filepath.Walk(aside, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
		case !info.IsDir():
			visit(path, info)
		case strings.HasPrefix(info.Name(), git.ScratchPrefix):
			visit(path, info)
			return fs.SkipDir
		}
		return nil
	})
}

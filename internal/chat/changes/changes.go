// Package changes compares a chat's folder with its base. It runs git, and writes nothing in the repository.
package changes

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// patience bounds one answer.
const patience = 2 * time.Minute

// Chat is whose changes are asked for.
type Chat struct {
	*messages.Summary
	Env []string
	// Aside is a folder of the chat's own, for snapshots and patches.
	Aside string
}

// look is one request's way to the repository.
type look struct {
	chat  Chat
	place git.Place
	repo  git.Repo
}

// Answer serves a [messages.GetChanges], a [messages.ReadPatch] or a [messages.ReadHunks] that has been validated.
func Answer(ctx context.Context, chat Chat, request messages.Request) (any, *messages.Error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := answer(ctx, chat, request)
	if err != nil {
		return nil, explain(err)
	}
	return result, nil
}

func answer(ctx context.Context, chat Chat, request messages.Request) (_ any, err error) {
	folder := chat.Cwd
	if chat.Worktree != nil { // the agent may have removed its subfolder, or made a repository of that
		folder = chat.Worktree.Path
	}
	l := look{chat: chat, repo: git.At(folder, chat.Env).Thorough().WithConfig("core.quotePath=false", "diff.suppressBlankEmpty=false")}
	l.place, err = l.repo.Locate(ctx)
	if chat.Worktree != nil && (errors.Is(err, git.ErrNoRepository) || l.place.Prefix != "") { // the home may lie in another repository
		return nil, rpcerr.Refused("no_repository", "%s is no longer a worktree of %s; if that has been moved, run git worktree repair there", folder, chat.Worktree.Repository)
	} else if err != nil {
		return nil, err
	}
	if l.repo, err = l.repo.Looking(ctx, l.place, chat.Aside); err != nil {
		return nil, err
	}
	switch request := request.(type) {
	case *messages.GetChanges:
		return l.changes(ctx)
	case *messages.ReadPatch:
		return l.patch(ctx, request)
	case *messages.ReadHunks:
		return l.hunks(ctx, request)
	}
	return nil, rpcerr.Unrouted("comparison", request)
}

func explain(err error) *messages.Error {
	if worded, ok := errors.AsType[*messages.Error](err); ok {
		return worded
	}
	switch {
	case errors.Is(err, git.ErrNoFolder):
		return rpcerr.New(messages.CodeNotFound, "folder_not_found", "%v; move the chat with session set NAME cwd=FOLDER", err)
	case errors.Is(err, git.ErrNoGit):
		return rpcerr.Refused("git_not_found", "%v", err)
	case errors.Is(err, git.ErrNoRepository):
		return rpcerr.Refused("no_repository", "%v, so there is no base to compare it with", err)
	case errors.Is(err, context.DeadlineExceeded):
		return rpcerr.Refused("git_failed", "git took more than %v; ignore large files and folders that it should not read", patience)
	}
	return rpcerr.Refused("git_failed", "%v", err)
}

// diffTree gives the arguments of a comparison. It is plumbing, and so runs no external diff or text conversion.
func diffTree(span messages.Span, options []string, paths ...string) []string {
	return slices.Concat([]string{"diff-tree", "-r", "-M", "--ignore-submodules=none"}, options, []string{span.From, span.To, "--"}, paths)
}

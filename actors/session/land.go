package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/landing"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// maxLands bounds those of one chat that run or wait.
	maxLands     = 8
	checkTimeout = 30 * time.Minute
	checkOutput  = 8 << 10
)

// lands are the chat's that run or wait.
type lands struct {
	jobs map[*mail.Call]uint64
	// deletions wait for them to end.
	deletions []*mail.Call
}

func (s *session) land(call *mail.Call, r *messages.Land) {
	refusal := s.chat.MayLand(call.Caller, r)
	if len(s.lands.deletions) > 0 || len(s.lands.jobs) >= maxLands {
		refusal = rpcerr.Refused(messages.LandBusy, "%s is being landed already", s.chat.Row.Name)
	}
	if refusal != nil {
		s.reply(call, nil, refusal)
		return
	}
	row := &s.chat.Row
	request := landing.Request{
		Worktree: *row.Worktree, BaseCommit: row.BaseCommit, Squash: r.Squash, Chat: row.Name, Title: row.Title,
		Env: s.env.Base(s.setup.Env), Scratch: filepath.Join(s.setup.LandScratch(), s.setup.Instance+rand.Text()[:8]),
	}
	if r.Check != "" {
		request.Check = checker(s.setup.Launcher, r)
	}
	if s.lands.jobs == nil {
		s.lands.jobs = map[*mail.Call]uint64{}
	}
	s.lands.jobs[call] = s.addJob(&job{
		queue: mail.RepoQueue{Repository: request.Worktree.Repository, Lands: true},
		wanted: func() bool { // a turn may have begun while it waited
			refusal := s.chat.MayLand(call.Caller, r)
			if refusal != nil {
				s.reply(call, nil, refusal)
				s.forgetLand(call)
			}
			return refusal == nil
		},
		work: func(ctx context.Context) func() {
			landed, err := landing.Land(ctx, request)
			return func() {
				s.endLand(call, record.Landed{Base: request.Worktree.Base, Commit: landed.Commit, Files: landed.Files, Squash: r.Squash, Unsigned: landed.Unsigned}, err)
			}
		},
	})
}

func checker(launcher proc.Launcher, r *messages.Land) func(context.Context, string, []string) *landing.Obstacle {
	return func(ctx context.Context, dir string, env []string) *landing.Obstacle {
		limit := cmp.Or(time.Duration(r.CheckTimeoutMs)*time.Millisecond, checkTimeout)
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		exit, output, err := proc.RunShell(ctx, launcher, r.Check, dir, env, checkOutput)
		failed := &landing.Obstacle{Reason: messages.LandCheckFailed, Output: visible.Uncoloured(output)}
		switch {
		case err != nil:
			failed.Reason, failed.Text = messages.LandFailed, fmt.Sprint("the check did not start: ", err)
		case ctx.Err() != nil:
			failed.Text = fmt.Sprint("the check failed to end within ", limit)
		case exit.Code == nil:
			failed.Text = "the check failed on " + exit.Signal
		case *exit.Code != 0:
			failed.Text = fmt.Sprint("the check failed with status ", *exit.Code)
		default:
			return nil
		}
		return failed
	}
}

func (s *session) endLand(call *mail.Call, landed record.Landed, err error) {
	ticket := ticketOf(call)
	switch {
	case s.fault != nil && err == nil: // it has landed, though the log cannot say so
		s.reply(call, landed.Answer(s.id), nil)
	case s.fault != nil || !s.chat.Exists():
		s.reply(call, nil, cmp.Or(s.fault, rpcerr.NoSession(s.id)))
	case err == nil:
		s.commit(s.chat.Landed(ticket, landed))
	default:
		s.commit(s.chat.NotLanded(ticket, call.Caller, call.Request.(*messages.Land), s.landFailure(err)))
	}
	s.forgetLand(call)
}

func (s *session) landFailure(err error) chat.LandFailure {
	if o, ok := errors.AsType[*landing.Obstacle](err); ok {
		return chat.LandFailure(*o)
	}
	cancelled := chat.LandFailure{Reason: messages.LandCancelled, Text: "it was interrupted"}
	switch {
	case !errors.Is(err, context.Canceled):
		return chat.LandFailure{Reason: messages.LandFailed, Text: err.Error()}
	case s.draining:
		cancelled.Text = "the daemon stopped"
	case len(s.lands.deletions) > 0:
		cancelled.Text = "the chat was deleted"
	}
	return cancelled
}

func (s *session) forgetLand(call *mail.Call) {
	delete(s.lands.jobs, call)
	if len(s.lands.jobs) > 0 {
		return
	}
	deletions := s.lands.deletions
	s.lands = lands{}
	for _, deletion := range deletions {
		s.call(deletion)
	}
}

// cancelLands gives up the lands of a connection or, with "", all. One that is moving the base goes on.
func (s *session) cancelLands(conn string) {
	for call, id := range s.lands.jobs {
		if (conn == "" || conn == call.From.GetId()) && s.cancelJob(id) {
			s.endLand(call, record.Landed{}, context.Canceled)
		}
	}
}

// awaitsLands takes the requests that would part the chat from its worktree under a land. A move is refused, and a deletion kept until the lands are over.
func (s *session) awaitsLands(call *mail.Call) bool {
	if _, moves := call.Request.(*messages.SetCwd); moves && len(s.lands.jobs) > 0 {
		s.open[ticketOf(call)] = &request{Call: call}
		s.reply(call, nil, rpcerr.Refused("busy", "%s is being landed; wait for that", s.chat.Row.Name))
		return true
	}
	if kill, ok := call.Request.(*messages.Kill); !ok || !kill.Purge || len(s.lands.jobs) == 0 {
		return false
	}
	s.lands.deletions = append(s.lands.deletions, call)
	s.cancelLands("")
	return true
}

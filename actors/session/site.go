package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/worktrees"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// lookLimit bounds a look at a repository, and worktreeLimit the making or removing of a worktree.
	lookLimit     = 10 * time.Second
	worktreeLimit = 10 * time.Minute
)

// siting is the part of a [naming] in which the chat has its name, and git looks at its folder or makes that.
type siting struct {
	job   uint64
	guest worktrees.Guest
	// refusal is set once the request has been given up.
	refusal *messages.Error
	// then reports whether the chat has taken the site.
	then func(worktrees.Site) bool
}

func (s *session) worktrees() worktrees.Folder { return worktrees.Folder(home.Worktrees(s.setup.Home)) }

func (s *session) guest(env environ.Own) worktrees.Guest {
	return worktrees.Guest{ID: s.id, Env: env.Base(s.setup.Env)}
}

// runAtOnce runs a job that needs no turn.
func (s *session) runAtOnce(work func(context.Context) (then func())) (id uint64) {
	id = s.jobs.Add(&job{work: within(lookLimit, work)})
	s.errands++
	s.startJob(id)
	return id
}

func within(limit time.Duration, work func(context.Context) func()) func(context.Context) func() {
	return func(ctx context.Context) func() {
		ctx, cancel := context.WithTimeoutCause(ctx, limit, errors.New("git did not finish within "+limit.String()))
		defer cancel()
		return work(ctx)
	}
}

// findSite goes on with a request once it is known where the chat is to work: in the order's folder, or in a new worktree.
// Later requests wait for that.
func (s *session) findSite(call *mail.Call, order worktrees.Order, newWorktree bool, env environ.Own, then func(worktrees.Site) bool) {
	if !newWorktree && worktrees.CheckoutOf(order.Cwd) == "" {
		then(worktrees.Site{Cwd: order.Cwd})
		return
	}
	folder, guest, began := s.worktrees(), s.guest(env), s.chat.Row.BaseCommit
	search := &siting{guest: guest, then: then}
	s.naming = &naming{call: call, claim: s.claimOf(call, order.Name, false), siting: search}
	search.job = s.runAtOnce(func(ctx context.Context) func() {
		if newWorktree {
			plan, err := order.Check(ctx, guest)
			return func() { s.addWorktree(plan, err) }
		}
		site, err := folder.Enter(ctx, guest, order.Cwd, began)
		return func() { s.sited(site, siteRefusal("the chat cannot work there", err)) }
	})
}

func (s *session) addWorktree(plan worktrees.Plan, err error) {
	const failed = "no worktree can be made"
	search, folder := s.naming.siting, s.worktrees()
	if err != nil || search.refusal != nil {
		s.sited(worktrees.Site{}, siteRefusal(failed, err))
		return
	}
	search.job = s.runJob(mail.RepoQueue{Repository: plan.From.Main}, within(worktreeLimit, func(ctx context.Context) func() {
		site, err := folder.Add(ctx, plan)
		return func() { s.sited(site, siteRefusal(failed, err)) }
	}))
}

func siteRefusal(what string, err error) *messages.Error {
	if err == nil {
		return nil
	}
	for cause, reason := range map[error]string{
		git.ErrNoRepository: messages.WorktreeNoRepository, git.ErrNoCommit: messages.WorktreeNoCommit, worktrees.ErrUnknownBase: messages.WorktreeUnknownBase,
	} {
		if errors.Is(err, cause) {
			return rpcerr.Params(reason, "%s: %.5000v", what, err)
		}
	}
	return rpcerr.Refused(messages.WorktreeFailed, "%s: %.5000v", what, err)
}

// giveUpSite refuses the request that waits for a site, once git has stopped.
func (s *session) giveUpSite(refusal *messages.Error) {
	search := s.naming.siting
	search.refusal = cmp.Or(search.refusal, refusal)
	if s.cancelJob(search.job) {
		s.sited(worktrees.Site{}, nil)
	}
}

// interruptSiting spares a new chat that is to be stopped or deleted the wait for its worktree.
func (s *session) interruptSiting(by *mail.Call) {
	if kill, kills := by.Request.(*messages.Kill); kills && (kill.Purge || !s.chat.Exists()) && s.naming.siting != nil {
		s.giveUpSite(rpcerr.Refused("killed", "the chat was stopped"))
	}
}

func (s *session) sited(site worktrees.Site, refusal *messages.Error) {
	n, search := s.naming, s.naming.siting
	s.endNaming(func() {
		if open := s.open[ticketOf(n.call)]; open != nil {
			open.warnings = append(open.warnings, site.Warnings...)
		}
		if refusal = cmp.Or(search.refusal, refusal, s.fault); refusal != nil {
			s.ctx.Send(s.router, &mail.Claim{ID: s.id})
			s.reply(n.call, nil, refusal)
		} else if search.then(site) {
			return
		}
		if s.chat.Exists() {
			s.stepOutOf(site.Worktree, search.guest)
		} else {
			s.undo(site.Worktree, search.guest)
		}
	})
}

// setCwd moves the chat. The worktree that it was in stays as it is.
func (s *session) setCwd(call *mail.Call, cwd string) {
	if refusal := cmp.Or(checkCwd(cwd), s.chat.MayMove(call.Caller)); refusal != nil {
		s.reply(call, nil, refusal)
		return
	}
	s.findSite(call, worktrees.Order{Name: s.chat.Row.Name, Cwd: cwd}, false, s.env, func(site worktrees.Site) bool {
		before, guest := s.chat.Row.Worktree, s.guest(s.env)
		s.commit(s.chat.Move(ticketOf(call), call.Caller, record.Moved{Cwd: site.Cwd, Worktree: site.Worktree, BaseCommit: site.BaseCommit}))
		s.enqueue(delivery{then: func() { s.stepOutOf(before, guest) }})
		return s.chat.Row.Cwd == site.Cwd
	})
}

func (s *session) folderIsGone() bool {
	_, err := os.Stat(s.chat.Row.Cwd)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *session) detail() *messages.Detail {
	detail := s.chat.Detail()
	detail.FolderGone = s.folderIsGone()
	return &detail
}

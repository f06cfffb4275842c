package session

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/worktrees"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// naming is a request that goes on once the router has granted a name.
type naming struct {
	call  *mail.Call
	claim *mail.Claim
	then  func(name string)
	// siting is set in place of then, once it has.
	siting *siting
}

func (s *session) claimOf(call *mail.Call, name string, numbered bool) *mail.Claim {
	return &mail.Claim{From: s.ctx.Self(), ID: s.id, Name: name, Numbered: numbered, Place: s.placeFor(call)}
}

func (s *session) claim(call *mail.Call, name string, numbered bool, then func(name string)) {
	s.naming = &naming{call: call, claim: s.claimOf(call, name, numbered), then: then}
	s.ctx.Send(s.router, s.naming.claim)
}

func (s *session) claimed(claimed *mail.Claimed) {
	switch n, err := s.naming, cmp.Or(claimed.Err, s.fault); {
	case n == nil:
	case n.siting == nil && err == nil:
		s.endNaming(func() { n.then(claimed.Name) })
	case n.siting == nil:
		s.endNaming(func() { s.reply(n.call, nil, err) })
	case err != nil: // a new router has been asked again
		s.giveUpSite(err)
	}
}

// endNaming serves the requests that have waited, after the one that they waited for.
func (s *session) endNaming(conclude func()) {
	backlog := s.backlog
	s.naming, s.backlog = nil, nil
	conclude()
	for _, call := range backlog {
		s.call(call)
	}
}

func (s *session) abandonNaming() { s.claimed(&mail.Claimed{Err: rpcerr.Closed()}) }

// opening reports whether the request that makes the chat is still open.
func (s *session) opening() bool {
	for _, r := range s.open {
		switch r.Request.(type) {
		case *messages.NewChat, *mail.Offspring:
			return true
		}
	}
	return false
}

func (s *session) create(call *mail.Call, r *messages.NewChat) {
	created, private, err := s.describe(call, r)
	if err != nil {
		s.reply(call, nil, err)
		return
	}
	s.claim(call, cmp.Or(r.Options.Name, usualName(call, r)), r.Options.Name == "", func(name string) {
		order := worktrees.Order{Name: name, Cwd: created.Cwd, Base: r.Options.Base}
		s.findSite(call, order, r.Options.Worktree, private.env, func(site worktrees.Site) bool {
			if !s.found(call, s.folder.Create, private) {
				return false
			}
			if r.Options.Ephemeral {
				s.own(call)
			}
			_, _ = s.rules(created.Harness)
			s.commit(s.chat.Create(ticketOf(call), call.Caller, placed(created, name, site)))
			s.attachMaker(call)
			return true
		})
	})
}

func placed(created record.Created, name string, site worktrees.Site) record.Created {
	created.Name, created.Cwd, created.Worktree, created.BaseCommit = name, site.Cwd, site.Worktree, site.BaseCommit
	return created
}

func (s *session) own(call *mail.Call) {
	s.owner = call.From
	s.ctx.Watch(s.owner)
}

// createAgain answers a request with the id of the one that made this chat.
func (s *session) createAgain(call *mail.Call) {
	if s.fault != nil {
		s.reply(call, nil, s.fault)
		return
	}
	if s.chat.Ephemeral && s.owner == nil {
		s.own(call)
	}
	s.commit(s.chat.CreateAgain(ticketOf(call)))
	s.attachMaker(call)
}

// secrets are what a chat keeps out of its log.
type secrets struct {
	servers []jsonx.Raw
	env     environ.Own
}

// surroundings are what a new chat is made in.
type surroundings struct {
	// options are the request's, with the environment that its caller can really give.
	options  messages.ChatOptions
	env      environ.Own
	settings config.Settings
}

func (s *session) surroundingsOf(call *mail.Call, r *messages.NewChat) (*surroundings, *messages.Error) {
	options := r.Options
	if inside := call.Caller.Chat; inside != nil && len(options.MakerEnv) > 0 {
		parent, err := s.setup.Store.Chat(inside.SessionID).LoadEnvironment()
		if err != nil {
			return nil, rpcerr.Storage(err)
		}
		options.MakerEnv = environ.Within(options.MakerEnv, parent.Base(s.setup.Env), call.Caller.RunsCommands())
	}
	env, err := s.environmentFor(call, &options)
	if err != nil {
		return nil, rpcerr.Storage(err)
	}
	settings, err := s.settings(env)
	if err != nil {
		return nil, rpcerr.Refused("config_invalid", "%v", err)
	}
	options.Lead = options.Lead || settings.AgentTools
	return &surroundings{options, env, settings}, nil
}

func (s *session) describe(call *mail.Call, r *messages.NewChat) (record.Created, secrets, *messages.Error) {
	around, refusal := s.surroundingsOf(call, r)
	if refusal != nil {
		return record.Created{}, secrets{}, refusal
	}
	o, env, settings := &around.options, around.env, around.settings
	id, h, refusal := settings.Resolve(o.Harness)
	env.Harness = cmp.Or(env.Harness, id)
	if open := s.open[ticketOf(call)]; open != nil {
		open.warnings = environ.Warnings(o, env, h, s.setup.Env)
	}
	policy, forbidden := chat.PolicyFor(call.Caller, o.Policy, cmp.Or(h.Policy, settings.PermissionPolicy))
	created := record.Created{
		Harness: id, Family: h.Family, Cwd: filepath.Clean(r.Cwd), Policy: policy,
		Settings: record.SettingsFor(*o, h), Tags: o.Tags, Ephemeral: o.Ephemeral,
		BudgetUSD: o.BudgetUSD, OnLimit: o.OnLimit, Priority: o.Priority,
	}
	takeAfter(call.Caller.Chat, o, &created)
	return created, secrets{r.MCPServers, env}, cmp.Or(checkCwd(r.Cwd), refusal, forbidden, call.Caller.MayShape(r))
}

func (s *session) fork(call *mail.Call, offspring *mail.Offspring) {
	forked, parent := offspring.Forked, s.setup.Store.Chat(offspring.Forked.ParentID)
	servers, err := parent.LoadMCPServers()
	env, unread := parent.LoadEnvironment() // or the copy might not find the conversation
	tags, tooMany := chat.Retag(forked.Tags, &messages.SetTags{Add: offspring.Options.AddedTags()})
	forked.Tags = tags
	refusal := cmp.Or(checkCwd(forked.Cwd), tooMany)
	if err = cmp.Or(err, unread); err != nil {
		refusal = rpcerr.Storage(err)
	}
	if refusal != nil {
		s.reply(call, nil, refusal)
		return
	}
	s.claim(call, cmp.Or(forked.Name, nameLike(forked.ParentName)+"-fork"), forked.Name == "", func(name string) {
		from := &offspring.Parent
		order := worktrees.Order{Name: name, Cwd: forked.Cwd, Base: offspring.Options.Base, Parent: &worktrees.Site{Worktree: from.Worktree, BaseCommit: from.BaseCommit}}
		s.findSite(call, order, offspring.Options.Worktree, env, func(site worktrees.Site) bool {
			if !s.found(call, func() (eventlog.Position, error) { return s.folder.CreateCopy(parent, offspring.Seq) }, secrets{servers, env}) {
				return false
			}
			forked.Created = placed(forked.Created, name, site)
			_, _ = s.rules(forked.Harness)
			s.commit(s.chat.Fork(ticketOf(call), call.Caller, forked))
			s.attachMaker(call)
			return true
		})
	})
}

// found makes the chat's folder, or refuses the call.
func (s *session) found(call *mail.Call, create func() (eventlog.Position, error), private secrets) bool {
	_ = s.folder.Remove() // an earlier try may have died before the first record; a failure shows next
	_, err := create()
	if err == nil {
		err = errors.Join(s.folder.SaveMCPServers(private.servers), s.folder.SaveEnvironment(private.env))
	}
	if err == nil && !s.load(allSure) {
		err = s.fault
	}
	if err != nil {
		s.purge(&delivery{Step: chat.Step{Replies: []chat.Reply{{To: ticketOf(call), Err: rpcerr.Storage(err)}}}})
		return false
	}
	s.journal.unsynced = s.folder.NewPaths()
	return true
}

func checkCwd(cwd string) *messages.Error {
	info, err := os.Stat(cwd)
	switch {
	case cwd == "":
		return rpcerr.Params("bad_cwd", "a chat needs a cwd: the folder that its agent works in")
	case !filepath.IsAbs(cwd):
		err = fmt.Errorf("%s is not an absolute path", cwd)
	case err == nil && !info.IsDir():
		err = fmt.Errorf("%s is not a folder", cwd)
	}
	if err != nil {
		return rpcerr.Params("bad_cwd", "the chat cannot work there: %.5000v", err)
	}
	return nil
}

var notInNames = lazy.Regexp(`[^A-Za-z0-9._-]+`)

// nameLike makes a chat's name from any text, with room for a suffix.
func nameLike(text string) string {
	const room = 64
	name := strings.Trim(notInNames().ReplaceAllString(text, "-"), ".-")
	return cmp.Or(name[:min(len(name), room)], "chat")
}

// giveUpName sees to it that the chat's name is never read as the beginning of another.
func (s *session) giveUpName() (noted bool) {
	err := s.setup.FormerNames().Add(s.chat.Row.Name)
	if err != nil {
		s.setup.Log.Warn().Str("chat", s.id).Err(err).Msg("a chat's former name was not noted")
	}
	return err == nil
}

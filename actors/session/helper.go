package session

import (
	"cmp"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// createLikeLead makes a chat that takes after the one which asks for it, wherever the request leaves a choice open.
func (s *session) createLikeLead(call *mail.Call, r messages.NewChat) {
	lead, o := call.Caller.Chat, &r.Options
	if lead == nil || lead.Cwd == "" { // of a caller that is gone, or on another host, no folder is known
		s.reply(call, nil, rpcerr.Params("team.no_lead", "likeLead needs a connection from inside a chat of this host"))
		return
	}
	r.Cwd, o.Harness, o.Lead = cmp.Or(r.Cwd, lead.Cwd), cmp.Or(o.Harness, lead.Harness), true
	o.OnLimit, o.Priority = cmp.Or(o.OnLimit, lead.OnLimit), cmp.Or(o.Priority, lead.Priority)
	s.create(call, &r)
}

// environmentFor is what a new chat keeps. One that is like its lead has just what that has kept.
func (s *session) environmentFor(call *mail.Call, o *messages.ChatOptions) (environ.Own, error) {
	if o.LikeLead {
		return s.setup.Store.Chat(call.Caller.Chat.SessionID).LoadEnvironment()
	}
	return environ.For(o, s.setup.PreferMakerEnv), nil
}

// takeAfter gives a chat that is like its lead what would otherwise come from its harness.
func takeAfter(lead *messages.Summary, o *messages.ChatOptions, created *record.Created) {
	if !o.LikeLead {
		return
	}
	created.Policy = cmp.Or(o.Policy, lead.Policy)
	if created.Harness == lead.Harness {
		created.Model, created.Mode = cmp.Or(o.Model, lead.Model), lead.CurrentModeID
	}
}

// usualName is that of a new chat for which none is given.
func usualName(call *mail.Call, r *messages.NewChat) string {
	if r.Options.LikeLead {
		return nameLike(call.Caller.Chat.Name) + "-helper"
	}
	return nameLike(filepath.Base(filepath.Clean(r.Cwd)))
}

// placeFor is where in a team a call would put this chat. One that exists has its place.
func (s *session) placeFor(call *mail.Call) team.Place {
	if s.chat.Exists() {
		return team.Place{}
	}
	return team.Under(call.Caller.Chat)
}

func (s *session) rein(rein *mail.Rein) {
	if s.fault != nil || !s.chat.Exists() {
		return
	}
	s.needRules()
	purses := len(s.chat.Row.DrawsOn)
	s.commit(s.chat.Rein(rein.Leash))
	if len(s.chat.Row.DrawsOn) > purses {
		s.askFunds()
	}
}

package rig

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
)

// Subscribe gives Claude Code a subscriber's login in place of its key, without which it tells of no usage window.
func (r *Rig) Subscribe(account modelserver.Account) *Rig {
	r.Env[slices.Index(r.Env, "ANTHROPIC_API_KEY=dummy")] = "CLAUDE_CODE_OAUTH_TOKEN=dummy"
	r.Model.SetAccount(account)
	return r
}

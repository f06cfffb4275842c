package session

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/adopt"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// claudeDirOf is where a harness's Claude Code keeps its files, or "" for any other agent.
func (s *session) claudeDirOf(id string, h messages.Harness, own environ.Own, cwd, model string) string {
	if h.Kind != messages.KindClaude || h.Family == config.Demo || s.setup.Agents[id] != nil {
		return ""
	}
	env := s.envOn(id, h, own, cwd, model)
	dir := cmp.Or(config.Getenv(env, "CLAUDE_CONFIG_DIR"), filepath.Join(config.Getenv(env, "HOME"), ".claude"))
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(cwd, dir)
	}
	return dir
}

func (s *session) envOn(id string, h messages.Harness, own environ.Own, cwd, model string) []string {
	_, harnessEnv := config.Expand(h, cwd, config.Getenv(own.Base(s.setup.Env), "HOME"), model)
	return own.On(id, harnessEnv, s.setup.Env)
}

// unusualClaudeDir is the chat's, unless Claude Code finds that by itself in the person's shell.
func (s *session) unusualClaudeDir() string {
	row := &s.chat.Row
	h, _ := s.rules(row.Harness) // it was known when the handoff began
	named := config.Getenv(s.envOn(row.Harness, h, s.env, row.Cwd, s.chat.Model), "CLAUDE_CONFIG_DIR") != ""
	if !named && s.claudeDir == filepath.Join(config.Getenv(s.setup.Env, "HOME"), ".claude") {
		return ""
	}
	return s.claudeDir
}

// lookoutNow passes over the turns that the chat has watched.
func (s *session) lookoutNow() adopt.Lookout {
	lookout := s.lookout
	lookout.Shown = s.chat.WatchedUntil
	return lookout
}

// surveyed reports a [chat.Survey], which ran off the actor.
type surveyed struct {
	mail.Quiet
	of      *chat.Chat
	found   chat.Findings
	lookout adopt.Lookout
}

func (s *session) survey(survey chat.Survey) {
	const recent = 1 << 20
	done, report := &surveyed{of: s.chat, found: chat.Findings{Number: survey.Number}, lookout: s.lookoutNow()}, supervision.Mailer(s.ctx)
	path, claudeDir := s.folder.LogPath(), s.claudeDir
	routine.Go(report, func() {
		if survey.Past { // if it cannot be read, the loss of context has still been announced
			done.found.Past, _, _ = eventlog.ReadPage(path, record.Query{Newest: true, MaxBytes: recent, Kinds: chat.RecapKinds()})
		}
		if survey.Conversation != "" {
			done.lookout, done.found.Outside = done.lookout.Look(claudeDir, survey.Conversation, survey.Since)
			done.found.SentAt = done.lookout.SentAt
		}
		report(done)
	})
}

func (s *session) surveyed(done *surveyed) {
	if done.of == s.chat && s.fault == nil {
		s.lookout = done.lookout
		s.commit(s.chat.Surveyed(done.found))
	}
}

// kept reports the end of a [session.keepConversation].
type kept struct {
	mail.Quiet
	err error
}

// keepConversation keeps Claude Code's transcript safe, after the records at which that has come to a rest.
func (s *session) keepConversation(records []messages.Record) {
	if s.chat.Resume.ID == "" || s.chat.Source != nil {
		return
	}
	has := func(kinds ...string) bool {
		return slices.ContainsFunc(records, func(r messages.Record) bool { return r.Dir == record.DirMux && slices.Contains(kinds, r.Kind) })
	}
	final := has(record.KindStopped, record.KindExited, record.KindAdopted, record.KindWatchTakenOver)
	if !final && !has(record.KindTurnResult) {
		return
	}
	s.needRules()
	if s.claudeDir == "" {
		return
	}
	keeper, id, report := adopt.Keeper{ConfigDir: s.claudeDir, Dir: s.folder.KeptDir()}, s.chat.Resume.ID, supervision.Mailer(s.ctx)
	s.errands++
	routine.Go(report, func() { report(&kept{err: keeper.Keep(id, final)}) })
}

func (s *session) kept(done *kept) {
	s.errands--
	if done.err != nil && s.chat.Exists() {
		s.setup.Log.Warn().Str("chat", s.id).Err(done.err).Msg("a conversation is not safe from Claude Code's clean-up")
	}
}

// restoreConversation undoes the clean-up for an agent that is about to start. A fork's may lie with its parent.
func (s *session) restoreConversation(launch agent.Launch) error {
	if s.claudeDir == "" || launch.Resume == "" {
		return nil
	}
	err := adopt.Keeper{ConfigDir: s.claudeDir, Dir: s.folder.KeptDir()}.Restore(launch.Resume)
	if parent := s.chat.Row.ParentID; err == nil && launch.Fork && parent != "" {
		err = adopt.Keeper{ConfigDir: s.claudeDir, Dir: s.setup.Store.Chat(parent).KeptDir()}.Restore(launch.Resume)
	}
	return err
}

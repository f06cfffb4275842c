package session

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/adopt"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/worktrees"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// searched reports a look at Claude Code's files, which ran off the actor.
type searched struct {
	mail.Quiet
	call      *mail.Call
	path, cwd string
	livePID   int
	err       *messages.Error
}

// adopt looks for a conversation's transcript, unless the chat has it already.
func (s *session) adopt(call *mail.Call, r *messages.NewChat) {
	if s.fault != nil {
		s.reply(call, nil, s.fault)
		return
	}
	if s.chat.Exists() {
		s.stopReader() // a new one says when it has caught up
		s.commit(s.chat.AdoptAgain(ticketOf(call)))
		s.attachMaker(call)
		return
	}
	_, configDir, refusal := s.adoptingHarness(call, r)
	if refusal != nil {
		s.reply(call, nil, refusal)
		return
	}
	id, report := r.Options.Adopt.AgentSessionID, supervision.Mailer(s.ctx)
	routine.Go(report, func() {
		found := &searched{call: call}
		if found.path, found.cwd, found.err = adopt.Find(configDir, id); found.err == nil && !r.Options.Adopt.Watch {
			found.livePID = adopt.LivePID(found.path, id)
		}
		report(found)
	})
}

// adoptingHarness picks the harness, and says where its Claude Code keeps its files.
func (s *session) adoptingHarness(call *mail.Call, r *messages.NewChat) (id, configDir string, refusal *messages.Error) {
	around, refusal := s.surroundingsOf(call, r)
	if refusal != nil {
		return "", "", refusal
	}
	env, settings := around.env, around.settings
	asked := cmp.Or(r.Options.Adopt.Harness, r.Options.Harness)
	id, h, refusal := settings.Resolve(asked)
	if asked == "" && h.Family != "claude" {
		id, h, refusal = settings.Resolve("claude")
	}
	if refusal != nil {
		return "", "", refusal
	}
	env.Harness = id
	if configDir = s.claudeDirOf(id, h, env, r.Cwd, record.SettingsFor(r.Options, h).Model); configDir == "" {
		return "", "", rpcerr.Params("adopt.unsupported", "only Claude Code's conversations can be adopted, and the harness %s does not run it", id)
	}
	return id, configDir, nil
}

// conversationsRead reports the list of Claude Code's conversations, which was read off the actor.
type conversationsRead struct {
	mail.Quiet
	call *mail.Call
	list messages.ConversationList
	err  *messages.Error
}

func (s *session) listConversations(call *mail.Call, r *mail.ListConversations) {
	adopting := &messages.NewChat{Cwd: r.Cwd, Options: r.Options()}
	adopting.Options.Adopt = &messages.Adoption{}
	_, configDir, refusal := s.adoptingHarness(call, adopting)
	if refusal != nil {
		s.reply(call, nil, refusal)
		return
	}
	read, report := &conversationsRead{call: call}, supervision.Mailer(s.ctx)
	routine.Go(report, func() {
		read.list, read.err = adopt.List(configDir, r.ListConversations, r.Chats)
		report(read)
	})
}

func (s *session) takeOver(call *mail.Call, r *messages.TakeOver) {
	if s.chat.Row.Watching == "" {
		s.commit(s.chat.TakeOver(ticketOf(call), r.IfLive, 0))
		return
	}
	source, report := s.chat.Source.Source, supervision.Mailer(s.ctx)
	routine.Go(report, func() { report(&searched{call: call, livePID: adopt.LivePID(source.Path, source.AgentSessionID)}) })
}

// searched goes on with a request, in a chat that may have changed meanwhile.
func (s *session) searched(found *searched) {
	call := found.call
	if s.open[ticketOf(call)] == nil { // it has been refused, or its client has left
		return
	}
	switch r := call.Request.(type) {
	case *messages.TakeOver:
		s.commit(s.chat.TakeOver(ticketOf(call), r.IfLive, found.livePID))
	case *messages.NewChat:
		switch {
		case s.draining:
			s.reply(call, nil, rpcerr.Closed())
		case s.naming != nil || s.chat.Exists():
			s.call(call)
		default:
			s.createAdopted(call, *r, found)
		}
	}
}

func (s *session) createAdopted(call *mail.Call, r messages.NewChat, found *searched) {
	adoption := r.Options.Adopt
	fork, live := chat.IfLive(adoption.IfLive, found.livePID)
	harness, _, unknown := s.adoptingHarness(call, &r)
	r.Cwd, r.Options.Harness = cmp.Or(r.Cwd, found.cwd), harness
	created, private, refusal := s.describe(call, &r)
	if refusal = cmp.Or(found.err, live, unknown, refusal); refusal != nil {
		s.reply(call, nil, refusal)
		return
	}
	created.Ephemeral, created.Source = false, &record.Source{AgentSessionID: adoption.AgentSessionID, Path: found.path, Watch: adoption.Watch, Fork: fork}
	s.claim(call, cmp.Or(r.Options.Name, nameLike(filepath.Base(created.Cwd))), r.Options.Name == "", func(name string) {
		s.findSite(call, worktrees.Order{Name: name, Cwd: created.Cwd}, false, private.env, func(site worktrees.Site) bool {
			founded := s.found(call, s.folder.Create, private)
			if founded {
				s.commit(s.chat.Adopt(ticketOf(call), call.Caller, placed(created, name, site)))
			}
			return founded
		})
	})
}

// reader is the goroutine that reads the chat's source, one batch ahead of the log at most.
type reader struct {
	reading chat.Reading
	stop    context.CancelFunc
	logged  chan struct{}
	// held is the batch that waits for the list of chats, asked for under token.
	held  *chat.Batch
	token uint64
}

type batchRead struct {
	mail.Quiet
	by    *reader
	batch chat.Batch
}

// driveReader starts and stops the reader as the chat wants.
func (s *session) driveReader() {
	reading := s.chat.Reading()
	if s.fault != nil || s.draining {
		reading = chat.ReadNothing
	}
	if s.reader != nil && s.reader.reading != reading {
		s.stopReader()
	}
	if s.reader != nil || reading == chat.ReadNothing {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	s.readers++
	r, report := &reader{reading: reading, stop: stop, logged: make(chan struct{}, 1), token: s.readers}, supervision.Mailer(s.ctx)
	s.reader = r
	path, from := s.chat.Source.Path, s.chat.Rewind()
	batches := adopt.Rest(path, from)
	if reading == chat.ReadOn {
		batches = s.watcher.Follow(ctx, path, from)
	}
	routine.Go(report, func() {
		for batch := range batches {
			report(&batchRead{by: r, batch: batch})
			select {
			case <-r.logged:
			case <-ctx.Done():
				return
			}
		}
	})
}

func (s *session) stopReader() {
	if s.reader != nil {
		s.reader.stop()
		s.reader = nil
	}
}

func (s *session) batchRead(read *batchRead) {
	if read.by != s.reader {
		return
	}
	// A prompt may name another chat as its sender.
	s.reader.held = &read.batch
	if slices.ContainsFunc(read.batch.Entries, func(e chat.Entry) bool { return e.Prompt != nil }) {
		s.askListed()
	} else {
		s.importHeld(nil)
	}
}

func (s *session) askListed() {
	if s.reader != nil && s.reader.held != nil {
		s.ctx.Send(s.router, &mail.Call{From: s.ctx.Self(), Token: s.reader.token, Request: &mail.Resolve{}})
	}
}

func (s *session) listed(answer *mail.Answer) {
	if s.reader == nil || s.reader.held == nil || s.reader.token != answer.Token {
		return
	}
	resolved, _ := answer.Result.(*mail.Resolved)
	s.importHeld(cmp.Or(resolved, &mail.Resolved{}).Chats)
}

func (s *session) importHeld(listed map[string]string) {
	r, batch := s.reader, *s.reader.held
	r.held = nil
	for i := range batch.Entries {
		if entry := &batch.Entries[i]; entry.Prompt != nil {
			entry.Prompt = s.stowOrName(entry.Prompt)
		}
	}
	step := s.chat.Import(batch, listed)
	s.commit(step)
	// Those who adopt are attached only now, and so spared the past turns.
	for _, reply := range step.Replies {
		if request := s.open[reply.To]; request != nil {
			if _, adopts := request.Request.(*messages.NewChat); adopts {
				s.attachMaker(request.Call)
			}
		}
	}
	s.enqueue(delivery{then: func() { r.logged <- struct{}{} }})
}

// stowOrName puts a name in the place of images that cannot be kept.
func (s *session) stowOrName(blocks []messages.Block) []messages.Block {
	if stowed, err := s.stow(blocks); err == nil {
		return stowed
	}
	for i := range blocks {
		if blocks[i].Type == "image" {
			blocks[i] = adopt.Named("image")
		}
	}
	return blocks
}

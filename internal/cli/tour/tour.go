// Package tour fills a daemon with chats of the demo agent that show every feature.
package tour

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// First is the chat to look at first. Its last reply is still streaming when [Stage] returns.
	First = "checkout-fix"

	// SecondAccount is a harness that the daemon must have, of the demo agent too.
	SecondAccount = "demo-team"

	patience = 30 * time.Second
	pollGap  = 5 * time.Millisecond
)

// Stage makes the chats, which work in the folder cwd, and returns when each is in its place.
// If that is a repository which [Plant] has made, a team works in it too.
func Stage(ctx context.Context, c *client.Client, cwd string, planted bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s := &stage{ctx: ctx, client: c, cwd: cwd, poll: time.Tick(pollGap)}

	past := s.open("old-audit")
	s.play(past, "SAY The audit of last quarter found the tax rounded twice at the checkout.", messages.PromptOptions{})
	s.call(messages.SetArchived{SessionID: past, Archived: true}, nil)

	first := s.openWith(messages.ChatOptions{Name: First, Tags: []string{"payments"}})
	s.play(first, demo.PromptFix, messages.PromptOptions{})

	s.play(s.open("translations"), demo.PromptTranslate, messages.PromptOptions{})
	s.play(s.open("api-audit"), demo.PromptAudit, messages.PromptOptions{})

	release := s.open("release-notes")
	s.play(release, demo.PromptRelease, messages.PromptOptions{})
	s.play(release, demo.PromptHandOver, messages.PromptOptions{Provenance: &messages.Provenance{
		Kind: "agent_message", From: first, FromName: First, To: release, MsgID: "hand-over", ThreadID: "hand-over",
	}})

	// A turn that ends with nobody attached leaves its chat unread.
	triage := s.openWith(messages.ChatOptions{Name: "payment-alerts", Tags: []string{"payments", "on-call"}})
	s.send(triage, demo.PromptTriage, messages.PromptOptions{})
	s.call(messages.Detach{SessionID: triage}, nil)
	s.await(triage, record.KindTurnResult)

	s.play(s.openWith(messages.ChatOptions{Name: "strict-types", BudgetUSD: 3}), demo.PromptTypes, messages.PromptOptions{})
	pictures := s.openWith(messages.ChatOptions{Name: "alt-text", Harness: SecondAccount, OnLimit: messages.OnLimitWait})
	s.send(pictures, demo.PromptAltText, messages.PromptOptions{})
	s.await(pictures, record.KindTurnWaiting)

	upgrade := s.open("router-upgrade")
	s.send(upgrade, demo.PromptUpgrade, messages.PromptOptions{})
	s.await(upgrade, record.KindToolCall)
	s.send(upgrade, "Skip the Safari tests, they are broken on main too.", messages.PromptOptions{Steer: true})
	s.send(upgrade, "Then remove the old route helpers.", messages.PromptOptions{})
	s.send(upgrade, "Open a pull request when everything is green.", messages.PromptOptions{})
	s.until(upgrade, func(chat messages.Detail) bool { return len(chat.Steers) == 1 && chat.Queued == 2 })

	// The list of chats has the latest first, and the team is to be in view.
	if planted {
		s.team()
	}

	for _, asking := range [][2]string{{"search-cache", demo.PromptDesign}, {"orders-index", demo.PromptMigrate}} {
		id := s.open(asking[0])
		s.send(id, asking[1], messages.PromptOptions{})
		s.await(id, record.KindPermissionRequest)
	}

	s.send(first, demo.PromptExplain, messages.PromptOptions{})
	s.until(first, func(chat messages.Detail) bool { return chat.Turn != nil || chat.TurnCount > 1 })
	if s.err != nil {
		return fmt.Errorf("set up the demo's chats: %w", s.err)
	}
	return nil
}

// stage does nothing more after its first error.
type stage struct {
	ctx    context.Context //nolint:containedctx // it lives for one call
	client *client.Client
	cwd    string
	poll   <-chan time.Time
	err    error
}

func (s *stage) call(req messages.Request, result any) {
	if s.err == nil {
		s.err = s.client.Call(s.ctx, req, result)
	}
}

func (s *stage) open(name string) (id string) { return s.openWith(messages.ChatOptions{Name: name}) }

func (s *stage) openWith(options messages.ChatOptions) (id string) {
	options.Harness = cmp.Or(options.Harness, "demo")
	var opened messages.Opened
	s.call(messages.NewChat{Cwd: s.cwd, Options: options}, &opened)
	return opened.SessionID
}

func (s *stage) send(id, text string, options messages.PromptOptions) (sent *client.Pending) {
	if s.err == nil {
		sent, s.err = s.client.Start(s.ctx, messages.Prompt{SessionID: id, Blocks: messages.Text(text), Options: options})
	}
	return sent
}

// play waits for the turn's end, which may be a failure that is part of the show.
func (s *stage) play(id, text string, options messages.PromptOptions) {
	if sent := s.send(id, text, options); sent != nil {
		s.err = sent.Wait(s.ctx, nil)
	}
	if failure, ok := errors.AsType[*messages.Error](s.err); ok && failure.Data["turnId"] != nil {
		s.err = nil
	}
}

// await waits for a chat's first record of a kind.
func (s *stage) await(id, kind string) {
	for page := (messages.Page{}); s.err == nil && len(page.Events) == 0; <-s.poll {
		s.call(messages.ReadEvents{SessionID: id, Paging: messages.Paging{Kinds: []string{kind}}}, &page)
	}
}

func (s *stage) until(id string, reached func(messages.Detail) bool) {
	for chat := (messages.Detail{}); s.err == nil && !reached(chat); <-s.poll {
		s.call(messages.GetInfo{SessionID: id}, &chat)
	}
}

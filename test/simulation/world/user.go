package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

// promisedKinds are records that the manual says are on disk before anyone is told.
var promisedKinds = []string{
	record.KindCreated, record.KindUserMessage, record.KindTurnStarted, record.KindTurnResult, record.KindQueued, record.KindQueueRemoved,
	record.KindSteerRead, record.KindSteerWithdrawn, record.KindPermissionDecision, record.KindFailover, record.KindBudget, record.KindSpent,
}

// user is a client that works in all chats at random.
type user struct {
	*world
	cast.Person
	name string

	// client is nil while it has none. attached belongs to it, and is nil once its records no longer count.
	client   *client.Client
	attached map[string]bool
	streams  map[string]*stream
	// sent are all its prompts, and unsure those whose fate an outage has kept from it.
	sent, unsure []messages.Prompt
	// founding is the id of its request for a chat, until that has been answered.
	founding string

	stopping bool
	stopped  chan struct{}
}

// stream is what a user has seen of a chat. The first promised of its records must outlast a power cut.
type stream struct {
	records  []chaos.Digest
	promised int
}

func (w *world) startUsers() {
	for n := 1; n <= 2; n++ {
		u := &user{
			world: w, name: fmt.Sprint("user", n), streams: map[string]*stream{}, stopped: make(chan struct{}), founding: oneOf("", uuid.NewString()),
			Person: cast.Person{Number: n, Dice: rand.New(rand.NewPCG(rand.Uint64(), 0)), Unattended: true},
		}
		w.users = append(w.users, u)
		go u.work()
	}
}

// stopUsers leaves them connected, so that their open requests must be answered.
func (w *world) stopUsers() {
	for _, u := range w.users {
		u.stopping = true
	}
	for _, u := range w.users {
		<-u.stopped
	}
}

func (u *user) work() {
	defer close(u.stopped)
	for !u.stopping {
		if u.client == nil {
			u.dial()
		}
		c := u.client
		switch err := u.act(c, oneOf(u.chats...)); {
		case errors.Is(err, context.DeadlineExceeded):
			u.abort(answers, "%s waits in vain: %v", u.name, err)
		case errors.Is(err, client.ErrClosed) && c == u.client:
			u.hangUp()
		}
		machine.Sleep(upTo(2 * time.Second))
	}
}

func (u *user) dial() {
	var c *client.Client
	c = u.connect(u.name, func(event messages.Event) {
		switch e := event.(type) {
		case *messages.PromptAccepted:
			u.story.tell("%s hears that %s is accepted", u.name, e.PromptID)
			u.seen.Accepted = append(u.seen.Accepted, e.PromptID)
		case *messages.Record:
			if c == u.client {
				u.see(e)
			}
		}
	})
	u.client, u.attached = c, map[string]bool{}
}

func (u *user) hangUp() {
	if c := u.client; c != nil {
		u.client = nil
		go c.Close()
	}
}

func (u *user) see(r *messages.Record) {
	s := u.streams[r.SessionID]
	if s == nil { // it has made that chat, and does not follow it yet
		return
	}
	s.records = append(s.records, chaos.DigestOf(r))
	if r.Dir == record.DirMux && slices.Contains(promisedKinds, r.Kind) {
		s.promised = len(s.records)
	}
}

// forgetUnpromised is for a power cut, which may take streamed text that has been shown.
func (u *user) forgetUnpromised() {
	u.hangUp()
	for _, s := range u.streams {
		s.records = s.records[:s.promised]
	}
}

func (u *user) act(c *client.Client, chat string) error {
	if len(u.unsure) > 0 {
		prompt := u.unsure[0]
		u.unsure = u.unsure[1:]
		go u.sendAgain(prompt)
	}
	if u.founding != "" && rand.N(4) == 0 {
		return u.found(c)
	}
	var info messages.Detail
	if err := errors.Join(u.join(c, chat), call(c, messages.GetInfo{SessionID: chat}, &info)); err != nil {
		return fmt.Errorf("chat %s: %w", chat, err)
	}
	choose := u.Choose
	if u.storm.gentle {
		choose = u.ChooseWork
	}
	request := choose(&info)
	if prompt, ok := request.(messages.Prompt); ok {
		if rand.N(8) == 0 {
			prompt.Blocks = append(prompt.Blocks, imageFor(prompt.Options.PromptID))
		}
		u.sent = append(u.sent, prompt)
		go u.send(c, prompt)
		return nil
	}
	if request == nil {
		request = oneOf[messages.Request](messages.WatchChats{}, messages.ListWorkflows{Subscribe: true}, messages.GetUsage{})
	}
	u.story.tell("%s asks %s %+v", u.name, request.Method(), request)
	_, err := c.Start(context.Background(), request)
	return err
}

func imageFor(promptID string) messages.Block {
	return messages.Block{Type: "image", MimeType: "image/png", Data: base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n" + promptID))}
}

// found makes a chat under the faults, and asks again until it is told that it has one. It is tagged with the request's id.
func (u *user) found(c *client.Client) error {
	options := messages.ChatOptions{Harness: oneOf(harnesses...), Policy: messages.PolicyAsk, RequestID: u.founding, Tags: []string{u.founding}}
	var opened messages.Opened
	err := call(c, messages.NewChat{Cwd: workFolder, Options: options}, &opened)
	u.story.tell("%s asks for a chat as %s, and gets %q: %v", u.name, u.founding, opened.SessionID, err)
	if err == nil {
		u.seen.Made[u.founding], u.founding = 0, ""
		u.hangUp() // a maker is attached from the chat's start
		u.chats = append(u.chats, opened.SessionID)
	}
	return err
}

// join follows a chat from the last record seen.
func (u *user) join(c *client.Client, chat string) error {
	attached := u.attached
	if attached[chat] {
		return nil
	}
	u.streams[chat] = cmp.Or(u.streams[chat], &stream{})
	after := int64(len(u.streams[chat].records))
	err := call(c, messages.Attach{SessionID: chat, EventStream: true, ReplayAfter: &after}, nil)
	attached[chat] = err == nil
	return err
}

func (u *user) sendAgain(prompt messages.Prompt) {
	prompt.Options.Resend = true
	if c := u.client; c != nil && u.attached[prompt.SessionID] {
		u.send(c, prompt)
	} else {
		u.unsure = append(u.unsure, prompt)
	}
}

// send waits for the prompt's end.
func (u *user) send(c *client.Client, prompt messages.Prompt) {
	id := prompt.Options.PromptID
	u.story.tell("%s sends to chat %s, with steer %t and resend %t: %s", u.name, prompt.SessionID, prompt.Options.Steer, prompt.Options.Resend, prompt.Blocks[0].Text)
	result, err := c.Prompt(context.Background(), prompt)
	if err == nil {
		u.story.tell("%s is told that %s ended as %s", u.name, id, result.StopReason)
		u.seen.Told = append(u.seen.Told, chaos.Told{PromptID: id, StopReason: result.StopReason})
		return
	}
	u.story.tell("%s is told of %s: %v", u.name, id, err)
	if refusal, _ := errors.AsType[*messages.Error](err); (refusal == nil || refusal.Retryable()) && rand.N(4) > 0 {
		u.unsure = append(u.unsure, prompt)
	}
}

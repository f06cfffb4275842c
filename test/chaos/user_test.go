package chaos

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
)

// The kinds of client. Only a restless one hangs up, or has its conn struck. The busy one works in the sheltered chats, and the calm one in the spared.
const (
	restless = "restless"
	steady   = "steady"
	busy     = "busy"
	calm     = "calm"
)

// user is a client that works in some chats at random.
type user struct {
	*world
	*cast.Person
	name, kind string
	host       *host
	door       string
	// chats are as its host names them.
	chats []string

	client   *client.Client
	attached map[string]bool
	// lost is set when a guest has told the client that it follows nothing any more.
	lost atomic.Bool
	// left are such clients. They stay open, since their requests must still be answered.
	left []*client.Client
	open []sent

	mu   sync.Mutex
	seen map[string][]Digest
}

// sent is a prompt that has no answer yet.
type sent struct {
	messages.Prompt
	*client.Pending
}

// listener takes the events of one connection.
func (u *user) listener() func(messages.Event) {
	following := true
	return func(event messages.Event) {
		switch e := event.(type) {
		case *messages.PromptAccepted:
			u.accepted.Add(e.PromptID)
		case *messages.Lagged:
			if following && e.Reason == "connection_lost" {
				following = false
				u.lost.Store(true)
			}
		case *messages.Record:
			if following {
				u.see(e)
			}
		}
	}
}

func (u *user) see(r *messages.Record) {
	u.seeResult(r)
	if r.Kind == record.KindFailover {
		u.occurred.Store("a failover from "+jsonx.Lenient[record.Failover](r.Msg).From, true)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.seen[r.SessionID] = append(u.seen[r.SessionID], DigestOf(r))
}

// turnIn says what a turn of this user in a chat is a case of.
func (u *user) turnIn(chat string) []string {
	where := "another host's"
	if path.Base(chat) == chat {
		where = "a local"
	}
	return []string{fmt.Sprintf("a turn by %s in %s chat", u.door, where), "a turn in a chat made on " + u.harnesses[path.Base(chat)]}
}

func (u *user) hangUp() {
	if u.client != nil {
		_ = u.client.Close()
		<-u.client.Done()
		u.client = nil
		u.lost.Store(false)
	}
}

// join connects if need be, and follows a chat from the last record seen.
func (u *user) join(ctx context.Context, chat string) (err error) {
	if u.lost.Swap(false) && u.client != nil {
		u.left, u.client = append(u.left, u.client), nil
	}
	if u.client == nil {
		if u.client, err = u.dial(u.host, u.door, client.Options{Name: u.name, OnEvent: u.listener()}); err != nil {
			return err
		}
		u.attached = map[string]bool{}
	}
	if u.attached[chat] {
		return nil
	}
	u.mu.Lock()
	var after int64
	if seen := u.seen[chat]; len(seen) > 0 {
		after = seen[len(seen)-1].Seq
	}
	u.mu.Unlock()
	_, err = u.client.Attach(ctx, messages.Attach{SessionID: chat, EventStream: true, ReplayAfter: &after})
	u.attached[chat] = err == nil
	return err
}

// step does one thing. It fails only if the daemon leaves the user waiting.
func (u *user) step() error {
	ctx, cancel := context.WithTimeout(u.t.Context(), *patience)
	defer cancel()
	chat := cast.Pick(u.Dice, u.chats...)
	err := u.act(ctx, chat)
	if errors.Is(err, client.ErrClosed) {
		u.hangUp()
	} else if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s got no reply in chat %s: %w", u.name, chat, err)
	}
	return nil
}

func (u *user) act(ctx context.Context, chat string) error {
	if err := u.resend(ctx); err != nil {
		return err
	}
	if err := u.join(ctx, chat); err != nil {
		return err
	}
	info, err := u.client.GetInfo(ctx, messages.GetInfo{SessionID: chat})
	if err != nil {
		return err
	}
	switch roll := u.Dice.IntN(1000); {
	case roll < 15 && u.kind == restless:
		u.hangUp()
		return nil
	case roll >= 15 && roll < 17 && !*claude && u.kind != busy:
		return u.stall(ctx, chat)
	case roll >= 20 && roll < 50:
		_, err = u.client.Start(ctx, cast.Pick[messages.Request](u.Dice,
			messages.ListChats{}, messages.WatchChats{}, messages.ListWorkflows{Subscribe: true}, messages.ReadTranscript{SessionID: chat},
			messages.GetUsage{}, messages.GetAway{}, messages.WatchAlerts{}, messages.Search{Text: sought, Limit: 1}))
		return err
	}
	choose := u.Choose
	if u.kind == busy {
		choose = u.ChooseWork
	}
	switch request := choose(info).(type) {
	case nil:
	case messages.Prompt:
		err = u.send(ctx, request)
	default:
		_, err = u.client.Start(ctx, request)
	}
	return err
}

func (u *user) send(ctx context.Context, prompt messages.Prompt) error {
	pending, err := u.client.Start(ctx, prompt)
	if err == nil {
		u.open = append(u.open, sent{prompt, pending})
	}
	return err
}

// stall stops reading for a while, under more output than the daemon keeps for a client.
func (u *user) stall(ctx context.Context, chat string) error {
	newest, _ := u.newest.Load(u.name)
	l := newest.(*line)
	l.reading.Lock()
	time.AfterFunc(time.Duration(u.Dice.IntN(2000))*time.Millisecond, l.reading.Unlock)
	return u.send(ctx, u.Prompt(chat, "FLOOD 1500000", false))
}

// answered notes the answers that have come, and returns most of the prompts whose fate it did not learn.
func (u *user) answered() (again []messages.Prompt) {
	u.open = slices.DeleteFunc(u.open, func(s sent) bool {
		select {
		case <-s.Done():
		default:
			return false
		}
		var result messages.PromptResult
		err := s.Wait(context.Background(), &result)
		refusal, _ := errors.AsType[*messages.Error](err)
		if err == nil {
			u.told.Add(Told{s.Options.PromptID, result.StopReason})
			for _, what := range u.turnIn(s.SessionID) {
				if result.StopReason == "end_turn" {
					u.occurred.Store(what, true)
				}
			}
		} else if (refusal == nil || refusal.Retryable()) && u.Dice.IntN(4) > 0 {
			again = append(again, s.Prompt)
		}
		return true
	})
	return again
}

func (u *user) resend(ctx context.Context) error {
	for _, prompt := range u.answered() {
		prompt.Options.Resend = true
		if err := u.join(ctx, prompt.SessionID); err != nil {
			return err
		}
		if err := u.send(ctx, prompt); err != nil {
			return err
		}
	}
	return nil
}

// calmStep runs a turn in a spared chat, where nothing may go wrong.
func (u *user) calmStep() {
	u.lull.Lock()
	defer u.lull.Unlock()
	ctx, cancel := context.WithTimeout(u.t.Context(), *patience)
	defer cancel()
	chat := cast.Pick(u.Dice, u.chats...)
	prompt := u.Prompt(chat, "SAY calm", false)
	err := u.join(ctx, chat)
	if err == nil {
		_, err = u.client.ListWorkflows(ctx, messages.ListWorkflows{})
	}
	if err == nil {
		var result *messages.PromptResult
		if result, err = u.client.Prompt(ctx, prompt); err == nil && result.StopReason != "end_turn" {
			err = fmt.Errorf("the turn ended as %s", result.StopReason)
		}
	}
	if err != nil {
		u.calmErrors.Add(fmt.Sprintf("%s in chat %s: %v", prompt.Options.PromptID, chat, err))
		u.hangUp()
	}
}

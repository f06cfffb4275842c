package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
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
	name, kind string
	number     int
	dice       *rand.Rand
	host       *host
	door       string
	// chats are as its host names them.
	chats []string

	client   *client.Client
	attached map[string]bool
	// lost is set when a guest has told the client that it follows nothing any more.
	lost atomic.Bool
	// left are such clients. They stay open, since their requests must still be answered.
	left    []*client.Client
	prompts int
	open    []sent

	mu   sync.Mutex
	seen map[string][]Digest
}

// sent is a prompt that has no answer yet.
type sent struct {
	messages.Prompt
	*client.Pending
}

func pick[T any](dice *rand.Rand, items ...T) T { return items[dice.IntN(len(items))] }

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
	chat := pick(u.dice, u.chats...)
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
	switch roll := u.dice.IntN(1000); {
	case roll < 15 && u.kind == restless:
		u.hangUp()
		return nil
	case roll >= 15 && roll < 17 && !*claude && u.kind != busy:
		return u.stall(ctx, chat)
	case roll >= 20 && roll < 50:
		_, err = u.client.Start(ctx, pick[messages.Request](u.dice,
			messages.ListChats{}, messages.WatchChats{}, messages.ListWorkflows{Subscribe: true}, messages.ReadTranscript{SessionID: chat},
			messages.GetUsage{}, messages.GetAway{}, messages.WatchAlerts{}, messages.Search{Text: sought, Limit: 1}))
		return err
	}
	choose := u.choose
	if u.kind == busy {
		choose = u.chooseWork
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

// choose picks something that makes sense in the chat as it was a moment ago.
func (u *user) choose(info *messages.Detail) messages.Request {
	chat, roll := info.SessionID, u.dice.IntN(100)
	edit := func(op, id string) messages.Request { return messages.EditQueue{SessionID: chat, Op: op, PromptID: id} }
	switch {
	case len(info.Pending) > 0 && roll < 70:
		p := info.Pending[0]
		return messages.RespondPermission{SessionID: chat, PermissionID: p.PermissionID, OptionID: pick(u.dice, p.Request.Options...).OptionID}
	case len(info.Steers) > 0 && roll < 50:
		return edit(pick(u.dice, messages.OpWithdraw, messages.OpWithdraw, messages.OpSendNow), pick(u.dice, info.Steers...).PromptID)
	case info.Budget != nil && info.Budget.Exhausted && roll < 50:
		return messages.SetBudget{SessionID: chat, Remove: true}
	case info.CutOff != "" && roll < 20:
		return messages.ResumeChat{SessionID: chat}
	case info.QueuePaused && roll < 60:
		return edit(messages.OpResume, "")
	case len(info.Queue) > 0 && roll < 25:
		id := pick(u.dice, info.Queue...).PromptID
		return pick(u.dice, edit(messages.OpSendNow, id), edit(messages.OpInterrupt, id), messages.Request(messages.RemoveQueued{SessionID: chat, PromptID: id}))
	case info.Turn != nil && roll >= 88:
		return messages.Cancel{SessionID: chat}
	case roll == 86:
		return messages.SetOnLimit{SessionID: chat, OnLimit: pick(u.dice, messages.OnLimits()...)}
	case roll == 87 && info.CostUSD != nil:
		return messages.SetBudget{SessionID: chat, BudgetUSD: *info.CostUSD + 0.1}
	case len(info.Queue)+len(info.Steers) > 4:
		return nil
	case info.Lead && roll < 70:
		return u.delegate(info)
	}
	scripts := []string{"SAY hello", "SAY hello", "SLEEP 0.2", "SLEEP 1", "SLOW 1", "BASH touch file", "HANG"}
	if !*claude {
		scripts = append(scripts, "COUNT 30", "COST 0.03 5 0.05", "AGENT 0.2", "WORKFLOW short secs=1", "WORKFLOW long secs=3600")
		// These fail, some after a tool call, which a failover must not repeat.
		scripts = append(scripts, pick(u.dice, "LIMIT", "LIMIT 1", "EXIT 1"),
			pick(u.dice, "SLEEP 0.1 THEN LIMIT", "BASH touch file THEN LIMIT", "SLEEP 0.1 THEN LIMIT 1", "SLEEP 0.1 THEN STDERR 0 at run (cli.js:401:17) THEN EXIT 1"))
	}
	return u.prompt(chat, pick(u.dice, scripts...), info.Turn != nil && u.dice.IntN(3) > 0)
}

// chooseWork keeps a chat busy with what neither fails nor cuts a turn short.
func (u *user) chooseWork(info *messages.Detail) messages.Request {
	chat, roll := info.SessionID, u.dice.IntN(100)
	switch {
	case len(info.Pending) > 0 && roll < 70:
		p := info.Pending[0]
		return messages.RespondPermission{SessionID: chat, PermissionID: p.PermissionID, OptionID: pick(u.dice, p.Request.Options...).OptionID}
	case len(info.Steers) > 0 && roll < 20:
		return messages.EditQueue{SessionID: chat, Op: messages.OpWithdraw, PromptID: pick(u.dice, info.Steers...).PromptID}
	case info.QueuePaused:
		return messages.EditQueue{SessionID: chat, Op: messages.OpResume}
	case len(info.Queue)+len(info.Steers) > 2, info.Lead && len(info.Queue) > 0: // the person's prompts would always pass the results
		return nil
	case info.Lead:
		return u.delegate(info)
	}
	// They last long enough for the users to keep the queues filled.
	script := pick(u.dice, "COUNT 100", "SLEEP 0.5 THEN COUNT 30", "BASH touch file", "AGENT 0.5", "WORKFLOW short secs=2") + " THEN SLOW 1"
	if roll == 99 { // more than a keeper reads ahead of the log
		script = "FLOOD 400000"
	}
	return u.prompt(chat, script, info.Turn != nil && u.dice.IntN(3) == 0)
}

func (u *user) prompt(chat, script string, steer bool) messages.Prompt {
	u.prompts++
	id := fmt.Sprintf("prompt-%d-%d-id", u.number, u.prompts)
	return messages.Prompt{SessionID: chat, Blocks: messages.Text(id + " " + script), Options: messages.PromptOptions{PromptID: id, Steer: steer}}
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
	time.AfterFunc(time.Duration(u.dice.IntN(2000))*time.Millisecond, l.reading.Unlock)
	return u.send(ctx, u.prompt(chat, "FLOOD 1500000", false))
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
		} else if (refusal == nil || refusal.Retryable()) && u.dice.IntN(4) > 0 {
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
	chat := pick(u.dice, u.chats...)
	prompt := u.prompt(chat, "SAY calm", false)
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

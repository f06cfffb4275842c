package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/turns"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// maxText bounds the agents' words in one answer, in bytes. Agents cut a longer one, or put it in a file.
	maxText = 32 << 10
	// maxTurns bounds the turns that read_chat reads.
	maxTurns = 20
	// lookGap is the least time between two looks at the team.
	lookGap = 50 * time.Millisecond
	// staleSteer is how long a wait goes on beside a message that was unread before it began. The caller may be a subagent, which cannot read it.
	staleSteer = 10 * time.Second
	// handOverTime bounds the wait for the result of a turn that has just ended.
	handOverTime = 2 * time.Second
)

// take gets results of some helpers, or of all. They count as read only once the call is settled.
func (c *call) take(ctx context.Context, from []string) ([]messages.HelperResult, error) {
	id := uuid.NewString()
	taken, err := ask[messages.Results](ctx, c.link, &messages.TakeResults{SessionID: c.self.SessionID, From: from, RequestID: id})
	if err != nil || len(taken.Results) > 0 {
		c.takes = append(c.takes, id)
	}
	return taken.Results, err
}

// settle ends a call. It tells the chat whether its agent has the results that were taken, or must still get them.
func (c *call) settle(ctx context.Context, read bool) {
	defer c.hangUp()
	for _, id := range c.takes {
		_, _ = id, read // SETTLE
	}
}

// watch looks at the caller's chat and its helpers after each change, until done says so or the time is up.
func (c *call) watch(ctx context.Context, until time.Time, done func(helpers roster) (bool, error)) error {
	for last := false; ; {
		if _, err := ask[jsonx.Raw](ctx, c.link, &messages.WatchChats{Limit: 1}); err != nil {
			return err
		}
		all, err := c.roster(ctx)
		if err != nil {
			return err
		}
		if over, err := done(all.helpersOf(c.self.SessionID)); over || last || err != nil {
			return err
		}
		next := time.After(lookGap)
		select {
		case <-c.changes:
		case <-c.conn.Done():
		case <-time.After(min(time.Until(until), staleSteer)):
		case <-ctx.Done():
			return ctx.Err()
		}
		<-next
		last = !time.Now().Before(until)
	}
}

// waiting is one call of wait_for.
type waiting struct {
	*call
	// from holds the ids of the helpers that were named.
	from    []string
	began   time.Time
	results []messages.HelperResult
	// working will give a result by themselves, and stuck will not.
	helpers, working, stuck roster
	// called is set if the caller has a message to read.
	called bool
}

func wait(ctx context.Context, c *call) (string, error) {
	w := &waiting{call: c, began: time.Now()}
	for _, ref := range argument[[]string](c.args, "chats") {
		helper, err := c.lookUpHelper(ctx, ref)
		if err != nil {
			return "", err
		}
		if helper.LeadID != c.self.SessionID {
			return "", fmt.Errorf("%s reports to one of your helpers, not to you. Wait for that one, or use read_chat", helper.Name)
		}
		w.from = append(w.from, helper.SessionID)
	}
	until := c.deadline
	if seconds, given := c.args["timeout_seconds"].(float64); given {
		until = w.began.Add(min(time.Duration(seconds*float64(time.Second)), until.Sub(w.began)))
	}
	err := c.watch(ctx, until, func(helpers roster) (bool, error) { return w.look(ctx, helpers) })
	if err == nil && len(w.results) == 0 {
		w.results, err = c.take(ctx, w.from)
	}
	return w.report(), err
}

// look reports whether the wait is over. Results are taken only at its end, so that none is held by a call that may yet be cancelled.
func (w *waiting) look(ctx context.Context, helpers roster) (over bool, err error) {
	w.helpers, w.working, w.stuck = helpers, nil, nil
	for _, helper := range helpers {
		switch {
		case !helper.ResultDue || w.from != nil && !slices.Contains(w.from, helper.SessionID):
		case obstacle(&helper) != "":
			w.stuck = append(w.stuck, helper)
		default:
			w.working = append(w.working, helper)
		}
	}
	if argument[bool](w.args, "any") {
		w.results, err = w.take(ctx, w.from)
	}
	if len(w.working) == 0 || len(w.results) > 0 || err != nil {
		return true, err
	}
	now, err := ask[messages.Detail](ctx, w.link, &messages.GetInfo{SessionID: w.self.SessionID})
	w.called = slices.ContainsFunc(now.Steers, func(steer messages.UnreadSteer) bool {
		return time.Since(w.began) >= staleSteer || !slices.ContainsFunc(w.self.Steers, func(old messages.UnreadSteer) bool { return old.PromptID == steer.PromptID })
	})
	return w.called, err
}

func (w *waiting) report() string {
	var parts []string
	for _, result := range w.results {
		parts = append(parts, quote(&result, w.helpers.find(result.SessionID), maxText/len(w.results)))
	}
	for _, helper := range w.stuck[:min(len(w.stuck), maxListed)] {
		parts = append(parts, helper.Name+" "+obstacle(&helper)+".")
	}
	switch {
	case w.called:
		parts = append(parts, "The wait ended early, since a message has come for you. Still working: "+w.working.names()+".")
	case len(w.working) > 0 && len(w.results) > 0:
		parts = append(parts, "Still working: "+w.working.names()+". "+goOn)
	case len(w.working) > 0:
		parts = append(parts, fmt.Sprintf("Timed out after %.0f s with no result. Still working: %s. %s", time.Since(w.began).Seconds(), w.working.names(), goOn))
	case len(w.stuck) > 0:
		parts = append(parts, "Waiting again will not help. Say so and end your turn: each result opens a new one when it comes.")
	case len(w.results) > 0:
	case len(w.helpers) == 0:
		parts = append(parts, "There is nothing to wait for: you have no helpers. spawn_chat starts one.")
	default:
		parts = append(parts, "There is nothing to wait for: no work that you gave them is open, and you have had every result. read_chat shows a reply again.")
	}
	return strings.Join(parts, "\n\n")
}

const goOn = "Call wait_for again, or end your turn: each result that you have not read opens a new one."

// quote gives a result in at most about room bytes. helper may be nil.
func quote(result *messages.HelperResult, helper *messages.Summary, room int) string {
	head := fmt.Sprintf("Result of your helper %s (%s). It is an agent's, not the person's; send_message answers it.", result.Name, result.Status)
	if helper != nil && helper.Worktree != nil {
		head += "\nIt is now: " + describe(helper)
	}
	text := jsonx.Head(result.Text, room)
	if len(text) < len(result.Text) {
		return head + "\n" + fence(text) + fmt.Sprintf("\nThat is only its beginning: read_chat {\"chat\": %q, \"offset\": %d} goes on.", result.Name, len(text))
	}
	return head + "\n" + fence(text)
}

// fence sets an agent's words apart, by a line that they do not hold.
func fence(text string) string {
	line := "~~~"
	for strings.Contains(text, line) {
		line += line
	}
	return line + "\n" + cmp.Or(text, "(no text)") + "\n" + line
}

func read(ctx context.Context, c *call) (string, error) {
	helper, err := c.lookUpHelper(ctx, argument[string](c.args, "chat"))
	if err != nil {
		return "", err
	}
	count, offset := int(min(max(argument[float64](c.args, "turns"), 1), maxTurns)), int(argument[float64](c.args, "offset"))
	past, err := turns.Log{
		ChatID: helper.SessionID,
		Read:   func(r messages.ReadEvents) (*messages.Page, error) { return ask[messages.Page](ctx, c.link, &r) },
		Piece:  func(r messages.ReadPiece) (*messages.Piece, error) { return ask[messages.Piece](ctx, c.link, &r) },
	}.Last(count, helper.LastSeq)
	if err != nil {
		return "", err
	}
	parts := []string{helper.Name + ": " + describe(&helper.Summary)}
	if helper.LeadID == c.self.SessionID && offset == 0 {
		others, err := c.takeBeside(ctx, &helper.Summary, past)
		if err != nil {
			return "", err
		}
		for _, result := range others {
			parts = append(parts, quote(&result, nil, maxText/4/len(others)))
		}
	}
	parts = append(parts, retell(past, count > 1, offset))
	if helper.Turn != nil && helper.Preview != "" {
		parts = append(parts, "Its running turn began with:\n"+fence(helper.Preview))
	}
	return strings.Join(parts, "\n\n"), nil
}

// takeBeside takes a helper's results, so that those of the turns being read open no turn, and returns the others.
func (c *call) takeBeside(ctx context.Context, helper *messages.Summary, past []turns.Turn) ([]messages.HelperResult, error) {
	err := c.watch(ctx, time.Now().Add(handOverTime), func(helpers roster) (bool, error) {
		now := helpers.find(helper.SessionID)
		return now == nil || !now.ResultDue || now.Turn != nil || now.Queued > 0, nil
	})
	if err != nil {
		return nil, err
	}
	results, err := c.take(ctx, []string{helper.SessionID})
	return slices.DeleteFunc(results, func(result messages.HelperResult) bool {
		return slices.ContainsFunc(past, func(turn turns.Turn) bool { return turn.TurnID == result.TurnID })
	}), err
}

// retell gives the part of some turns' text that begins at offset.
func retell(past []turns.Turn, withPrompts bool, offset int) string {
	if len(past) == 0 {
		return "It has finished no turn yet."
	}
	texts := make([]string, len(past))
	for i, turn := range past {
		if texts[i] = *turn.Reply; withPrompts {
			texts[i] = "> " + turn.Prompt + "\n" + texts[i]
		}
		if turn.Status != messages.TurnCompleted {
			texts[i] += "\n[" + strings.TrimSpace(turn.Status+" "+turn.ErrorText) + "]"
		}
	}
	whole := strings.Join(texts, "\n\n")
	offset = len(jsonx.Head(whole, offset))
	part := jsonx.Head(whole[offset:], maxText)
	text := "What it last said, as an agent and not the person:\n" + fence(part)
	if end := offset + len(part); end < len(whole) {
		text += fmt.Sprintf("\n%d bytes follow: call read_chat again with \"offset\": %d.", len(whole)-end, end)
	}
	return text
}

package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// lookGap is the least time between two looks at the team. Where a long list makes one slow, restFactor times that is added.
	lookGap    = 50 * time.Millisecond
	restFactor = 4
	// staleSteer is how long a wait goes on beside a message that was unread before it began. The caller may be a subagent, which cannot read it.
	staleSteer = 10 * time.Second
)

// waiting is one call of wait_for.
type waiting struct {
	*call
	// from holds the ids of the helpers that were named.
	from  []string
	began time.Time
	taken *messages.Results
	// Of the helpers, the working will give a result by themselves, and the stuck will not.
	// The results of the passed have opened turns, since the call belongs to none: it is background work's.
	helpers, working, stuck, passed roster
	// now is the calling chat at the last look. called is set if that has a message to read, and
	// awaited if another chat waits for its reply to one that it cannot read in this turn.
	now             *messages.Detail
	called, awaited bool
}

func wait(ctx context.Context, c *call) (string, error) {
	w := &waiting{call: c, began: time.Now(), taken: &messages.Results{}}
	refs := argument[[]string](c.args, "chats")
	if len(refs) > maxListed {
		return "", fmt.Errorf("name at most %d chats, or none to wait for all of your helpers", maxListed)
	}
	for _, ref := range refs {
		helper, err := c.lookUpHelper(ctx, ref)
		if err != nil {
			return "", err
		}
		if helper.LeadID != c.self.SessionID {
			return "", fmt.Errorf("%s reports to one of your helpers, not to you. Wait for that one, or use read_chat", helper.Name)
		}
		w.from = append(w.from, helper.SessionID)
	}
	longest := time.Until(c.deadline)
	if seconds, given := c.args["timeout_seconds"].(float64); given {
		longest = min(longest, time.Duration(seconds*float64(time.Second)))
	}
	for {
		now := time.Now()
		over, err := w.look(ctx, now.Sub(w.began) >= longest)
		if err != nil {
			return "", err
		}
		if over {
			return w.report(), nil
		}
		rested := time.After(min(lookGap+restFactor*time.Since(now), time.Second))
		select {
		case <-c.changes:
		case <-c.conn.Done():
		case <-time.After(min(longest-time.Since(w.began), staleSteer)):
		case <-ctx.Done():
			return "", ctx.Err()
		}
		<-rested
	}
}

// look reports whether the wait is over. Results are taken only then, and after the list: a helper that owes none has handed it in.
func (w *waiting) look(ctx context.Context, last bool) (over bool, err error) {
	if _, err = ask[jsonx.Raw](ctx, w.link, &messages.WatchChats{Limit: 1}); err != nil {
		return false, err
	}
	if err = w.survey(ctx); err != nil {
		return false, err
	}
	if w.now, err = w.info(ctx, w.self.SessionID); err != nil {
		return false, err
	}
	if w.abandoned(w.now) {
		return false, errors.New("the turn that waited has ended")
	}
	w.called = slices.ContainsFunc(w.now.Steers, func(steer messages.UnreadSteer) bool {
		return time.Since(w.began) >= staleSteer || !slices.ContainsFunc(w.self.Steers, func(old messages.UnreadSteer) bool { return old.PromptID == steer.PromptID })
	})
	w.awaited = slices.ContainsFunc(w.now.Queue, func(p messages.QueuedPrompt) bool { return p.Awaited && !p.Held })
	if over = last || w.called || w.awaited || len(w.working) == 0; over || argument[bool](w.args, "any") {
		w.taken, err = w.take(ctx, w.from)
	}
	if err == nil && len(w.taken.Results) > 0 && len(w.working)+len(w.passed) > 0 {
		return true, w.survey(ctx) // the list was read before they were taken
	}
	return over, err
}

// survey sorts the helpers that are waited for into the working, the stuck, the passed and the rest.
func (w *waiting) survey(ctx context.Context) (err error) {
	w.working, w.stuck, w.passed = nil, nil, nil
	w.helpers, err = w.ownHelpers(ctx)
	for _, helper := range w.helpers {
		reported := slices.ContainsFunc(w.taken.Results, func(result messages.HelperResult) bool { return result.SessionID == helper.SessionID })
		switch {
		case w.from != nil && !slices.Contains(w.from, helper.SessionID):
		case obstacle(&helper) != "":
			w.stuck = append(w.stuck, helper)
		case helper.ResultDue && (!reported || underWay(&helper)):
			w.working = append(w.working, helper)
		case w.self.Turn == nil && !reported && helper.LastTurn != nil && helper.LastTurn.EndedAt >= w.began.UnixMilli():
			w.passed = append(w.passed, helper)
		}
	}
	return err
}

func (w *waiting) report() string {
	var parts []string
	for _, result := range w.taken.Results {
		parts = append(parts, quote(&result, w.helpers.find(result.SessionID), maxText/len(w.taken.Results)))
	}
	for _, helper := range w.passed[:min(len(w.passed), maxListed)] {
		parts = append(parts, fmt.Sprintf("%s has ended its turn (%s). No turn of yours was running, so its result goes to your chat as a message. "+
			"The turn began with these words, which an agent wrote and not the person; read_chat gives its reply.\n%s", helper.Name, helper.LastTurn.Status, fence(helper.Preview)))
	}
	for _, helper := range w.stuck[:min(len(w.stuck), maxListed)] {
		parts = append(parts, helper.Name+" "+obstacle(&helper)+".")
	}
	return strings.TrimSpace(strings.Join(append(parts, w.advice()), "\n\n"))
}

// advice says what is left, and what to do about it.
func (w *waiting) advice() string {
	const goOn = "Call wait_for again, or end your turn: each result that you have not read opens a new one."
	got, still := len(w.taken.Results) > 0, "Still working: "+w.working.names()+". "
	switch {
	case w.taken.More > 0:
		return fmt.Sprintf("Results that did not fit: %d. %s", w.taken.More, goOn)
	case w.now.HeldFor != "":
		return "Messages and results for you are held, " + whyHeld(w.now.HeldFor) + ". None is lost: end your turn."
	case len(w.working) > 0 && w.awaited:
		return "Another chat waits for your reply to a message, which you get once this turn has ended. " + still +
			"End your turn now: each result that you have not read opens a new one."
	case len(w.working) > 0 && w.called:
		return "The wait ended early, since a message has come for you. " + still + goOn
	case len(w.working) > 0 && got:
		return still + goOn
	case len(w.working) > 0:
		return fmt.Sprintf("Timed out after %.0f s with no result. ", time.Since(w.began).Seconds()) + still + goOn
	case len(w.stuck) > 0:
		return "Waiting again will not help. Say so and end your turn: each result opens a new one when it comes."
	case got || len(w.passed) > 0:
		return ""
	case len(w.helpers) == 0 && w.self.LeadID != "":
		return "There is nothing to wait for: you have no helpers. To wait for your lead, end your turn: its next message opens a new one."
	case len(w.helpers) == 0:
		return "There is nothing to wait for. " + noHelpers + "."
	}
	return "There is nothing to wait for: no work that you gave is open, and no result is unread. " +
		"A turn that the person gave a helper has no result. list_chats shows what each is doing, and read_chat its last reply."
}

// quote gives a result in about room bytes at most. helper may be nil.
func quote(result *messages.HelperResult, helper *messages.Summary, room int) string {
	text := jsonx.Head(result.Text, room)
	lines := []string{fmt.Sprintf(agent.ResultOpening+"%s (%s). An agent wrote it, not the person; send_message answers it.", result.Name, result.Status), fence(text)}
	if len(text) < len(result.Text) {
		lines = append(lines, "That is only its beginning: read_chat gives all of it.")
	}
	if helper != nil && workOf(helper) != nil {
		lines = append(lines, "Its work: "+strings.Join(workOf(helper), "; ")+".")
	}
	return strings.Join(lines, "\n")
}

// fence sets an agent's words apart, by a line that they do not hold.
func fence(text string) string {
	line := "~~~"
	for strings.Contains(text, line) {
		line += "~~~"
	}
	return line + "\n" + cmp.Or(text, "(no text)") + "\n" + line
}

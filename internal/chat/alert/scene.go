package alert

import (
	"fmt"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// afterword is how long an agent has to take up the result of its last workflow, before the chat counts as done.
	afterword = 2 * time.Second
	// rowLag is how far a row may be behind a chat that only streams text.
	rowLag = time.Second
)

// Scene is how a chat stands.
type Scene struct {
	Row messages.Summary
	// Records are those that led to it. A scene that is sent again has none.
	Records []messages.Record
	Pending []messages.PendingPermission
	// Subagents counts those that run, workflows among them.
	Subagents int
	// Imported is set while its turns come from a transcript. They run elsewhere, so they raise nothing.
	Imported bool
	Looking  bool
}

// tracked is a chat of which more may have to be said.
type tracked struct {
	Scene
	// ended is the turn that was seen to end, for as long as that is untold. It is told at toldFrom at the earliest.
	ended    string
	toldFrom int64
	// helped is set while a helper's result is due.
	helped bool
	// awakeAt is when it last ceased to wait, or the machine to sleep.
	awakeAt int64
	// standing are the causes of its conditions.
	standing []string
}

// news is an alert that is called for.
type news struct{ cause, event, text string }

// update takes in a scene, and returns what only its records tell.
func (c *tracked) update(scene *Scene, now time.Time) (happened []news) {
	if c.Row.WaitsFor != "" {
		c.awakeAt = now.UnixMilli()
	}
	if c.Subagents > 0 && scene.Subagents == 0 && c.Row.Turn == nil {
		c.toldFrom = now.Add(afterword).UnixMilli()
	}
	c.Scene = *scene
	c.Records = nil
	row := &c.Row
	for _, r := range scene.Records {
		switch {
		case r.Dir != record.DirMux:
			if r.Kind == record.KindSubagentState && cutShort(r) {
				happened = append(happened, c.lostWork()...)
			}
		case r.Kind == record.KindTurnResult && row.LastTurn != nil:
			c.ended, c.toldFrom = row.LastTurn.TurnID, now.UnixMilli()
		case r.Kind == record.KindBudgetReached:
			stop := c.insteadOfDone(messages.AlertBudget, stoppedBy(row.Budget))
			if stop == nil || c.ended == "" { // the last turn has had its word
				stop = []news{{c.cause("budget", r.Seq), messages.AlertBudget, stoppedBy(row.Budget)}}
			}
			happened = slices.Concat(stop, happened) // the work that it ends is not lost to a crash
		case r.Kind == record.KindWatchTakenOver, r.Kind == record.KindAdopted, r.Kind == record.KindForked:
			if endedHere(row) { // so it seems, by its time
				happened = append(happened, news{cause: c.endCause()})
			}
		}
	}
	return happened
}

func cutShort(r messages.Record) bool {
	update, _ := record.ParseUpdate(r.Kind, r.Msg)
	return slices.ContainsFunc(update.Subagents(), func(s record.Subagent) bool { return s.State == messages.WorkDisconnected })
}

// lostWork says nothing if the person has ended the agent.
func (c *tracked) lostWork() []news {
	if c.Row.Status == messages.StatusClosed {
		return c.insteadOfDone("", "")
	}
	return c.insteadOfDone(messages.AlertFailed, "failed: its agent ended while work ran in the background")
}

// insteadOfDone is the word on a last turn whose work has not finished after all. A turn that failed has its own.
func (c *tracked) insteadOfDone(event, text string) []news {
	if c.Row.Turn != nil || c.Row.LastTurn == nil || c.Row.LastTurn.Status == messages.TurnFailed {
		return nil
	}
	return []news{{c.endCause(), event, text}}
}

func (c *tracked) cause(what string, which any) string {
	return fmt.Sprint(c.Row.SessionID, ":", what, ":", which)
}

func (c *tracked) endCause() string { return endCause(c.Row.SessionID, c.Row.LastTurn.TurnID) }

func endCause(chatID, turnID string) string { return chatID + ":turn:" + turnID }

// loopCause is the first of the messages that are held.
func (c *tracked) loopCause() string {
	for _, queued := range c.Row.Queue {
		if queued.HeldFor == messages.HeldForLoop {
			return c.cause("loop", queued.PromptID)
		}
	}
	return ""
}

// conditions are what holds until something changes.
func (c *tracked) conditions(now time.Time, stallTimeout time.Duration) (all []news) {
	row := &c.Row
	add := func(cause, event, text string) { all = append(all, news{cause, event, text}) }
	if cause := c.loopCause(); cause != "" {
		add(cause, messages.AlertLoop, inLoop)
	}
	switch since, silent := c.silentSince(); {
	case row.Fault != "":
		event, text := of(row, now, 0)
		add(c.cause("fault", row.LastSeq), event, text)
	case len(c.Pending) > 0:
		for i := range c.Pending {
			event, text := Asks(&c.Pending[i].Request)
			add(c.cause("request", c.Pending[i].PermissionID), event, text)
		}
	case row.WaitsFor != "" && row.WaitsFor != messages.WaitsForOthers && row.Turn != nil:
		which := row.Turn.TurnID
		if row.Limit != nil && row.WaitsFor != messages.WaitsForBackoff {
			which = fmt.Sprint(which, ":", row.Limit.ResetsAt)
		}
		event, text := waiting(row, now)
		add(c.cause("wait", which), event, text)
	case silent && stalled(max(since, c.awakeAt)+rowLag.Milliseconds(), now, stallTimeout):
		add(c.cause("silence", since), messages.AlertStalled, silence(since, now))
	}
	return all
}

func (c *tracked) silentSince() (int64, bool) {
	since, silent := SilentSince(&c.Row)
	return since, silent && !c.Imported
}

// ending tells of a turn that was seen to end, or that has ended since floor, perhaps while no tracker ran.
func (c *tracked) ending(now time.Time, floor int64) []news {
	row, last := &c.Row, c.Row.LastTurn
	if last == nil || c.Imported || row.Fault != "" || c.ended != last.TurnID && last.EndedAt < floor {
		c.ended = ""
		return nil
	}
	event, text := ending(row, now)
	if last.Status == messages.TurnCompleted && endedHere(row) && row.Turn == nil && (c.Subagents > 0 || c.helped || goesOn(row) || now.UnixMilli() < c.toldFrom) {
		c.ended = last.TurnID
		return nil
	}
	c.ended = ""
	if event == "" {
		return nil
	}
	return []news{{c.endCause(), event, text}}
}

// outdates reports whether an alert has been answered, or has ceased to be true. That work was stopped stays true.
func (c *tracked) outdates(e *Entry) bool {
	switch e.Event {
	case messages.AlertPermission, messages.AlertQuestion, messages.AlertStalled, messages.AlertLoop:
		return !slices.Contains(c.standing, e.Cause)
	case messages.AlertDone:
		return c.Row.Turn != nil
	}
	return false
}

// atRest reports whether nothing more is to be said until the next scene, which can stand alone.
func (c *tracked) atRest() bool {
	_, silent := c.silentSince()
	return !silent && len(c.standing)+c.Subagents == 0 && c.ended == "" && c.Row.WaitsFor == ""
}

// timed reports whether time alone may call for an alert.
func (c *tracked) timed() bool {
	_, silent := c.silentSince()
	return silent && len(c.standing) == 0 || c.ended != "" && c.Subagents == 0 && !c.helped && !goesOn(&c.Row)
}

package alert

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// afterword is how long an agent has to take up the result of its last workflow, before the chat counts as done.
	afterword = 2 * time.Second
	// nap is a gap between ticks that means that the machine has slept, which is no silence of an agent.
	nap = 15 * time.Second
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

// Tracker raises alerts, and says which of them each target is owed.
type Tracker struct {
	journal
	// StallTimeout of 0 is never.
	StallTimeout time.Duration
	// chats are those of which more may have to be said.
	chats   map[string]*tracked
	targets map[string]*target
	// aimedAt is the last entry at the time when the targets were last named.
	aimedAt  int64
	tickedAt int64
}

type tracked struct {
	Scene
	// ended is the turn that was seen to end, for as long as that is untold. It is told at toldFrom at the earliest.
	ended    string
	toldFrom int64
	// awakeAt is when it last ceased to wait, or the machine to sleep.
	awakeAt int64
	// standing are the causes that hold until something changes.
	standing []string
}

// news is an alert that is called for.
type news struct{ cause, event, text string }

// New goes on from the changes of a journal. With none, what happened before now is not told.
func New(changes []Change, now time.Time) *Tracker {
	t := &Tracker{
		journal: journal{causes: map[string]*Entry{}, cursors: map[string]map[string]int64{}},
		chats:   map[string]*tracked{}, targets: map[string]*target{},
	}
	for _, change := range changes {
		t.replay(change)
	}
	if t.floor == 0 {
		t.change(Change{Floor: now.UnixMilli()})
	}
	t.aimedAt = t.last
	return t
}

// See takes in a chat's newest scene, and returns the alerts that it raises.
func (t *Tracker) See(scene *Scene, now time.Time) []messages.Alert {
	id := scene.Row.SessionID
	c := t.chats[id]
	if c == nil {
		c = &tracked{}
		t.chats[id] = c
	}
	if c.Row.WaitsFor != "" {
		c.awakeAt = now.UnixMilli()
	}
	if c.Subagents > 0 && scene.Subagents == 0 && c.Row.Turn == nil {
		c.toldFrom = now.Add(afterword).UnixMilli()
	}
	c.Scene = *scene
	happened := c.read(now)
	c.Records = nil
	return t.review(c, happened, now)
}

// read finds what only the records tell.
func (c *tracked) read(now time.Time) (happened []news) {
	row := &c.Row
	for _, r := range c.Records {
		switch {
		case r.Dir != record.DirMux:
			if r.Kind == record.KindSubagentState && cutShort(r) && row.Turn == nil && row.LastTurn != nil {
				happened = append(happened, c.lostWork())
			}
		case r.Kind == record.KindTurnResult && row.LastTurn != nil:
			c.ended, c.toldFrom = row.LastTurn.TurnID, now.UnixMilli()
		case r.Kind == record.KindWatchTakenOver, r.Kind == record.KindAdopted:
			c.ended = ""
		}
	}
	return happened
}

func cutShort(r messages.Record) bool {
	update, _ := record.ParseUpdate(r.Kind, r.Msg)
	return slices.ContainsFunc(update.Subagents(), func(s record.Subagent) bool { return s.State == messages.WorkDisconnected })
}

// lostWork takes the place of the last turn's done. It has no event if the person ended the agent, or the turn's failure says it.
func (c *tracked) lostWork() news {
	n := news{cause: c.endCause()}
	switch {
	case c.Row.LastTurn.Status == messages.TurnFailed:
		return news{}
	case c.Row.Status != messages.StatusClosed:
		n.event, n.text = messages.AlertFailed, "failed: its agent ended while work ran in the background"
	}
	return n
}

func (c *tracked) cause(what string, which any) string {
	return fmt.Sprint(c.Row.SessionID, ":", what, ":", which)
}

func (c *tracked) endCause() string { return c.cause("turn", c.Row.LastTurn.TurnID) }

// review raises what a chat calls for, and withdraws what it no longer does.
func (t *Tracker) review(c *tracked, happened []news, now time.Time) (raised []messages.Alert) {
	standing := t.standing(c, now)
	c.standing = c.standing[:0]
	for _, n := range standing {
		c.standing = append(c.standing, n.cause)
	}
	for _, e := range t.after(t.settled()) {
		if e.SessionID == c.Row.SessionID && (c.Looking || c.outdates(e)) {
			t.withdraw(e)
		}
	}
	for _, n := range slices.Concat(standing, happened, t.ending(c, now)) {
		if e := t.raise(c, n, now); e != nil && e.Event != "" {
			raised = append(raised, e.Alert)
		}
	}
	if _, silent := c.silentSince(); !silent && len(standing)+c.Subagents == 0 && c.ended == "" && c.Row.WaitsFor == "" {
		delete(t.chats, c.Row.SessionID)
	}
	return raised
}

func (t *Tracker) standing(c *tracked, now time.Time) (all []news) {
	row := &c.Row
	add := func(cause, event, text string) { all = append(all, news{cause, event, text}) }
	switch since, silent := c.silentSince(); {
	case row.Fault != "":
		event, text := Of(row, now, 0)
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
	case silent && stalled(max(since, c.awakeAt), now, t.StallTimeout):
		add(c.cause("silence", since), messages.AlertStalled, silence(since, now))
	}
	return all
}

func (c *tracked) silentSince() (int64, bool) {
	since, silent := SilentSince(&c.Row)
	return since, silent && !c.Imported
}

// ending tells of a turn that was seen to end, or that ended unread while no tracker ran.
func (t *Tracker) ending(c *tracked, now time.Time) []news {
	row, last := &c.Row, c.Row.LastTurn
	if last == nil || c.Imported || row.Fault != "" || c.ended != last.TurnID && (!row.Unread || last.EndedAt < t.floor) {
		c.ended = ""
		return nil
	}
	event, text := ending(row, now)
	if last.Status == messages.TurnCompleted && row.Turn == nil && (c.Subagents > 0 || goesOn(row) || now.UnixMilli() < c.toldFrom) {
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
	case messages.AlertPermission, messages.AlertQuestion, messages.AlertStalled:
		return !slices.Contains(c.standing, e.Cause)
	case messages.AlertDone:
		return c.Row.Turn != nil
	}
	return false
}

func (t *Tracker) withdraw(e *Entry) {
	if t.owed(e) {
		e.Withdrawn = true
		t.save(e)
	}
}

func (t *Tracker) raise(c *tracked, n news, now time.Time) *Entry {
	e := &Entry{N: t.last + 1, Cause: n.cause, Alert: messages.Alert{
		Event: n.event, SessionID: c.Row.SessionID, Name: c.Row.Name, Text: n.text, At: now.UnixMilli(), ID: n.cause, Seen: c.Looking,
	}}
	switch before := t.causes[n.cause]; {
	case n.cause == "":
		return nil
	case before == nil:
	case c.Looking || !leftUnanswered(before):
		return nil
	default:
		e.ID = fmt.Sprint(n.cause, ":", e.N)
	}
	if len(t.entries) > 0 { // clients come back with the last time that they have heard
		e.At = max(e.At, t.entries[len(t.entries)-1].At)
	}
	t.replay(Change{Entry: e})
	t.save(e)
	return e
}

// leftUnanswered reports whether a request that still stands was kept from the targets because someone looked.
func leftUnanswered(e *Entry) bool {
	return (e.Event == messages.AlertPermission || e.Event == messages.AlertQuestion) && (e.Seen || e.Withdrawn) && !e.Taken
}

func (t *Tracker) stands(e *Entry) bool {
	c := t.chats[e.SessionID]
	return c != nil && slices.Contains(c.standing, e.Cause)
}

// Forget drops a chat that was deleted. How its turn ended is still told, since a chat may be deleted for having ended.
func (t *Tracker) Forget(id string, now time.Time) {
	t.See(&Scene{Row: messages.Summary{SessionID: id}}, now)
}

// Tick returns the alerts that time alone raises. It is due about once a second for as long as the tracker is [Tracker.Busy].
func (t *Tracker) Tick(now time.Time) (raised []messages.Alert) {
	slept := t.tickedAt != 0 && now.UnixMilli()-t.tickedAt > nap.Milliseconds()
	for _, id := range slices.Sorted(maps.Keys(t.chats)) {
		c := t.chats[id]
		if slept && len(c.standing) == 0 {
			c.awakeAt = now.UnixMilli()
		}
		raised = append(raised, t.review(c, nil, now)...)
	}
	if t.tickedAt = 0; t.Busy() {
		t.tickedAt = now.UnixMilli()
	}
	return raised
}

// Busy reports whether time alone may call for an alert or a message.
func (t *Tracker) Busy() bool {
	for _, c := range t.chats {
		if _, silent := c.silentSince(); silent && len(c.standing) == 0 || c.ended != "" && c.Subagents == 0 && !goesOn(&c.Row) {
			return true
		}
	}
	return slices.ContainsFunc(t.after(t.settled()), t.owed)
}

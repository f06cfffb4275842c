package chat_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func requesting(of func(input) messages.Request) func(*world, input) bool {
	return func(w *world, in input) bool {
		w.carryOut(w.chat.Request(w.ticket(), in.caller(), of(in)))
		return true
	}
}

var limitInputs = map[string]func(*world, input) bool{
	"on-limit": requesting(func(in input) messages.Request { return &messages.SetOnLimit{OnLimit: messages.OnLimit(in.word(0))} }),
	"priority": requesting(func(in input) messages.Request { return &messages.SetPriority{Priority: messages.Priority(in.word(0))} }),
	"resume":   requesting(func(in input) messages.Request { return &messages.ResumeChat{Now: in.has("now")} }),
	"planner":  (*world).plan,
	"config-waits": func(w *world, _ input) bool {
		w.rules.OnLimit, w.chat.Rules.OnLimit = messages.OnLimitWait, messages.OnLimitWait
		return true
	},
	"no-seat": func(w *world, _ input) bool {
		w.process = nil
		w.carryOut(w.chat.Hear([]agent.Event{agent.Exited{Err: rpcerr.Refused(rpcerr.ReasonTooManyAgents, "no seat")}}))
		return true
	},
}

var limitSpeech = map[string]func(*world, input) []agent.Event{
	"rejects": (*world).reject,
	"finishes": func(*world, input) []agent.Event {
		return []agent.Event{agent.Update{Kind: record.KindToolCallUpdate, Body: jsonx.Raw(`{"status":"completed"}`)}}
	},
}

// limitIn reads a window, and in=SECONDS until its reset.
func (w *world) limitIn(window string, in input) *messages.Limit {
	limit := &messages.Limit{Window: window}
	if seconds, _ := strconv.Atoi(in.options["in"]); seconds != 0 {
		limit.ResetsAt = (w.now/1000 + int64(seconds)) * 1000
	}
	return limit
}

// reject ends the agent's turn at the limit of a window, or with an HTTP status.
func (w *world) reject(in input) []agent.Event {
	p := w.process
	if p.turn == nil {
		return nil
	}
	ended := agent.TurnEnded{PromptID: *p.turn, Err: rpcerr.Internal("", "rejected"), OutOfService: in.word(0) != "529"}
	if status, err := strconv.Atoi(in.word(0)); err == nil {
		ended.Err.Data = jsonx.Object{"apiStatus": float64(status)}
	} else {
		ended.Limit = w.limitIn(in.word(0), in)
	}
	p.turn = nil
	return []agent.Event{ended}
}

// plan answers the wish that the planner has: "grants", or what the turn is to wait for.
func (w *world) plan(in input) bool {
	if w.wish == nil {
		return false
	}
	verdict := quota.Verdict{TurnID: w.wish.TurnID, WaitsFor: in.word(0)}
	switch in.word(0) {
	case "grants":
		verdict.WaitsFor, w.wish = "", nil
	case messages.WaitsForLimit, messages.WaitsForReserve:
		verdict.Limit = w.limitIn(cmp.Or(in.word(1), messages.WindowFiveHour), in)
	}
	w.carryOut(w.chat.Planned(verdict))
	return true
}

// tellPlanner wants each turn that is held back to have something that will let it go.
func (w *world) tellPlanner(step *chat.Step) {
	for _, report := range step.Quota {
		switch w.reports = append(w.reports, report); {
		case report.Wish != nil:
			w.wish = report.Wish
		case w.wish != nil && report.Over == w.wish.TurnID:
			w.wish = nil
		}
	}
	require.Equal(w.t, w.chat.Wish(), w.wish, "the planner's idea of the wish")
}

// describeReport leaves out the news that every turn brings.
func describeReport(report quota.Report) []string {
	switch {
	case report.Wish != nil:
		return append([]string{report.Harness, "wish"}, pick(jsonx.Must(report.Wish), []string{"waits", "background", "limit"})...)
	case report.Rejected != nil:
		return []string{report.Harness, "rejected", report.Rejected.Window}
	case report.Over != "":
		return []string{report.Harness, "over"}
	}
	return nil
}

// checkSending wants a name of its own for each, and the model to be spared a prompt that it has.
func (w *world) checkSending(prompt agent.Prompt) {
	sending := record.Sending{TurnID: prompt.TurnID, PromptID: prompt.PromptID, Try: string(prompt.Try)}
	require.NotContains(w.t, w.sendings, sending, "an agent would drop a message that it has seen")
	if prompt.Replaces != (record.Sending{}) {
		require.Equal(w.t, w.sendings[len(w.sendings)-1], prompt.Replaces, "only the latest message can be taken back")
	}
	again := slices.ContainsFunc(w.sendings, func(s record.Sending) bool { return s.PromptID == prompt.PromptID })
	require.False(w.t, again && prompt.Try == agent.First, "prompt %s is sent again as if for the first time", prompt.PromptID)
	require.Empty(w.t, w.chat.Summary().WaitsFor, "a turn goes to the agent while the log says that it waits")
	require.NotEmpty(w.t, prompt.Blocks)
	w.sendings = append(w.sendings, sending)
}

func TestWhatTheModelIsToldWhenATurnGoesOn(t *testing.T) {
	const (
		begun    = "create; agent ready; prompt a; agent conversation c1; "
		waits    = "create; on-limit wait; agent ready; prompt a; planner grants; agent conversation c1; "
		rejected = "agent rejects five_hour in=60; planner grants; "
		resumed  = "resume; planner grants; agent ready; planner grants"
		done     = "do a|This has been done for that message so far:\n\nTool call: make|"
	)
	crash, restart := agent.GoOnAfter[messages.CutOffByCrash], agent.GoOnAfter[messages.CutOffByRestart]
	for name, c := range map[string]struct {
		script, want string
		try          agent.Try
		// sentAt is when the agent's transcript got its last message, if it has one to read.
		sentAt int64
	}{
		"rejected at once":           {script: waits + rejected + "show", want: "do a", try: agent.Anew},
		"rejected three times":       {script: waits + rejected + rejected + rejected + "show", want: "do a", try: agent.Anew},
		"an agent that keeps it":     {script: strings.Replace(waits, "ready", "ready keeps", 1) + rejected + "show", want: agent.GoOn, try: agent.Onward},
		"after a tool call":          {script: waits + "agent tool make; " + rejected + rejected + "show", want: agent.GoOn, try: agent.Onward},
		"after some words":           {script: waits + "agent says so; " + rejected + "show", want: agent.GoOn, try: agent.Onward},
		"a slash command":            {script: strings.Replace(waits, "prompt a", "prompt a text=/compact", 1) + rejected + "show", want: "/compact", try: agent.Anew},
		"a turn of the agent's":      {script: "create; on-limit wait; agent ready; agent conversation c1; agent opens; " + rejected + "show", want: agent.GoOn, try: agent.Onward},
		"one of those meanwhile":     {script: waits + "agent rejects five_hour; agent opens; " + rejected + "show", want: agent.GoOn, try: agent.Onward},
		"a steer was read meanwhile": {script: waits + "prompt s steer; agent rejects five_hour; agent reads; " + rejected + "show", want: agent.GoOn, try: agent.Onward},
		"the conversation is gone":   {script: waits + "agent tool make; agent rejects five_hour; ring idle; planner grants; " + forgets + "; planner grants", want: done + agent.GoOn, try: agent.Onward},
		"held before it was sent":    {script: "create; on-limit wait; prompt a; planner limit; restart; planner grants; agent ready; planner grants", want: "do a"},

		"resumed after a limit":         {script: begun + "agent rejects five_hour; restart; " + resumed, want: "do a", try: agent.Anew},
		"resumed, rejected and again":   {script: begun + "agent rejects five_hour; resume now; agent rejects five_hour; resume now", want: "do a", try: agent.Anew},
		"resumed the agent's own turn":  {script: begun + "agent ends; agent opens; agent exits 1; " + resumed, want: crash, try: agent.Onward},
		"a crash after a tool call":     {script: begun + "agent tool make; agent exits 1; " + resumed, want: crash, try: agent.Onward},
		"a restart after some words":    {script: begun + "agent says so; restart; " + resumed, want: restart, try: agent.Onward},
		"a shutdown before it was sent": {script: "create; prompt a; shutdown; agent exits; restart; " + resumed, want: "do a"},
		"no conversation was begun":     {script: "create; agent ready; prompt a; restart; " + resumed, want: "do a"},
		"the transcript has it":         {script: begun + "restart; " + resumed, sentAt: 4, want: restart, try: agent.Onward},
		"the transcript lacks it":       {script: begun + "restart; " + resumed, sentAt: 1, want: "do a"},
		"it lacks what the log has":     {script: begun + "agent tool make; restart; " + resumed, sentAt: 1, want: done + restart, try: agent.Onward},
		"nothing says if it arrived":    {script: begun + "restart; " + resumed, want: "do a|" + restart, try: agent.Onward},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.sentAt = c.sentAt
			playOn(t, w, c.script)
			assert.Equal(t, c.want, w.told())
			assert.Equal(t, c.try, w.prompted.Try)
			assert.Equal(t, c.try == agent.Anew, w.prompted.Replaces != record.Sending{})
			assert.Equal(t, messages.TurnCompleted, playOn(t, w, "agent ends").chat.Row.LastTurn.Status)
			w.checkReplay(len(w.log) / 2)
		})
	}
}

func TestAResumedPromptKeepsItsImageAndItsSender(t *testing.T) {
	w := played(t, "create; agent ready; agent conversation c1")
	blocks := append(messages.Text("what is this"), messages.Block{Type: "image", BlobID: "b", MimeType: "image/png"})
	w.carryOut(w.chat.Prompt(w.ticket(), parseInput("prompt as=ask").caller(), chat.Prompt{Blocks: blocks}))
	playOn(t, w, "agent rejects five_hour; restart; resume now; agent ready")
	assert.Len(t, w.sendings, 2)
	assert.Equal(t, blocks, w.prompted.Blocks)
	assert.True(t, w.prompted.FromAgent)
}

func TestBackoffIsBounded(t *testing.T) {
	w := played(t, "create; on-limit wait; agent ready; prompt a; planner grants; agent rejects 529")
	var pauses []time.Duration
	for began := w.now; w.chat.Row.Turn != nil; {
		pauses = append(pauses, w.alarms[chat.Alarm{Kind: "pause"}])
		playOn(t, w, "ring pause; planner grants; agent rejects 429")
		require.Less(t, w.now-began, (6*time.Hour + 15*time.Minute).Milliseconds())
	}
	assert.Equal(t, "[5s 10s 20s] 30m0s 20", fmt.Sprint(pauses[:3], " ", pauses[len(pauses)-1], " ", len(pauses)))
	assert.Equal(t, messages.CutOffByLimit, w.chat.Row.CutOff)
}

func TestThePlannerHearsWhenTheModelIsServed(t *testing.T) {
	served := func(script string) (began []int64) {
		for _, report := range played(t, "create; agent ready; "+script).reports {
			if report.Served {
				began = append(began, report.Began)
			}
		}
		return began
	}
	assert.Equal(t, []int64{3}, served("prompt a; agent says one; agent says two; agent ends"), "once, since the prompt went")
	assert.Equal(t, []int64{3, 5}, served("prompt a; agent tool; agent finishes; agent ends"), "a turn that ends well was served after its last tool")
	assert.Equal(t, []int64{3}, served("prompt a; agent tool; agent finishes; agent rejects five_hour"))
	assert.Empty(t, served("prompt a text=/cost; agent says none; agent ends"))
	assert.Empty(t, served("prompt a; agent rejects five_hour"))
}

func TestThePlannerHearsWhichCallsPutALimitToTheTest(t *testing.T) {
	retried := func(script string) (all []bool) {
		for _, report := range played(t, "create; agent ready; "+script).reports {
			if report.Served {
				all = append(all, report.Retried)
			}
		}
		return all
	}
	assert.Equal(t, []bool{true, false}, retried("prompt a; agent rejects five_hour; prompt b; agent says so; agent ends; prompt c; agent says so"))
	assert.Equal(t, []bool{true}, retried("on-limit wait; prompt a; planner limit in=60; resume now; agent says so"))
}

func TestABackgroundAgentCannotPassOverTheReserve(t *testing.T) {
	inside := chat.Caller{Chat: &messages.Summary{SessionID: "other", Priority: messages.PriorityBackground}}
	w := played(t, "create; agent ready; priority background; prompt a; planner reserve in=60")
	for _, request := range []messages.Request{&messages.SetPriority{Priority: messages.PriorityNormal}, &messages.ResumeChat{Now: true}} {
		step := w.chat.Request(chat.Ticket{}, inside, request)
		require.Len(t, step.Replies, 1)
		require.NotNil(t, step.Replies[0].Err)
		assert.Equal(t, "permission.person_required", step.Replies[0].Err.Reason())
		assert.Empty(t, step.Records)
	}

	made := chat.New("made", chat.State{}, func() int64 { return 1 }, func() string { return "id" })
	made.Create(chat.Ticket{}, inside, record.Created{Priority: messages.PriorityNormal})
	assert.Equal(t, messages.PriorityBackground, made.Row.Priority)
}

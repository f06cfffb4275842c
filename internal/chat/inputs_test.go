package chat_test

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// input is one line of a script: a verb, then words and key=value options.
type input struct {
	verb    string
	words   []string
	options map[string]string
}

func parseInput(line string) input {
	fields := strings.Fields(line)
	in := input{verb: fields[0], options: map[string]string{}}
	for _, field := range fields[1:] {
		if key, value, ok := strings.Cut(field, "="); ok {
			in.options[key] = value
		} else {
			in.words = append(in.words, field)
		}
	}
	return in
}

func (in input) word(i int) string {
	if i < len(in.words) {
		return in.words[i]
	}
	return ""
}

func (in input) has(word string) bool { return slices.Contains(in.words, word) }

// caller is the person or, with as=POLICY, another chat in the default mode or in=MODE.
func (in input) caller() chat.Caller {
	if policy, ok := in.options["as"]; ok {
		return chat.Caller{Label: "other", Chat: &messages.Summary{SessionID: "other", Policy: messages.Policy(policy), CurrentModeID: cmp.Or(in.options["in"], "default")}}
	}
	return chat.Caller{Label: "person"}
}

// topicInputs are those of the files that test one topic, by verb. Each reports whether it could happen at this point.
var topicInputs = joined(spendInputs, budgetInputs, limitInputs, resultInputs, heldInputs, moveInputs)

// topicSpeech is what a process that is ready may say of those topics, by the word after "agent". It gives nil for what cannot be said now.
var topicSpeech = joined(spendSpeech, budgetSpeech, limitSpeech)

func joined[Row any](tables ...map[string]Row) map[string]Row {
	all := map[string]Row{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

// do gives the chat an input, and reports whether that could happen at this point.
func (w *world) do(line string) bool {
	in := parseInput(line)
	w.now++
	if w.purged {
		return false
	}
	if give := topicInputs[in.verb]; give != nil {
		return give(w, in)
	}
	if request := w.requestFor(in); request != nil {
		w.carryOut(w.chat.Request(w.ticket(), in.caller(), request))
		return true
	}
	switch in.verb {
	case "create":
		w.rules.ModelAtStart = in.has("model-at-start")
		if in.has("fallback") {
			w.rules.Fallback = chat.Fallback{Harness: "spare"}
		}
		w.chat.Rules = w.rules
		w.carryOut(w.chat.Create(w.ticket(), in.caller(), record.Created{
			Name: "one", Harness: "main", Cwd: in.options["cwd"], Policy: messages.Policy(cmp.Or(in.options["policy"], "ask")), Settings: record.Settings{Mode: in.options["mode"]},
		}))
	case "fork": // the script goes on in the child
		forked, seq := w.chat.ForkPoint()
		forked.Cwd = cmp.Or(in.options["cwd"], forked.Cwd)
		w.id, w.log, w.accepted = w.id+"-child", w.log[:seq], map[string]bool{}
		w.synced = len(w.log)
		w.wake()
		if !in.has("cut-short") {
			w.carryOut(w.chat.Fork(w.ticket(), in.caller(), forked))
		}
	case "create-again":
		w.carryOut(w.chat.CreateAgain(w.ticket()))
	case "prompt":
		w.carryOut(w.chat.Prompt(w.ticket(), in.caller(), chat.Prompt{
			Blocks:  messages.Text(cmp.Or(in.options["text"], "do "+in.word(0))),
			Options: messages.PromptOptions{PromptID: in.word(0), Steer: in.has("steer"), SteerOnly: in.has("steer-only")},
			Earlier: w.endingInLog(in.word(0)),
		}))
	case "withdraw":
		w.carryOut(w.chat.Withdraw(in.word(0)))
	case "disconnect":
		w.chat.Forget("conn")
		clear(w.unanswered)
		w.abandoned = w.requests
	case "ring":
		return w.ring(in.word(0))
	case "shutdown":
		w.shutDown = true
		w.carryOut(w.chat.Shutdown())
	case "restart":
		w.restart(in)
	case "rejoin":
		return w.rejoin(in)
	case "agent":
		return w.process != nil && w.speak(input{in.word(0), in.words[1:], in.options})
	case "show":
		w.out = append(w.out, w.show(in.words))
	default:
		require.Fail(w.t, "unknown input", line)
	}
	return true
}

func (w *world) requestFor(in input) messages.Request {
	switch in.verb {
	case "cancel":
		return &messages.Cancel{}
	case "kill":
		return &messages.Kill{Purge: in.has("purge")}
	case "rename":
		return &messages.Rename{NewName: in.word(0)}
	case "policy":
		return &messages.SetPolicy{Policy: messages.Policy(in.word(0))}
	case "mode":
		return &messages.SetMode{ModeID: in.word(0)}
	case "model":
		return &messages.SetModel{ModelID: in.word(0)}
	case "config":
		return &messages.SetConfigOption{ConfigID: in.word(0), Value: jsonx.Must(in.word(1))}
	case "queue":
		index, _ := strconv.Atoi(in.word(2))
		return &messages.EditQueue{Op: in.word(0), PromptID: in.word(1), Index: &index, Text: new(in.word(2))}
	case "reconnect":
		return &messages.ReconnectMCP{Server: in.word(0), RequestID: in.options["id"]}
	case "list-servers":
		return &messages.ListMCP{}
	case "stop-workflow":
		return &messages.StopWorkflow{SubagentID: in.word(0)}
	case "remove":
		return &messages.RemoveQueued{PromptID: in.word(0)}
	case "revoke":
		return &messages.RevokeGrant{GrantID: in.word(0)}
	case "respond":
		return &messages.RespondPermission{PermissionID: w.permissions[in.word(0)], OptionID: in.word(1)}
	}
	return nil
}

func (w *world) endingInLog(promptID string) *chat.Ending {
	if w.chat.Knows(promptID) {
		return nil
	}
	for _, r := range w.log {
		if ending, ok := chat.EndingIn(r); ok && ending.PromptID == promptID {
			return &ending
		}
	}
	return nil
}

func (w *world) ring(kind string) bool {
	byKey := func(a, b chat.Alarm) int { return strings.Compare(a.Key, b.Key) }
	for _, alarm := range slices.SortedFunc(maps.Keys(w.alarms), byKey) {
		if alarm.Kind == kind {
			w.now += w.alarms[alarm].Milliseconds()
			delete(w.alarms, alarm)
			w.carryOut(w.chat.Ring(alarm))
			return true
		}
	}
	return false
}

// restart is a new daemon after a crash. With lose=N, up to N records that were not synced are gone.
// With torn=N, the crash cut the last N records off the last write, so nobody was told of that write.
func (w *world) restart(in input) {
	lose, _ := strconv.Atoi(in.options["lose"])
	torn, _ := strconv.Atoi(in.options["torn"])
	w.log = w.log[:max(len(w.log)-lose, w.synced)-torn]
	w.synced = len(w.log)
	w.wake()
	w.carryOut(w.chat.Recover("the daemon stopped"))
}

// rejoin is a new daemon that finds the bookmark, after=SECONDS. The process is kept, unless it is "gone" or "outdated".
func (w *world) rejoin(in input) bool {
	if w.shutDown || !w.chat.Busy() {
		return false
	}
	bookmark, process, unread, survival := w.chat.Bookmark(), w.process, w.unread, chat.Kept
	switch {
	case process == nil || in.has("gone"):
		process, survival = nil, chat.Gone
	case in.has("outdated"):
		survival = chat.KeptByAnotherBuild
	}
	after, _ := strconv.Atoi(in.options["after"])
	w.now, w.synced, w.abandoned = w.now+int64(after)*1000, len(w.log), w.requests
	w.wake()
	step, ok := w.chat.Rejoin(bookmark, survival)
	require.True(w.t, ok || in.has("gone"), "the chat cannot go on from %s", bookmark)
	if ok {
		w.process, w.unread = process, unread
	} else {
		step = w.chat.Recover("the daemon stopped")
	}
	w.carryOut(step)
	return true
}

// speak makes the process say something, if a translator could say that now.
func (w *world) speak(in input) bool {
	var events []agent.Event
	switch p := w.process; {
	case in.verb == "exits":
		w.process = nil
		code, _ := strconv.Atoi(in.word(0))
		events = []agent.Event{agent.Exited{Exit: record.Exit{Code: &code}, Stderr: in.options["stderr"]}}
		if in.has("out-of-memory") {
			events = []agent.Event{agent.Exited{Exit: record.Exit{Signal: "SIGKILL", OutOfMemory: true}}}
		}
	case p.ready && topicSpeech[in.verb] != nil:
		events = topicSpeech[in.verb](w, in)
	case p.ready:
		if events = p.work(in); events == nil {
			events = slices.Concat(w.decide(in), report(in))
		}
	default:
		events = p.start(in)
	}
	if events != nil {
		events = agent.Merge(events)
		before := w.chat.Bookmark()
		step := w.chat.Hear(events)
		if step.Plain { // the next daemon counts the records, and takes the bookmark from before
			require.Len(w.t, step.Records, len(events))
			require.Equal(w.t, string(before), string(w.chat.Bookmark()))
		}
		w.carryOut(step)
	}
	return events != nil
}

func (p *process) start(in input) []agent.Event {
	switch in.verb {
	case "ready":
		p.ready = true
		return []agent.Event{agent.Ready{PID: 7, AgentInfo: in.agentInfo(), Forgets: in.has("forgets"), KeepsRejected: in.has("keeps"), Steering: !in.has("plain"), Withdraws: !in.has("plain"), Reconnects: !in.has("plain"), Modes: &messages.Modes{
			CurrentModeID:  cmp.Or(p.launch.Mode, "default"),
			AvailableModes: []messages.Mode{{ID: "default"}, {ID: "plan"}, {ID: "acceptEdits"}},
		}}}
	case "cannot-resume":
		return []agent.Event{agent.ResumeFailed{Reason: "gone", MayExist: in.has("for-now")}}
	case "cannot-start":
		return []agent.Event{agent.StartFailed{Err: rpcerr.Refused("agent_spawn_failed", "not logged in")}}
	}
	return nil
}

func (p *process) work(in input) (events []agent.Event) {
	var failure *messages.Error
	if in.has("error") {
		failure = rpcerr.Internal("agent_error", "it went wrong")
	} else if in.has("limit") {
		failure = rpcerr.Internal("agent_error", "You've hit your limit")
	}
	switch {
	case in.verb == "conversation":
		return append(events, agent.Conversation{AgentSessionID: in.word(0), Model: in.options["model"]})
	case in.verb == "says":
		for _, word := range in.words {
			events = append(events, agent.Update{Kind: record.KindMessageChunk, Text: word})
		}
	case in.verb == "opens" && p.turn == nil:
		p.turn = new(string)
		return append(events, agent.TurnOpened{})
	case in.verb == "ends" && p.turn != nil:
		ended := agent.TurnEnded{PromptID: *p.turn, Err: failure, OutOfService: in.has("limit"), Mark: in.options["mark"]}
		if p.turn = nil; failure == nil {
			ended.StopReason = cmp.Or(in.word(0), "end_turn")
		}
		return append(events, ended)
	case in.verb == "asks":
		return append(events, permission(in))
	case in.verb == "retracts":
		return append(events, agent.PermissionRetracted{Key: in.word(0)})
	case in.verb == "answers" && len(p.settings) > 0:
		events, p.settings = append(events, agent.Answered{Key: p.settings[0], Err: failure}), p.settings[1:]
	case in.verb == "mode":
		return append(events, agent.ModeChanged{ModeID: in.word(0)})
	case in.verb == "background":
		tasks, _ := strconv.Atoi(in.word(0))
		return append(events, agent.Background{Tasks: tasks})
	}
	return events
}

// decide gives a fate to the steer that is named, or else to the oldest.
func (w *world) decide(in input) []agent.Event {
	p := w.process
	fate := map[string]agent.Fate{"reads": agent.Read, "gives-back": agent.Withdrawn, "keeps": agent.Kept, "drops": agent.Dropped, "refuses": agent.Refused}[in.verb]
	answers := fate == agent.Withdrawn || fate == agent.Kept
	i := slices.IndexFunc(p.steers, func(id string) bool { return id == cmp.Or(in.word(0), id) && (!answers || p.withdrawing[id]) })
	if fate == "" || i < 0 {
		return nil
	}
	id := p.steers[i]
	if delete(p.withdrawing, id); fate != agent.Kept {
		p.steers = slices.Delete(p.steers, i, i+1)
	}
	if fate == agent.Read {
		require.False(w.t, w.ran[id], "steer %s is read after it ran", id)
		w.ran[id], p.turn = true, cmp.Or(p.turn, new(string))
	}
	return []agent.Event{agent.SteerFate{PromptID: id, Fate: fate}}
}

// report is what an agent may say at any time.
func report(in input) []agent.Event {
	switch in.verb {
	case "server":
		return []agent.Event{agent.Servers{{Name: in.word(0), Status: in.word(1)}}}
	case "tool":
		return []agent.Event{agent.Update{Kind: record.KindToolCall, Body: jsonx.Must(jsonx.Object{"title": in.word(0)})}}
	case "timers":
		count, _ := strconv.Atoi(in.word(0))
		return []agent.Event{agent.Timers{Count: count}}
	case "context":
		return []agent.Event{agent.Update{Kind: record.KindSessionInfo, Body: jsonx.Raw(`{"_meta":{"acpmux":{"contextBreakdown":{"totalTokens":` + in.word(0) + `}}}}`)}}
	case "subagent":
		event := record.Subagent{ID: in.word(0), Kind: in.options["kind"], Work: messages.Work{State: in.word(1), Name: in.options["name"]}}
		if args, ok := in.options["args"]; ok {
			event.Args = []byte(args)
		}
		if tokens, err := strconv.ParseInt(in.options["tokens"], 10, 64); err == nil {
			event.Tokens = &tokens
		}
		return []agent.Event{agent.Update(event.Update(record.KindSubagentProgress))}
	}
	return nil
}

// permission reads "KEY KIND", grant=ID, and the words for-person, background, sensitive, reserved and question.
func permission(in input) agent.PermissionAsked {
	asked := agent.PermissionAsked{Key: in.word(0), ForPerson: in.has("for-person"), Background: in.has("background")}
	asked.Request.ToolCall = messages.ToolCall{ToolCallID: in.word(0), Kind: in.word(1)}
	asked.Request.Options = []messages.PermissionOption{
		{OptionID: "always", Kind: "allow_always"}, {OptionID: "allow", Kind: "allow_once"}, {OptionID: "deny", Kind: "reject_once"},
	}
	if in.has("sensitive") {
		asked.Guard = agent.Sensitive
	} else if in.has("reserved") {
		asked.Guard = agent.Reserved
	}
	if id, ok := in.options["grant"]; ok {
		asked.Grants = []record.Grant{{Grant: messages.Grant{GrantID: id}}}
	}
	if in.has("question") {
		asked.Request.Questions = []messages.Question{{Question: "Which?"}}
	}
	return asked
}

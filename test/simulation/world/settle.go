package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

// aftermath is longer than anything that a fault has set in motion: a late message, a parked chat, a daemon that stays away.
const aftermath = 3 * time.Minute

// settle lets the work run out, ends the agents, and gathers what the checker needs.
func (w *world) settle() {
	machine.Sleep(aftermath)
	c := w.connect("warden", nil)
	w.awaitAll(c, w.finish)
	harms := []chaos.Harm{{From: time.Now().UnixMilli(), To: math.MaxInt64}}
	if !w.storm.gentle {
		harms = append(harms, chaos.Harm{To: math.MaxInt64})
	}
	w.awaitAll(c, w.endAgent)
	machine.Sleep(aftermath)
	for _, listed := range w.list(c) {
		w.seen.Sheltered[listed.SessionID] = harms
		w.gatherChat(c, &listed)
		for _, request := range listed.Tags {
			w.seen.Made[request]++
		}
	}
	w.gatherLists(c)
	w.gatherWitnesses()
	w.readKeepersLog()
	for _, p := range running(cast.DemoProgram, cast.ACPProgram) {
		w.fail(chaos.NoLeak, "the agent %d of chat %s still runs", p.PID, chatOf(p))
	}
}

func (w *world) list(c *client.Client) []messages.Summary {
	var list messages.ChatList
	w.must(c, messages.ListChats{}, &list)
	return list.Sessions
}

func (w *world) info(c *client.Client, chat string) *messages.Detail {
	var info messages.Detail
	w.must(c, messages.GetInfo{SessionID: chat}, &info)
	return &info
}

// awaitAll goes round the chats until all are done twice in a row, since one may give another work.
func (w *world) awaitAll(c *client.Client, done func(*client.Client, *messages.Detail) bool) {
	began := time.Now()
	for quiet := 0; quiet < 2; machine.Sleep(time.Second + time.Since(began)/4) {
		quiet++
		for _, listed := range w.list(c) {
			info := w.info(c, listed.SessionID)
			if done(c, info) {
				continue
			}
			quiet = 0
			if time.Since(began) > patience {
				w.readLog(info.SessionID)
				w.abort(progress, "chat %s is stuck at %d as %s", info.SessionID, time.Now().UnixMilli(), jsonx.Must(info))
			}
		}
	}
}

// finish reports whether each prompt of a chat has ended or is visibly held. It only answers what the agent asks, since a cancel would hide a turn that is stuck.
func (w *world) finish(c *client.Client, info *messages.Detail) bool {
	for _, p := range info.Pending {
		_ = call(c, messages.RespondPermission{SessionID: info.SessionID, PermissionID: p.PermissionID, OptionID: p.Request.Options[0].OptionID}, nil)
	}
	if info.WaitsFor != "" && info.Limit != nil { // one with no known end must be tried again
		return info.Limit.ResetsAt > time.Now().UnixMilli() || info.Limit.ResetsAt == 0 && info.HeardAt > w.storm.endedAt
	}
	return atRest(info) && info.Fault == ""
}

func atRest(info *messages.Detail) bool {
	runsNext := func(p messages.QueuedPrompt) bool { return !p.Held && p.HeldFor == "" }
	return info.Turn == nil && len(info.Steers) == 0 && !info.ResultDue && !slices.ContainsFunc(info.Queue, runsNext)
}

// endAgent reports whether a chat has neither a turn nor a process. What it asks for may come too late, and so fail.
func (w *world) endAgent(c *client.Client, info *messages.Detail) bool {
	if info.Turn != nil || info.AgentPID != 0 {
		_ = call(c, messages.Kill{SessionID: info.SessionID}, nil)
		return false
	}
	return atRest(info)
}

func (w *world) gatherChat(c *client.Client, listed *messages.Summary) {
	info := w.info(c, listed.SessionID)
	brief := func(s *messages.Summary) string {
		return fmt.Sprintf("%s, turn %v, %d turns, %d queued, seq %d, cost %s, fault %q", s.Status, s.Turn, s.TurnCount, s.Queued, s.LastSeq, jsonx.Must(s.CostUSD), s.Fault)
	}
	if brief(listed) != brief(&info.Summary) {
		w.fail(trueList, "chat %s is listed as %s, and is %s", info.SessionID, brief(listed), brief(&info.Summary))
	}
	for _, prompt := range info.Queue {
		w.seen.Queued[prompt.PromptID] = true
	}
	w.readLog(info.SessionID)
}

func (w *world) readLog(chat string) {
	var log []messages.Record
	folder := store.Store{Dir: home.Chats(homeFolder)}.Chat(chat)
	_, damaged, err := eventlog.Replay(folder.LogPath(), eventlog.Position{}, func(r messages.Record) {
		r.Msg = slices.Clone(r.Msg)
		log = append(log, r)
	})
	if err != nil || damaged > 0 {
		w.fail(soundLogs, "that of chat %s has %d: %v", chat, damaged, err)
	}
	w.seen.Logs[chat] = log
	w.story.log(chat, log)
	for i := range log {
		w.checkImages(folder, &log[i])
		if work, counted := countedKinds[log[i].Kind]; counted {
			w.report.Work[work]++
		}
	}
	w.report.Work["records"] += len(log)
}

func (w *world) checkImages(folder store.Chat, r *messages.Record) {
	if r.Kind != record.KindUserMessage && r.Kind != record.KindQueued {
		return
	}
	message := jsonx.Lenient[record.Message](r.Msg)
	if _, err := folder.Unstow(message.Prompt); err != nil && slices.Contains(w.seen.Accepted, message.PromptID) {
		w.fail(keptWhole, "%s: %v", message.PromptID, err)
	}
}

// countedKinds show that the runs get far enough to mean something.
var countedKinds = map[string]string{
	record.KindTurnResult: "turns", record.KindToolCall: "tool calls", record.KindSteerRead: "steers read", record.KindSteerWithdrawn: "steers withdrawn",
	record.KindFailover: "failovers", record.KindTurnContinued: "turns that went on after a wait", record.KindBudget: "budgets set",
	record.KindResultDelivered: "helpers' results",
}

func (w *world) gatherLists(c *client.Client) {
	var usage messages.UsageReport
	w.must(c, messages.GetUsage{}, &usage)
	for _, row := range usage.Rows {
		if row.CostUSD != nil {
			w.seen.Ledger[row.SessionID] += *row.CostUSD
		}
	}
	var workflows messages.WorkflowList
	w.must(c, messages.ListWorkflows{}, &workflows)
	for _, row := range workflows.Workflows {
		w.seen.Running = append(w.seen.Running, row.SubagentID)
	}
}

// gatherWitnesses adds what the clients and the agents have seen.
func (w *world) gatherWitnesses() {
	for _, line := range w.lines {
		w.seen.Requests = append(w.seen.Requests, line.Tally(w.seen.Queued)...)
	}
	for _, u := range w.users {
		for chat, s := range u.streams {
			w.seen.Streams = append(w.seen.Streams, chaos.Stream{Client: u.name, Chat: chat, Records: s.records})
		}
	}
	for _, a := range w.agents {
		a.speech.Text = string(a.text)
		w.seen.Speeches = append(w.seen.Speeches, a.speech)
	}
	w.seen.Accepted = slices.Compact(slices.Sorted(slices.Values(w.seen.Accepted)))
	w.report.Work["prompts accepted"] += len(w.seen.Accepted)
	w.report.Work["agents started"] += len(w.agents)
}

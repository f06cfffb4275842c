package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Read says what a record means. One of an unknown kind or shape means nothing.
func Read(r *messages.Record) Meaning {
	if r.Dir != record.DirMux {
		return readUpdate(r.Kind, r.Msg)
	}
	if read := readers[r.Kind]; read != nil {
		return read(r)
	}
	return Meaning{}
}

type readerTable map[string]func(*messages.Record) Meaning

// readers has an entry for each of the daemon's own kinds.
var readers = func() readerTable {
	all := readerTable{}
	for _, part := range []readerTable{conversationReaders, spendReaders, budgetReaders, limitReaders, landReaders, heldReaders, teamReaders} {
		maps.Copy(all, part)
	}
	return all
}()

var conversationReaders = readerTable{
	record.KindUserMessage:    reading(readMessage),
	record.KindQueued:         fact(func(p record.Message) any { return Queued(p) }),
	record.KindQueueUpdated:   fact(func(p record.Message) any { return Rewritten(p) }),
	record.KindQueuePaused:    fact(func(p record.QueuePaused) any { return Held(p.Held) }),
	record.KindQueueRemoved:   reading(func(record.Left) Meaning { return Meaning{Remark: Remark{Line: "a queued prompt was removed"}} }),
	record.KindSteerWithdrawn: fact(func(p record.SteerEnd) any { return SteerEnded{PromptID: p.PromptID} }),
	record.KindSteerRead: reading(func(p record.SteerEnd) Meaning {
		return Meaning{Fact: SteerEnded{PromptID: p.PromptID, Read: true}, Breaks: true}
	}),

	record.KindTurnStarted: reading(readStart),
	record.KindTurnResult:  reading(readResult),
	record.KindRetry:       reading(readRetry),
	record.KindNotice:      reading(readNotice),
	record.KindRetracted: reading(func(p record.Retracted) Meaning {
		return Meaning{Fact: Retracted(p), Remark: notice("The reply broke off here, and the agent dropped that attempt", "")}
	}),
	record.KindReceived: fact(readReceived),
	record.KindActivity: fact(func(p record.Activity) any { return Busy(p.Activity) }),
	record.KindFailover: reading(readFailover),

	record.KindPermissionRequest:  fact(func(p messages.PendingPermission) any { return Asked(p) }),
	record.KindPermissionDecision: fact(func(p record.PermissionDecision) any { return Decided(p) }),
	record.KindPermissionAuto:     fact(func(p record.PermissionAuto) any { return Ruled(p) }),

	record.KindExited: reading(readExit),
	record.KindStopped: reading(func(record.Exit) Meaning {
		return Meaning{Fact: AgentGone{}, Breaks: true, Remark: Remark{Line: "the agent was stopped"}}
	}),
	record.KindContextLost: reading(func(p record.ContextLost) Meaning {
		return Meaning{Breaks: true, Remark: warning(because("The agent no longer remembers the turns above", p.Reason),
			"context lost: the agent does not remember the earlier turns ("+p.Reason+")")}
	}),
	record.KindSkipped: reading(func(p record.Diagnostic) Meaning {
		return Meaning{Remark: warning(because("Some of the agent's output was skipped", p.Text), "skipped: "+p.Text)}
	}),

	record.KindNote: reading(func(p record.Diagnostic) Meaning { return Meaning{Remark: warning(p.Text, p.Text)} }),
	record.KindGrantRevoked: reading(func(p record.Revoked) Meaning {
		return Meaning{Remark: notice("No longer allowed without asking: "+p.Title, "revoked: "+p.Title)}
	}),
	record.KindForked: reading(func(p record.Forked) Meaning {
		return Meaning{Fact: Forked{}, Breaks: true, Remark: notice("Forked from "+p.ParentName, "forked from "+p.ParentName)}
	}),
	record.KindMoved:   reading(func(p record.Moved) Meaning { return Meaning{Remark: notice("Moved to "+p.Cwd, "moved to "+p.Cwd)} }),
	record.KindRewound: reading(readRewound),
	record.KindHandedOff: reading(func(record.HandedOff) Meaning {
		return Meaning{Breaks: true, Remark: notice("Handed off to Claude Code", "handed off to Claude Code")}
	}),
	record.KindRenamed: reading(func(p record.Renamed) Meaning {
		return Meaning{Fact: Renamed(p.To), Remark: notice("Renamed from "+p.From+" to "+p.To, "renamed to "+p.To)}
	}),
	record.KindMode: reading(func(p record.Mode) Meaning {
		return Meaning{Remark: notice("Mode set to "+p.ModeID, "mode: "+p.ModeID)}
	}),
	record.KindModel: reading(func(p record.Model) Meaning {
		return Meaning{Remark: notice("Model set to "+p.ModelID, "model: "+p.ModelID)}
	}),
	record.KindConfig: reading(readConfig),
	record.KindLead: reading(func(p record.Lead) Meaning {
		return Meaning{Remark: notice(map[bool]string{true: "Team tools turned on", false: "Team tools turned off"}[p.Lead], "")}
	}),
	record.KindPolicy: reading(func(p record.Policy) Meaning { return Meaning{Remark: notice("Policy set to "+string(p.Policy), "")} }),

	record.KindCreated: passOver, record.KindStarted: passOver, record.KindResumed: passOver, record.KindConversation: passOver,
	record.KindStderr: passOver, record.KindStatus: passOver, record.KindTools: passOver,
	record.KindDequeued: passOver, record.KindQueueOrder: passOver, record.KindQueueResumed: passOver,
	record.KindQueueEditing: passOver, record.KindQueueRestored: passOver, record.KindSteerHurried: passOver,
	record.KindResultDelivered: passOver, record.KindResultWaived: passOver, record.KindResultRead: passOver,
	record.KindTurnEnd: passOver, record.KindTurnError: passOver, record.KindTimers: passOver, record.KindArchived: passOver, record.KindTags: passOver,
	record.KindAdopted: passOver, record.KindWatchStarted: passOver, record.KindWatchTakenOver: passOver, record.KindSourceRead: passOver,
}

func passOver(*messages.Record) Meaning { return Meaning{} }

func reading[Payload any](read func(Payload) Meaning) func(*messages.Record) Meaning {
	return func(r *messages.Record) Meaning {
		if payload := record.Decode(r.Kind, r.Msg); payload != nil {
			return read(payload.(Payload))
		}
		return Meaning{}
	}
}

func fact[Payload any](read func(Payload) any) func(*messages.Record) Meaning {
	return reading(func(p Payload) Meaning { return Meaning{Fact: read(p)} })
}

func notice(text, line string) Remark { return Remark{Row: messages.RowNotice, Text: text, Line: line} }

func warning(text, line string) Remark {
	return Remark{Row: messages.RowWarning, Text: text, Line: line, Tone: Urgent}
}

func readMessage(m record.Message) Meaning {
	if m.Result != nil && m.Result.Again && m.Meta.Provenance != nil {
		words := "result of " + m.Meta.Provenance.FromName + ", above, goes to the agent now"
		return Meaning{Breaks: true, Remark: notice("The "+words, "the "+words)}
	}
	return Meaning{Fact: Prompted(m)}
}

func readResult(result record.TurnResult) Meaning {
	remark := Remark{Row: messages.RowWarning, Text: map[string]string{
		"max_tokens":        "The reply stopped at the model's limit on tokens",
		"max_turn_requests": "The turn stopped at its limit on requests",
		"refusal":           "The model declined to go on",
	}[result.StopReason]}
	switch result.Status {
	case messages.TurnFailed:
		remark = offer(Remark{Row: messages.RowFailure, Text: cmp.Or(result.Error, result.ErrorText, "The turn failed")}, result.Limit)
	case messages.TurnCancelled:
		remark = notice("Cancelled", "")
	}
	return Meaning{Fact: TurnEnded(result), Remark: remark}
}

func readRetry(p record.Retry) Meaning {
	delay := (time.Duration(p.DelayMs) * time.Millisecond).Round(100 * time.Millisecond)
	return Meaning{Breaks: true, Remark: warning(because(fmt.Sprintf("Retrying in %s (attempt %d of %d)", delay, p.Attempt, p.MaxAttempts), p.Error),
		fmt.Sprintf("retry %d of %d in %s: %s", p.Attempt, p.MaxAttempts, delay, p.Error))}
}

func readNotice(p record.Notice) Meaning {
	if p.Warning {
		return Meaning{Fact: Noticed{}, Breaks: true, Remark: warning(p.Text, p.Text)}
	}
	return Meaning{Fact: Noticed{}, Breaks: true, Remark: notice(p.Text, p.Text)}
}

func readReceived(p record.Received) any {
	if Delivered(p.Text) {
		return Prompted{Text: p.Text, FromAgent: true, Client: ClientAgent}
	}
	return Prompted{Text: p.Text, FromAgent: true, Meta: record.MessageMeta{Provenance: &messages.Provenance{Kind: "agent_message", FromName: p.From}}}
}

func readConfig(p record.Config) Meaning {
	option, value := "Option "+p.ConfigID, cmp.Or(jsonx.Lenient[string](p.Value), string(p.Value))
	if record.IsEffort(p.ConfigID) {
		option = "Effort"
	}
	return Meaning{Remark: notice(option+" set to "+value, p.ConfigID+": "+value)}
}

func readFailover(p record.Failover) Meaning {
	remark := warning(because("Moved from "+p.From+" to "+p.To, p.Reason), fmt.Sprintf("failover: from %s to %s (%s)", p.From, p.To, p.Reason))
	if p.Back {
		remark.Row, remark.Text = messages.RowNotice, "Moved back to "+p.To
		remark.Line = fmt.Sprintf("failover: back to %s, since %s failed too (%s)", p.To, p.From, p.Reason)
	}
	return Meaning{Fact: Moved(p), Breaks: true, Remark: remark}
}

// readExit gives no row to a process that left in good order: the next prompt resumes it.
func readExit(exit record.Exit) Meaning {
	remark, how := Remark{Row: messages.RowWarning, Tone: Alarming}, cmp.Or(exit.Signal, "signal")
	if exit.Code != nil {
		how = fmt.Sprintf("status %d", *exit.Code)
	}
	if exit.OutOfMemory {
		how += ", most likely for want of memory"
	}
	remark.Line = "the agent exited (" + how + ")"
	switch {
	case exit.Signal != "":
		remark.Text = "The agent " + exit.How()
	case exit.Code != nil && *exit.Code != 0:
		remark.Text = fmt.Sprintf("The agent exited with code %d", *exit.Code)
	}
	return Meaning{Fact: AgentGone{}, Breaks: true, Remark: remark}
}

func because(what, why string) string {
	if why == "" {
		return what
	}
	return what + ": " + why
}

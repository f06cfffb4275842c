package chat_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The fields that a script shows, where they are set. A record's first value is shown without its key.
var (
	recordFields = strings.Fields(`promptId to configId value modeId modelId policy agentSessionId status detail reason
		position held fromAgent outcome optionId cancelled parentId from at steer order next back reconnected count waits editing retracted
		budgetUsd alone waitsFor tries onLimit priority`)
	replyFields = strings.Fields(`promptId state position held stopReason status withdrawn duplicate reason retryable ok sent removed purged steer pending unconfirmed
		resumed waitsFor limit`)
	commandFields = strings.Fields(`PromptID FromAgent Key OptionID ModeID ModelID ConfigID Value Resume Fork ForkAt Mode Model Config Try Server ID
		USD Unbounded PauseUSD`)
)

// describe gives a step's effects in the order in which they are carried out.
func (w *world) describe(step *chat.Step) (lines []string) {
	add := func(label string, items []string) {
		if len(items) > 0 {
			lines = append(lines, label+" "+strings.Join(items, " "))
		}
	}
	for _, reply := range step.Accepted {
		add("accept", describeReply(reply))
	}
	var records []string
	for _, r := range step.Records {
		records = append(records, describeRecord(r))
	}
	if step.Sync {
		add("log+sync", records)
	} else {
		add("log", records)
	}
	for _, reply := range step.Replies {
		add("reply", describeReply(reply))
	}
	for _, command := range step.Commands {
		add("send", append([]string{strings.TrimPrefix(fmt.Sprintf("%T", command), "agent.")}, pick(jsonx.Must(command), commandFields)...))
	}
	for _, fate := range step.Steers {
		add("steer", []string{fate.PromptID, string(fate.Fate)})
	}
	for i := range step.Workflows {
		add("workflow", pick(jsonx.Must(step.Workflows[i]), strings.Fields("subagentSessionId state name args tokens")))
	}
	for _, report := range step.Quota {
		add("planner", describeReport(report))
	}
	if step.StopAgent {
		add("stop", []string{"agent"})
	}
	if l := step.StartAgent; l != nil {
		launch := jsonx.Object{"Resume": l.Resume, "Fork": l.Fork, "ForkAt": l.ForkAt, "Mode": l.Mode, "Model": l.Model, "Effort": l.Effort, "Config": l.Config}
		add("start", append([]string{"agent"}, pick(jsonx.Must(launch), commandFields)...))
	}
	if step.Purge {
		add("purge", []string{"chat"})
	}
	return lines
}

func describeRecord(r messages.Record) string {
	values := pick(r.Msg, recordFields)
	if r.Dir == record.DirIn {
		update, _ := record.ParseUpdate(r.Kind, r.Msg)
		if values = nil; update.Text != "" {
			values = []string{"text=" + update.Text}
		}
	}
	if len(values) == 0 {
		return r.Kind
	}
	_, values[0], _ = strings.Cut(values[0], "=")
	return r.Kind + "(" + strings.Join(values, " ") + ")"
}

func describeReply(reply chat.Reply) []string {
	words := []string{fmt.Sprint("#", reply.To.Token)}
	if reply.Err != nil {
		return slices.Concat(words, []string{fmt.Sprintf("error %q", reply.Err.Message)}, pick(jsonx.Must(reply.Err.Data), replyFields))
	}
	return append(words, pick(jsonx.Must(reply.Result), replyFields)...)
}

// show gives fields of the summary, or "queue", "texts", "steers", "hurries", "context", "alarms", "atRest" or "bookmark".
func (w *world) show(names []string) string {
	row := w.chat.Summary()
	fields := fieldsOf(jsonx.Must(row))
	var queue, texts, steers, hurries, alarms []string
	for _, waiting := range row.Queue {
		if waiting.Held {
			waiting.PromptID += "(held)"
		}
		queue, texts = append(queue, waiting.PromptID), append(texts, waiting.Prompt)
	}
	detail := w.chat.Detail()
	for _, steer := range detail.Steers {
		steers, hurries = append(steers, steer.PromptID), append(hurries, fmt.Sprintf("%t(%s)", steer.Hurried, steer.Waits))
	}
	fields["texts"], fields["steers"], fields["context"] = texts, steers, fieldsOf(jsonx.Must(detail.ContextBreakdown))["totalTokens"]
	for alarm, after := range w.alarms {
		alarms = append(alarms, fmt.Sprintf("%s(%s)", alarm.Kind, after))
	}
	slices.Sort(alarms)
	fields["queue"], fields["alarms"], fields["atRest"] = queue, alarms, w.chat.AtRest()
	fields["hurries"], fields["bookmark"] = hurries, string(w.chat.Bookmark())
	var shown []string
	for _, name := range names {
		shown = append(shown, fmt.Sprintf("%s=%v", name, fields[name]))
	}
	return strings.Join(shown, " ")
}

func pick(data []byte, names []string) (values []string) {
	fields := fieldsOf(data)
	for _, name := range names {
		if value := fmt.Sprint(fields[name]); !slices.Contains([]string{"<nil>", "", "false", "map[]"}, value) {
			values = append(values, name+"="+value)
		}
	}
	return values
}

// fieldsOf reads an object, with the fields of the objects that only wrap others lifted into it.
func fieldsOf(data []byte) jsonx.Object {
	fields := jsonx.Object{}
	_ = jsonx.Unmarshal(data, &fields) // any other value has no fields
	for _, path := range []string{"_meta", "acpmux", "outcome"} {
		if inner, ok := fields[path].(jsonx.Object); ok {
			maps.Copy(fields, inner)
		}
	}
	return fields
}

package claude

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	machine "github.com/acpmux-actors/acpmux-actors/test/rig"
)

// declaredKinds lists the kinds of frame that a type of the SDK stands for, through all its unions.
func declaredKinds(t *testing.T, types, name string) []string {
	found := regexp.MustCompile(`(?s)declare type ` + name + ` = (\{.*?\n\}|[^{;]*;)`).FindStringSubmatch(types)
	require.NotNil(t, found, name)
	body := found[1]
	if body[0] != '{' {
		var kinds []string
		for member := range strings.SplitSeq(strings.TrimSuffix(body, ";"), "|") {
			kinds = append(kinds, declaredKinds(t, types, strings.TrimPrefix(strings.TrimSpace(member), "coreTypes."))...)
		}
		return kinds
	}
	literal := func(field string) string {
		if m := regexp.MustCompile(`(?m)^    ` + field + `: '(\w+)';`).FindStringSubmatch(body); m != nil {
			return m[1]
		}
		return ""
	}
	switch kind := literal("type"); kind {
	case "control_request":
		return declaredKinds(t, types, "SDKControlRequestInner")
	case "":
		return []string{"control_request/" + literal("subtype")}
	case "system":
		return []string{"system/" + literal("subtype")}
	default:
		return []string{kind}
	}
}

func TestTheTableHasEveryFrameOfTheSDK(t *testing.T) {
	assert.Contains(t, machine.SDKTypes(t, "package.json"), `"claudeCodeVersion": "`+currentVersion+`"`)
	kinds := declaredKinds(t, machine.SDKTypes(t, "sdk.d.ts"), "StdoutMessage")
	kinds = append(kinds, "command_lifecycle", "system/session_title_changed") // sent, though the types lack them
	slices.Sort(kinds)
	assert.Equal(t, slices.Compact(kinds), slices.Sorted(maps.Keys(frames)))
	for kind, reading := range frames {
		assert.NotEqual(t, reading.read == nil, reading.reason == "", "%s is read, or has a reason", kind)
	}
}

func TestAnUnknownKindLeavesOneTraceWithoutItsContent(t *testing.T) {
	r := inTurn(t)
	const frame = `{"type":"system","subtype":"news","text":"private"}`
	r.read(frame, frame, `{"type":"tool_progress"}`, `{"type":"assistant","message":{"content":[{"type":"hologram"}]}}`)
	r.read(`{"type":"control_request","request_id":"k","request":{"subtype":"riddle"}}`)
	assert.Equal(t, "error", r.sent("response", "subtype"))
	assert.Equal(t, []agent.Event{
		agent.Noise{Text: `Claude Code sent a frame of an unknown kind: "system/news"`},
		agent.Noise{Text: `Claude Code sent a block of an unknown kind: "hologram"`},
		agent.Noise{Text: `Claude Code sent a frame of an unknown kind: "control_request/riddle"`},
	}, r.events)

	for i := range 100 {
		r.read(fmt.Sprintf(`{"type":"%d%s"}`, i, strings.Repeat("x", 1000)))
	}
	require.Len(t, r.events, maxOnce)
	assert.Less(t, len(r.events[maxOnce-1].(agent.Noise).Text), 2*maxKind)
}

func system(subtype, fields string) string {
	return `{"type":"system","subtype":"` + subtype + `",` + fields + `}`
}

func TestWordsForThePersonBecomeNotices(t *testing.T) {
	const nearLimit = `{"type":"rate_limit_event","rate_limit_info":{"status":"allowed_warning","rateLimitType":"five_hour","utilization":0.9%d}}`
	failedHook := system("hook_response", `"hook_name":"Stop","outcome":"error","exit_code":1,"stderr":"no lint%d"`)
	for want, lines := range map[agent.Notice][]string{
		{Text: "Hi"}:                                 {system("informational", `"content":"Hi","level":"info"`), system("notification", `"text":"Hi"`)},
		{Text: "Mind", Warning: true}:                {system("informational", `"content":"Mind","level":"warning"`)},
		{Text: "Now", Warning: true}:                 {system("notification", `"text":"Now","priority":"immediate"`)},
		{Text: "Late", Warning: true}:                {requesting, system("informational", `"content":"Late","prevent_continuation":true`)},
		{Text: "Recalled from memory: a, b"}:         {system("memory_recall", `"memories":[{"path":"a"},{"path":"b"}]`)},
		{Text: "The hook Stop failed: no lint1"}:     {fmt.Sprintf(failedHook, 1), fmt.Sprintf(failedHook, 2)},
		{Text: "Open\nthis"}:                         {`{"type":"auth_status","output":["Open","this"]}`},
		{Text: "The goal “a” is not met yet: b"}:     {`{"type":"active_goal","value":{"condition":"a","last_reason":"b"}}`, `{"type":"active_goal","value":null}`},
		{Text: strings.Repeat("x", maxNotice) + "…"}: {system("notification", `"text":"`+strings.Repeat("x", 2*maxNotice)+`"`)},

		{Text: "Claude Code could not sign in: expired", Warning: true}:               {`{"type":"auth_status","error":"expired"}`},
		{Text: "The account is near its five hour limit: 91% is used", Warning: true}: {fmt.Sprintf(nearLimit, 1), fmt.Sprintf(nearLimit, 2)},
		{Text: "Claude Code could not compact the conversation: overloaded", Warning: true}: {
			system("status", `"compact_result":"failed","compact_error":"too_few_groups"`),
			system("status", `"compact_result":"failed","compact_error":"overloaded"`),
		},
		{Text: "For want of disk space (ENOSPC), Claude Code did not save changes to its own configuration", Warning: true}: {
			system("session_writes_lost", `"error_code":"ENOSPC","lost":["global_config"]`),
		},
		{Text: "Claude Code ended the turn early: tool deferred", Warning: true}: {`{"type":"result","terminal_reason":"tool_deferred"}`},
	} {
		r := inTurn(t)
		r.read(lines...)
		assert.Equal(t, []agent.Notice{want}, all[agent.Notice](r))
	}
}

// standing is the reply, without what was taken back.
func (r *rig) standing() (text string) {
	for _, event := range r.events {
		switch e := event.(type) {
		case agent.Update:
			if e.Kind == record.KindMessageChunk {
				text += e.Text
			}
		case agent.Retracted:
			text = record.Without(text, e.ReplyBytes)
		}
	}
	return text
}

func TestWhatTheAgentDropsIsTakenBack(t *testing.T) {
	const second = `{"type":"stream_event","event":{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"Tw"}}}`
	abandoned := func(from string) string {
		return `{"type":"stream_event","event":{"type":"message_stop"},"abandoned_blocks":{"api_message_id":"a","from_block_index":` + from + `}}`
	}
	const replacement = `{"type":"assistant","supersedes":["frame-a"],"message":{"id":"b","content":[{"type":"text","text":"Other"}]}}`
	fallback := system("model_refusal_fallback", `"retracted_message_uuids":["frame-a"],"fallback_model":"spare"`)
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"all blocks":           {[]string{assistant("a", "Oné"), second, abandoned("0"), assistant("b", "Anew")}, "Anew"},
		"the last block":       {[]string{assistant("a", "Oné"), second, abandoned("1"), assistant("b", "Two")}, "Oné\n\nTwo"},
		"unsaid, then whole":   {[]string{assistant("b", "Whole")}, "Whole"},
		"unsaid, then a retry": {[]string{system("api_retry", `"attempt":1`), messageStart("b"), blockStart, delta("Anew")}, "Anew"},
		"superseded":           {[]string{assistant("a", "Oné"), replacement, fallback}, "Other"},
		"a fallback":           {[]string{assistant("a", "Oné"), fallback}, ""},
		"a cancel keeps it":    {[]string{ourResult, initFrame, messageStart("b")}, "Oné"},
	} {
		r := inTurn(t)
		r.read(messageStart("a"), blockStart, delta("On"), delta("é"))
		r.read(c.lines...)
		assert.Equal(t, c.want, r.standing(), name)
	}
}

func TestAFallbackModelIsShownAndKept(t *testing.T) {
	r := inTurn(t)
	r.read(system("model_refusal_fallback", `"original_model":"m","fallback_model":"aside","scope":"local","content":"Aside"`))
	r.read(system("model_refusal_fallback", `"original_model":"m","fallback_model":"spare"`))
	assert.Equal(t, "spare", one[agent.ModelChanged](r).ModelID)
	assert.Equal(t, agent.Notice{Text: "m declined to answer, so spare was asked", Warning: true}, all[agent.Notice](r)[1])
}

func TestLacksGoesByTheNumbers(t *testing.T) {
	for _, version := range []string{currentVersion, "2.1.1000", "2.10.0", "3.0.0-beta", "", "dev"} {
		assert.Empty(t, Lacks(version), version)
	}
	assert.Contains(t, Lacks("2.1.300"), "may have the limits")
	assert.Contains(t, Lacks("2.1.99"), "the oldest that is known to work")
}

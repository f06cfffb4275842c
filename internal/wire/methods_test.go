package wire

import (
	"reflect"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/sample"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestEveryRowIsConsistent(t *testing.T) {
	for name, m := range methods {
		hasRef := reflect.ValueOf(m.Request()).Elem().FieldByName("SessionID").IsValid()
		assert.Equal(t, m.Route.NamesChat(), hasRef, "%s: its route and its SessionID", name)
		assert.Equal(t, m.Route.NamesChat(), m.readOnly != noChat, "%s: what a read-only chat does", name)
		assert.False(t, m.readOnly == refuses && m.Route != ToChat, "%s: only what a chat decides can be refused", name)
		assert.Nil(t, m.MayCall(rights.Unix), name)
		assert.NotNil(t, m.MayCall(rights.Nobody), name)

		request, result := sample.Fill(m.Request()), sample.Fill(m.Result())
		assert.NotPanics(t, func() {
			m.repeat(request)
			m.Folder(request)
			m.Attaches(request, result)
			m.Redact(rights.Web, reflect.ValueOf(result).Elem().Interface())
			assert.Nil(t, m.MayAsk(rights.Unix, request), name)
		}, "%s: a trait is for another type", name)
	}
}

var untranslated = regexp.MustCompile(`"(sessionId|chatName|parentId|fromId)":"` + sample.Text + `"`)

func TestAllThatComesFromAnotherHostNamesIt(t *testing.T) {
	view := fleet.View{From: "there", Self: "here"}
	for name, m := range methods {
		if m.Fleet.Localize != nil || name == "_acpmux/sessions" || name == "_acpmux/workflows" {
			result := sample.Fill(m.Result())
			m.Fleet.Translate(view, result)
			assert.NotRegexp(t, untranslated, string(jsonx.Must(result)), name)
		}
	}
	for name, note := range notes {
		event := sample.Fill(note.Event())
		note.Translate(view, event)
		assert.NotRegexp(t, untranslated, string(jsonx.Must(event)), name)
	}
}

func TestARequestForAnotherHostsChatGoesThereInItsTerms(t *testing.T) {
	for name, m := range methods {
		if m.Route.NamesChat() {
			request := m.Request()
			refOf(request).SetString("there/fix")
			require.Equal(t, "there", m.Fleet.HostOf(request), name)
			m.Fleet.Localize(request, "there", nil)
			assert.Equal(t, "fix", RefOf(request), name)
		}
	}
}

func TestARepeatedPromptKeepsItsIDAndIsNotCalledADuplicate(t *testing.T) {
	a := NewAttempt(&messages.Prompt{SessionID: "fix"})
	first := *a.Prompt()
	require.NotEmpty(t, first.Options.PromptID)
	require.Equal(t, Safe, a.CutOff())
	assert.Equal(t, messages.PromptOptions{PromptID: first.Options.PromptID, Resend: true}, a.Prompt().Options)

	accepted := &messages.PromptAccepted{PromptID: first.Options.PromptID, Duplicate: true}
	assert.False(t, a.Accept(&messages.PromptAccepted{PromptID: "another"}, true))
	assert.True(t, a.Accept(accepted, true))
	assert.False(t, a.Accept(accepted, true), "its sender hears once")
	result := &messages.PromptResult{Outcome: messages.PromptOutcome{Duplicate: true, Status: "completed"}}
	a.Answered(result)
	assert.False(t, accepted.Duplicate)
	assert.Zero(t, result.Outcome)
}

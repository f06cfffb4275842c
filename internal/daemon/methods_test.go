package daemon_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/sample"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A method whose row routes it to an actor that has no case for it is refused as unrouted.
func TestEveryMethodIsAnswered(t *testing.T) {
	const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	span := messages.Span{From: emptyTree, To: emptyTree}
	valid := map[string]messages.Request{}
	for _, request := range []messages.Request{ // those that sample.Fill does not make valid
		messages.NewChat{}, messages.ListChats{}, messages.Wait{}, messages.TakeOver{SessionID: chat}, messages.ReadTranscript{SessionID: chat},
		messages.SetPolicy{SessionID: chat, Policy: messages.PolicyAsk}, messages.EditQueue{SessionID: chat, Op: messages.OpResume}, prompt("SAY hi"),
		messages.InviteHost{Name: "there"}, messages.ReconnectMCP{SessionID: chat, Server: "db"},
		messages.Complete{SessionID: chat, Kind: messages.CompleteCommand},
		messages.DeliverResult{SessionID: chat, TurnID: "t", Status: messages.TurnCompleted, Text: "done"},
		messages.TakeResults{SessionID: chat, RequestID: "7d1f6c52-3b0e-4a89-8c47-5e2a9b6d0f13"},
		messages.SettleResults{SessionID: chat, RequestID: "7d1f6c52-3b0e-4a89-8c47-5e2a9b6d0f13"},
		messages.ReadPatch{SessionID: chat, Span: span}, messages.ReadHunks{SessionID: chat, Span: span, Path: "a"},
		messages.CancelNewChat{RequestID: "0b5c2f0e-6a1d-4c3b-9e57-2f8a7d41c690"},
		messages.ListConversations{}, messages.Export{SessionID: chat},
		messages.SetOnLimit{SessionID: chat, OnLimit: messages.OnLimitWait}, messages.SetPriority{SessionID: chat, Priority: messages.PriorityBackground},
		messages.Search{Text: "hi"}, messages.GetUsage{}, messages.ListHelpers{LeadID: chat}, messages.Fork{SessionID: chat},
	} {
		valid[request.Method()] = request
	}
	for _, name := range wire.Names() {
		if name == (messages.ServeFleet{}).Method() {
			continue // a listener cannot live in the bubble, and test/fleet serves one
		}
		withTree(t, func(t *tree) {
			request := valid[name]
			if method, _ := wire.Lookup(name); request == nil {
				request = sample.Fill(method.Request())
				t.do(messages.Rename{SessionID: chat, NewName: sample.Text}, nil)
			}
			if refusal, refused := errors.AsType[*messages.Error](t.Call(t.Context(), request, nil)); refused {
				assert.NotContains(t, []string{"unrouted", "invalid_params"}, refusal.Reason(), "%s: %v", name, refusal)
			}
		})
	}
}

package wire

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Carriage is how the fleet carries a method.
type Carriage struct {
	// HostOf names the one other host that a request may be for, or "". The router knows whether that is this one.
	HostOf func(messages.Request) string
	// Localize puts a request in the terms of its host. ids maps the names in the list to ids.
	Localize func(request messages.Request, host string, ids map[string]string)
	// Translate puts another host's result in the terms of this one.
	Translate func(fleet.View, any)
	// Merge is set for a request that every host answers. It gets this host's result as a value, and then the others' as pointers.
	Merge func(request messages.Request, results []any, missing fleet.Missing) any
}

// stays is for a request that this host answers from what it has.
var stays = Carriage{HostOf: noHost, Translate: asItIs}

// mirrored is for a list that this host answers, with the copies that it keeps of the other hosts' lists.
func mirrored[Result any](translate func(fleet.View, *Result)) Carriage {
	return Carriage{HostOf: noHost, Translate: translating(translate)}
}

// gathered goes to every host, and their results are made into one.
func gathered[Request messages.Request, Result any](translate func(fleet.View, *Result), merge func(Request, []*Result, fleet.Missing) Result) Carriage {
	return Carriage{HostOf: noHost, Translate: translating(translate), Merge: func(request messages.Request, results []any, missing fleet.Missing) any {
		parts := []*Result{new(results[0].(Result))}
		for _, result := range results[1:] {
			parts = append(parts, result.(*Result))
		}
		return merge(request.(Request), parts, missing)
	}}
}

// byChat goes to the host of the chat that the request names.
func byChat[Result any](translate func(fleet.View, *Result)) Carriage {
	return Carriage{HostOf: hostOfChat, Localize: localizeChat, Translate: translating(translate)}
}

// byChatAsItIs is [byChat] for a result that names no chat.
var byChatAsItIs = Carriage{HostOf: hostOfChat, Localize: localizeChat, Translate: asItIs}

// byChatID also turns a name into an id, by which a relay knows what it follows.
var byChatID = Carriage{
	HostOf: hostOfChat,
	Localize: func(request messages.Request, host string, ids map[string]string) {
		ref := refOf(request).String()
		refOf(request).SetString(local(cmp.Or(ids[ref], ref), host))
	},
	Translate: asItIs,
}

// toNamedHost makes a chat on the host that its options name.
var toNamedHost = Carriage{
	HostOf: func(request messages.Request) string { return request.(*messages.NewChat).Options.Host },
	Localize: func(request messages.Request, _ string, _ map[string]string) {
		options := &request.(*messages.NewChat).Options
		options.Host, options.MakerEnv = "", nil
	},
	Translate: translating(fleet.View.Opened),
}

// byHost goes to the host that a field of the request names. Its result names no chat.
func byHost[Request any](field func(*Request) *string) Carriage {
	host := func(request messages.Request) *string { return field(any(request).(*Request)) }
	return Carriage{
		HostOf:    func(request messages.Request) string { return *host(request) },
		Localize:  func(request messages.Request, _ string, _ map[string]string) { *host(request) = "" },
		Translate: asItIs,
	}
}

var (
	toListedHost = byHost(func(r *messages.ListHarnesses) *string { return &r.Host })
	toMakingHost = byHost(func(r *messages.CancelNewChat) *string { return &r.Host })
)

// toCommonHost leaves a wait for one host's chats to that host, since the list here is a moment behind.
var toCommonHost = Carriage{
	HostOf: func(request messages.Request) (host string) {
		for i, ref := range request.(*messages.Wait).Sessions {
			if i > 0 && fleet.HostOf(ref) != host {
				return ""
			}
			host = fleet.HostOf(ref)
		}
		return host
	},
	Localize: func(request messages.Request, host string, _ map[string]string) {
		wait, after := request.(*messages.Wait), map[string]int64{}
		for ref, seq := range wait.AfterSeq {
			after[local(ref, host)] = seq
		}
		for i, ref := range wait.Sessions {
			wait.Sessions[i] = local(ref, host)
		}
		wait.AfterSeq = after
	},
	Translate: translating(fleet.View.Waited),
}

func noHost(messages.Request) string { return "" }

func hostOfChat(request messages.Request) string { return fleet.HostOf(refOf(request).String()) }

func localizeChat(request messages.Request, host string, _ map[string]string) {
	refOf(request).SetString(local(refOf(request).String(), host))
}

func local(ref, host string) string { return strings.TrimPrefix(ref, host+"/") }

func asItIs(fleet.View, any) {}

func translating[Value any](translate func(fleet.View, *Value)) func(fleet.View, any) {
	return func(view fleet.View, value any) { translate(view, value.(*Value)) }
}

package wire

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// toAdoptingHost goes to the host on which a chat would be made.
var toAdoptingHost = Carriage{
	HostOf: func(request messages.Request) string { return request.(*messages.ListConversations).Host },
	Localize: func(request messages.Request, _ string, _ map[string]string) {
		list := request.(*messages.ListConversations)
		list.Host, list.MakerEnv = "", nil
	},
	Translate: translating(fleet.View.Conversations),
}

func checkConversations(r *messages.ListConversations) *messages.Error {
	return cmp.Or(word("prefix", r.Prefix), word("harness", r.Harness), notNegative("limit", &r.Limit), optional(r.Host, checkHost),
		checkEnvironment(new(r.Options())))
}

func mayListConversations(o rights.Origin, r *messages.ListConversations) *messages.Error {
	return mayMakeChat(o, &messages.NewChat{Options: r.Options()})
}

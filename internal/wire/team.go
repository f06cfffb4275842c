package wire

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// toHelpersHost asks the host that a list of helpers names.
var toHelpersHost = func() Carriage {
	carriage := byHost(func(r *messages.ListHelpers) *string { return &r.Host })
	carriage.Translate = translating(fleet.View.Helpers)
	return carriage
}()

func checkListHelpers(r *messages.ListHelpers) *messages.Error {
	return cmp.Or(required("leadId", r.LeadID), optional(r.Host, checkHost))
}

func checkLikeLead(o *messages.ChatOptions) *messages.Error {
	if o.LikeLead && (o.Adopt != nil || o.Host != "" || o.InheritEnv || len(o.Env) > 0) {
		return bad("likeLead makes a new conversation on the lead's host and in its environment, so it takes no adopt, host, env or inheritEnv")
	}
	return nil
}

package acp

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// breakdown is a failed turn that Codex answers with end_turn. It reports a status, and then says the error as a reply.
type breakdown struct {
	happened bool
	cause    string
}

func (b *breakdown) note(update agent.Update) {
	switch {
	case update.Kind == record.KindSessionInfo:
		codex := jsonx.Lenient[fields](jsonx.Lenient[fields](update.Body)["_meta"])["codex"]
		switch jsonx.Lenient[string](jsonx.Lenient[fields](jsonx.Lenient[fields](codex)["threadStatus"])["type"]) {
		case "systemError":
			b.happened = true
		case "active":
			*b = breakdown{}
		}
	case update.Kind == record.KindMessageChunk && b.happened:
		b.cause = update.Text
	}
}

func (b *breakdown) failure() *messages.Error {
	return rpcerr.Internal("", "%s", cmp.Or(strings.TrimSpace(b.cause), "the agent reported an error with no message"))
}

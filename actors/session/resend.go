package session

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// searchedPrompt is a prompt whose id has been looked for in the whole log, off the actor. It is then its call's request.
type searchedPrompt struct {
	mail.Quiet
	call    *mail.Call
	open    *request
	prompt  *messages.Prompt
	earlier *chat.Ending
	err     error
}

// searchLog holds up only the later requests of the same connection, which keep their order.
func (s *session) searchLog(call *mail.Call, r *messages.Prompt) {
	s.searching[call.From.GetId()] = nil
	s.errands++
	done, path, report := &searchedPrompt{call: call, open: s.open[ticketOf(call)], prompt: r}, s.folder.LogPath(), supervision.Mailer(s.ctx)
	routine.Go(report, func() {
		id := r.Options.PromptID
		done.err = eventlog.Find(path, jsonx.AppendString([]byte(`"promptId":`), id), func(rec messages.Record) bool {
			if ending, ok := chat.EndingIn(rec); ok && ending.PromptID == id {
				done.earlier = &ending
			}
			return true
		})
		report(done)
	})
}

func (s *session) searchedLog(done *searchedPrompt) {
	call, conn := *done.call, done.call.From.GetId()
	later := s.searching[conn]
	delete(s.searching, conn)
	s.errands--
	switch {
	case done.open != nil && done.open.refused:
	case done.err != nil:
		s.reply(&call, nil, rpcerr.Storage(done.err))
	default:
		call.Request = done
		s.call(&call)
	}
	for _, next := range later {
		s.call(next)
	}
}

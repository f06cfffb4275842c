package acp

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ACP has no code for a limit, and agents seldom use the one for a conversation that is gone.
// So these read the error that answers a request, and never what an agent prints.
var (
	limitWords = lazy.Regexp(`(?is)usage limit|rate[ _]limit|hit your limit|reached your.*limit|limit.*reached your|quota|` +
		`out of credits|insufficient credits|not logged in|\s/login\b|unauthorized|authentication|invalid api key|(^|\s)(401|429)\b`)
	stackFrames = lazy.Regexp(`(?m)\bat \S*( \S+)?:\d+:\d+\)?`)
	goneWords   = lazy.Regexp(`(?i)(session|conversation|thread|rollout)\b.{0,80}\b(not found|does not exist)|` +
		`\b(no|no such|no previous|unknown|invalid) (session|conversation|thread|rollout)`)
)

// gist is where an error says what it is about. Searching one of many megabytes would take seconds.
func gist(err *messages.Error) string { return jsonx.Head(err.Message, 16<<10) }

// outOfService reports whether another account may not have an error.
func outOfService(err *messages.Error) bool {
	if err == nil {
		return false
	}
	code, _ := err.Data["agentCode"].(int)
	return err.Reason() == reasonLogin || agent.OutOfService(code) || limitWords().MatchString(stackFrames().ReplaceAllString(gist(err), ""))
}

func startFailed(err *messages.Error) agent.StartFailed {
	return agent.StartFailed{Err: err, OutOfService: outOfService(err)}
}

// conversationGone reports whether an error says that there is no such conversation to open, now or later.
func conversationGone(err *messages.Error) bool {
	code, _ := err.Data["agentCode"].(int)
	return code == codeNoSession || code == messages.CodeUnknownMethod || goneWords().MatchString(gist(err))
}

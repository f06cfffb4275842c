package acp

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ACP has no code for a limit, and agents seldom use the one for a conversation that is gone.
// So these read the error that answers a request, and never what an agent prints.
var (
	limitWords = lazy.Regexp(`(?is)usage limit|rate[ _]limit|hit your limit|reached your.*limit|limit.*reached your|quota|` +
		`out of credits|insufficient credits|not logged in|\s/login\b|unauthorized|authentication|invalid api key|(^|\s)(401|429)\b`)
	// spentWords tell of an allowance that comes back by itself, and the next two of an API that asks for a pause.
	spentWords  = lazy.Regexp(`(?i)usage[ _]limit|(hit|reached|exhausted) your [\w -]{0,30}(limit|capacity)|daily quota`)
	hastyWords  = lazy.Regexp(`(?i)rate[ _]limit|too many requests|(^|\s)429\b`)
	busyWords   = lazy.Regexp(`(?i)overloaded|(^|\s)529\b`)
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
	return err.Reason() == reasonLogin || agent.OutOfService(code) || limitWords().MatchString(withoutStack(err))
}

func withoutStack(err *messages.Error) string { return stackFrames().ReplaceAllString(gist(err), "") }

// explainRefusal says which failed turns may succeed later. No agent names its window or its reset in a form that can be trusted.
func explainRefusal(ended *agent.TurnEnded) {
	if ended.Err == nil {
		return
	}
	code, _ := ended.Err.Data["agentCode"].(int)
	switch text := withoutStack(ended.Err); {
	case spentWords().MatchString(text) && !hastyWords().MatchString(spentWords().FindString(text)):
		ended.Limit, ended.OutOfService = &messages.Limit{}, true
	case code == agent.StatusTooManyRequests || hastyWords().MatchString(text):
		ended.Err = rpcerr.With(ended.Err, jsonx.Object{"apiStatus": agent.StatusTooManyRequests})
	case code == agent.StatusOverloaded || busyWords().MatchString(text):
		ended.Err = rpcerr.With(ended.Err, jsonx.Object{"apiStatus": agent.StatusOverloaded})
	}
}

// keepingAgents were seen to keep a prompt whose model call failed. Gemini CLI drops it, and ACP does not say.
var keepingAgents = lazy.Regexp(`(?i)\b(codex|opencode)\b`)

func keepsRejected(info *messages.Implementation) bool {
	return info != nil && keepingAgents().MatchString(info.Name)
}

func startFailed(err *messages.Error) agent.StartFailed {
	return agent.StartFailed{Err: err, OutOfService: outOfService(err)}
}

// conversationGone reports whether an error says that there is no such conversation to open, now or later.
func conversationGone(err *messages.Error) bool {
	code, _ := err.Data["agentCode"].(int)
	return code == codeNoSession || code == messages.CodeUnknownMethod || goneWords().MatchString(gist(err))
}

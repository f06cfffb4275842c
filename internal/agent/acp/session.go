package acp

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	methodNew    = "session/new"
	methodLoad   = "session/load"
	methodResume = "session/resume"
	methodFork   = "session/fork"
	methodPrompt = "session/prompt"
)

type phase int

const (
	closed phase = iota
	// fresh and replaying are the opening of a new session, and of one that has a history.
	fresh
	replaying
	open
)

type opening struct {
	phase phase
	// early holds the updates that wait for the session to be open.
	early []agent.Update
	// sawHistory is set by each replayed update.
	sawHistory bool
}

func (t *translator) openSession(method, id string, then call, out *agent.Output) {
	params := jsonx.Object{"cwd": t.launch.Cwd, "mcpServers": append([]jsonx.Raw{}, t.launch.MCPServers...)}
	t.opening = opening{phase: fresh}
	if id != "" {
		params["sessionId"], t.opening.phase = id, replaying
	}
	t.request(method, params, func(result jsonx.Raw, err *messages.Error, out *agent.Output) {
		r := jsonx.Lenient[fields](result)
		opened := jsonx.Lenient[string](r["sessionId"])
		if method == methodLoad || method == methodResume {
			opened = cmp.Or(opened, id)
		}
		switch {
		case err != nil && method == methodResume && t.peer.loads:
			t.openSession(methodLoad, id, then, out)
		case err != nil:
			then(nil, err, out)
		case opened == "":
			then(nil, rpcerr.Internal("", "the agent answered %s with no sessionId", method), out)
		default:
			t.sessionID, t.chunks, t.settings = opened, chunkShapes(opened), readSettings(r)
			if method == methodLoad {
				t.awaitHistory(then, out)
			} else {
				then(nil, nil, out)
			}
		}
	}, out)
}

// awaitHistory makes round trips until one brings no history, since Gemini CLI goes on
// replaying after it has answered session/load. The method is unknown, so it changes nothing.
func (t *translator) awaitHistory(then call, out *agent.Output) {
	t.opening.sawHistory = false
	t.request("_acpmux/ping", jsonx.Object{}, func(_ jsonx.Raw, _ *messages.Error, out *agent.Output) {
		if t.opening.sawHistory {
			t.awaitHistory(then, out)
		} else {
			then(nil, nil, out)
		}
	}, out)
}

// hold keeps an update that comes while a session opens, unless it is history.
func (o *opening) hold(update agent.Update) {
	switch {
	case update.Kind == record.KindCurrentMode || update.Kind == record.KindConfigOptions: // Ready has the last word on these
	case update.Kind == record.KindCommands || update.Kind == record.KindUsage:
		o.early = append(slices.DeleteFunc(o.early, func(u agent.Update) bool { return u.Kind == update.Kind }), update)
	case o.phase == replaying:
		o.sawHistory = true
	case o.phase == fresh && len(o.early) < maxOpen:
		o.early = append(o.early, update)
	}
}

func (t *translator) finishOpening(out *agent.Output) {
	for _, update := range t.opening.early {
		out.Emit(update)
	}
	t.opening = opening{phase: open}
}

// reopen loads the session that the agent has lost, with its settings. If that fails
// the process ends, so that the next start resumes the conversation or announces its loss.
func (t *translator) reopen(then call, out *agent.Output) {
	done := func(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
		t.finishOpening(out)
		out.Quit = out.Quit || err != nil
		if err == nil {
			t.reportSettings(out)
		}
		then(nil, err, out)
	}
	method := methodResume
	if t.peer.loads {
		method = methodLoad
	}
	t.launch.Mode = cmp.Or(t.settings.mode, t.launch.Mode)
	t.openSession(method, t.sessionID, func(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
		if err != nil {
			done(nil, err, out)
		} else {
			t.applyLaunch(done, out)
		}
	}, out)
}

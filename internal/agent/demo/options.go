package demo

import (
	"slices"
	"strings"
)

const (
	defaultModel = "demo"

	modeDefault     = "default"
	modeAcceptEdits = "acceptEdits"
	modeBypass      = "bypassPermissions"
	modeDontAsk     = "dontAsk"
	modeChoices     = "must be one of acceptEdits, auto, bypassPermissions, default, dontAsk, plan"
)

// options come from the flags and the environment. The host can change model and mode later.
type options struct {
	sessionID, resume, resumeAt string
	fork                        bool
	model, mode                 string
	mayBypass                   bool
	partial, replay             bool

	home, folder        string
	banner, stateEvents bool
	spare               bool // its account has no usage limit
	noContext           bool // it refuses get_context_usage, as older versions do
}

func parseOptions(args []string, getenv func(string) string) options {
	o := options{
		home:        getenv("ACPMUX_HOME"),
		folder:      getenv(FolderVariable),
		banner:      getenv("ACPMUX_DEMO_BANNER") == "1",
		spare:       getenv("ACPMUX_DEMO_SPARE") == "1",
		noContext:   getenv("ACPMUX_DEMO_NO_CONTEXT") == "1",
		stateEvents: getenv("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS") == "1",
	}
	var bypass bool
	values := map[string]*string{
		"--session-id": &o.sessionID, "--resume": &o.resume, "--resume-session-at": &o.resumeAt,
		"--model": &o.model, "--permission-mode": &o.mode,
	}
	switches := map[string]*bool{
		"--fork-session": &o.fork, "--include-partial-messages": &o.partial, "--replay-user-messages": &o.replay,
		"--allow-dangerously-skip-permissions": &o.mayBypass, "--dangerously-skip-permissions": &bypass,
	}
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		if target, ok := switches[name]; ok {
			*target = true
		} else if target, ok := values[name]; ok {
			if !joined && i+1 < len(args) {
				i++
				value = args[i]
			}
			*target = value
		}
	}
	if bypass {
		o.mode = modeBypass
	}
	o.mayBypass = o.mayBypass || o.mode == modeBypass
	return o
}

func resolveModel(name string) string {
	if name == "" || name == "default" {
		return defaultModel
	}
	return name
}

func resolveMode(name string) (mode string, ok bool) {
	if name == "" || name == "manual" {
		return modeDefault, true
	}
	return name, slices.Contains([]string{modeAcceptEdits, "auto", modeBypass, modeDefault, modeDontAsk, "plan"}, name)
}

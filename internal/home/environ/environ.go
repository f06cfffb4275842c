// Package environ decides which environment a chat's agent runs in.
package environ

import (
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Own is what a chat keeps of an environment. It may hold secrets.
type Own struct {
	// Maker is the whole environment of whoever made the chat. Without it, the daemon's holds.
	Maker []string `json:"maker,omitempty"`
	// Added wins over the env of the harness that it was given for, and not over a fallback's, which names another account.
	Added   []string `json:"added,omitempty"`
	Harness string   `json:"harness,omitzero"`
}

// IsZero reports whether there is nothing to keep.
func (o Own) IsZero() bool { return len(o.Maker)+len(o.Added) == 0 }

// For is what a new chat keeps. A daemon that was started on demand has only its starter's environment, which is no chat's.
func For(asked *messages.ChatOptions, onDemand bool) (own Own) {
	if asked.InheritEnv || onDemand {
		own.Maker = Detached(asked.MakerEnv)
	}
	for _, name := range slices.Sorted(maps.Keys(asked.Env)) {
		own.Added = append(own.Added, name+"="+asked.Env[name])
	}
	return own
}

// Base is the environment before any harness has added to it. The last entry for a name wins.
func (o Own) Base(daemon []string) []string {
	if len(o.Maker) > 0 {
		return slices.Concat(o.Maker, o.Added)
	}
	return slices.Concat(Detached(daemon), o.Added)
}

// On is the environment on one harness, whose own env has been expanded.
func (o Own) On(harnessID string, harnessEnv, daemon []string) []string {
	if harnessID == o.Harness {
		return slices.Concat(o.Base(daemon), harnessEnv, o.Added)
	}
	return slices.Concat(o.Base(daemon), harnessEnv)
}

// ties begin the entries that tie a process to the chat or the Claude Code that it was started from.
var ties = []string{
	"ACPMUX_SESSION_", "ACPMUX_SOCKET=", "ACPMUX_LAUNCH=",
	"CLAUDECODE=", "CLAUDE_PID=", "CLAUDE_EFFORT=", "CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_EXECPATH=", "CLAUDE_CODE_SESSION_ID=",
	"CLAUDE_CODE_SESSION_NAME=", "CLAUDE_CODE_SESSION_ATTENDED=", "CLAUDE_CODE_CHILD_", "CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_STARTER_",
}

// Detached drops what would make an agent think that it runs inside another.
func Detached(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return slices.ContainsFunc(ties, func(tie string) bool { return strings.HasPrefix(entry, tie) })
	})
}

// logins are the variables that choose an agent's account.
var logins = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR",
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "AWS_PROFILE",
	"OPENAI_API_KEY", "OPENAI_BASE_URL", "CODEX_API_KEY", "CODEX_HOME", "GEMINI_API_KEY", "GOOGLE_API_KEY",
}

// Within is the maker's environment of a request from inside a chat whose own is parent. Agents hide their login from
// their commands, so that is put back. A chat that may not run commands could do so by a variable, and only passes its own on.
func Within(maker, parent []string, runsCommands bool) []string {
	if !runsCommands {
		return parent
	}
	hidden := slices.DeleteFunc(slices.Clone(parent), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(logins, name)
	})
	return slices.Concat(hidden, maker)
}

// Warnings names the login variables that a new chat takes from the daemon, and that its maker has otherwise.
func Warnings(asked *messages.ChatOptions, own Own, h messages.Harness, daemon []string) []string {
	differing := slices.DeleteFunc(slices.Clone(logins), func(name string) bool {
		_, added := asked.Env[name]
		_, configured := h.Env[name]
		return added || configured || config.Getenv(asked.MakerEnv, name) == config.Getenv(daemon, name)
	})
	if len(own.Maker) > 0 || len(asked.MakerEnv) == 0 || len(differing) == 0 {
		return nil
	}
	return []string{"the chat has the daemon's environment, which differs from yours in " + strings.Join(differing, ", ") +
		"; to give it yours, use --env NAME or --inherit-env"}
}

// Package mail is what the daemon's actors share: the messages between them, and the
// settings they are born with. Nothing here is changed once it has been sent.
package mail

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path/filepath"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Setup is fixed for the life of a daemon.
type Setup struct {
	Home, Socket string
	// Env is the environment that agents start from.
	Env []string
	// PreferMakerEnv gives a chat its maker's instead.
	PreferMakerEnv bool
	Store          store.Store
	Config         config.Source
	// Settings are those read at the start. They serve existing chats while the file is broken.
	Settings config.Settings
	Launcher proc.Launcher
	// KeeperCommand starts a keeper, and RestartCommand the daemon's successor. Either may be empty.
	KeeperCommand, RestartCommand []string
	// Secret signs caller tokens. It passes from one daemon to the next for as long as a keeper lives.
	Secret []byte
	// Instance tells this daemon from those before and after it, which may have its pid.
	Instance string
	// Survivors are the agents that keepers had at the start, by chat.
	Survivors  map[string][]Survivor
	Log        zerolog.Logger
	Middleware []actor.ReceiverMiddleware
	// Agents run in this process, by the id of their harness.
	Agents map[string]Agent
	// Root is set by the root actor, before it has children.
	Root *actor.PID

	chat string
}

// Agent is the function of an agent that runs in this process. spec is what its program would have been started with.
type Agent func(ctx context.Context, chatID string, spec proc.Spec, stdin io.Reader, stdout io.Writer) error

// Props makes one of the daemon's actors.
func (s *Setup) Props(role string, produce actor.Producer, options ...actor.PropsOption) *actor.Props {
	tree := supervision.Tree{Log: s.Log, Middleware: s.Middleware, Root: s.Root}
	return tree.Props(supervision.Identity{Role: role, Chat: s.chat}, produce, options...)
}

// ForChat is the setup of one chat's actors.
func (s *Setup) ForChat(id string) *Setup {
	own := *s
	own.chat = id
	return &own
}

// FormerNames are those that chats once had.
func (s *Setup) FormerNames() store.FormerNames {
	return store.FormerNames(filepath.Join(s.Home, "former-names"))
}

// EndedWorkflows is the file of the workflow index.
func (s *Setup) EndedWorkflows() string { return filepath.Join(s.Home, "workflows.json") }

// CallerToken proves that a connection comes from inside a chat.
func (s *Setup) CallerToken(chatID string) string {
	mac := hmac.New(sha256.New, s.Secret)
	mac.Write([]byte("acpmux-caller-session-v1\x00" + chatID))
	return hex.EncodeToString(mac.Sum(nil))
}

// AgentGrace is as the config has it now, or while that is broken as it was at the start.
func (s *Setup) AgentGrace() time.Duration {
	if settings, _, err := s.Config.Load(); err == nil {
		return settings.AgentGrace
	}
	return s.Settings.AgentGrace
}

// Lineage is the same for the daemons that have passed agents on to each other.
func (s *Setup) Lineage() string {
	sum := sha256.Sum256(s.Secret)
	return hex.EncodeToString(sum[:8])
}

// Restarts is how a failed actor is replaced.
func Restarts() supervision.Policy {
	return supervision.Policy{Budget: 10, Window: 10 * time.Second, Backoff: 10 * time.Millisecond, MaxBackoff: time.Second}
}

// Package config combines config.json, the agents on PATH and a host's overrides into settings.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Settings are what the daemon runs chats with.
type Settings struct {
	Harnesses map[string]messages.Harness
	// DefaultHarness is an id or a family.
	DefaultHarness    string
	PermissionPolicy  messages.Policy
	AgentStartTimeout time.Duration
	CancelTimeout     time.Duration
	// AgentIdleTimeout is 0 for never. In [Source.Override], where 0 is unset, never is any negative value.
	AgentIdleTimeout time.Duration
	// AgentGrace is how long agents wait for the next daemon. In an override, no time at all is any negative value.
	AgentGrace time.Duration
	// WebSocket is read at the start only. Of an override, Listen counts.
	WebSocket WebSocket
	// WebRoots are where a client with web rights may make chats, besides the folders of existing ones.
	WebRoots []string
	// MaxAgents bounds the live agents, and MaxConnections the clients of each listener. Neither has an override.
	MaxAgents, MaxConnections int
	// Metrics has the page's listener serve metrics and profiles. It has no override.
	Metrics bool
	// Fleet is read at the start only.
	Fleet Fleet

	// DailyBudgetUSD bounds what all chats spend in one local day. 0 is no bound.
	DailyBudgetUSD float64
	// OnLimit holds for the chats that have no choice of their own.
	OnLimit messages.OnLimit
	// QuotaReserve is the share of each window that background chats leave alone.
	QuotaReserve float64
	// StallTimeout is how long a turn is silent before it counts as stalled. 0 is never.
	StallTimeout time.Duration
	Notify       []Target

	// AgentTools makes every new chat a lead.
	AgentTools bool
	// MaxHelpers bounds the helpers of one lead, and MaxTeamDepth the levels of helpers below the first lead.
	MaxHelpers, MaxTeamDepth int
	// LoopMessages answers of agents to one another, in a row and within LoopWindow, are a loop. 0 is never.
	LoopMessages int
	LoopWindow   time.Duration
}

// Source is where settings come from.
type Source struct {
	// Home holds config.json, which is optional.
	Home string
	// Env is the environment whose PATH is searched for agents.
	Env []string
	// Override's non-zero fields win over the file's, and its harnesses are added.
	Override Settings
	// DemoCommand is the demo harness's Argv. Empty means that it runs in the daemon's process.
	DemoCommand []string
}

// Load reads the settings anew. With an error it returns the settings that hold without the file.
func (s Source) Load() (settings Settings, warnings []string, err error) {
	path := filepath.Join(s.Home, "config.json")
	// Lstat, so that a link to nowhere is reported.
	if _, err := os.Lstat(path); s.Home == "" || errors.Is(err, fs.ErrNotExist) {
		return s.overridden(s.defaults()), nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return s.overridden(s.defaults()), nil, err
	}
	d := decoder{settings: s.defaults()}
	d.file(data)
	settings = s.overridden(d.settings)
	d.checkReferences(settings)
	for _, warning := range d.warnings {
		warnings = append(warnings, path+": "+warning)
	}
	if d.err != nil {
		return s.overridden(s.defaults()), warnings, fmt.Errorf("%s: %w", path, d.err)
	}
	return settings, warnings, nil
}

func (s Source) defaults() Settings {
	harnesses := map[string]messages.Harness{Demo: {
		Kind: messages.KindClaude, Family: Demo, Argv: append([]string{}, s.DemoCommand...),
		Description: "A scripted agent that needs no account",
	}}
	if program := s.lookPath(claude); program != "" {
		harnesses[claude] = messages.Harness{Kind: messages.KindClaude, Argv: []string{program}, Description: "Claude Code"}
	}
	for _, known := range knownAgents() {
		if program := s.lookPath(known.program); program != "" {
			harnesses[known.id] = messages.Harness{Kind: messages.KindACP, Family: known.id, Argv: append([]string{program}, known.args...), Description: known.name}
		}
	}
	return Settings{
		Harnesses:         harnesses,
		DefaultHarness:    claude,
		PermissionPolicy:  messages.PolicyAsk,
		AgentStartTimeout: 90 * time.Second,
		CancelTimeout:     10 * time.Second,
		AgentIdleTimeout:  30 * time.Minute,
		AgentGrace:        3 * time.Second,
		OnLimit:           messages.OnLimitFail,
		StallTimeout:      10 * time.Minute,
		MaxHelpers:        10,
		MaxTeamDepth:      3,
		LoopMessages:      20,
		LoopWindow:        10 * time.Minute,
		MaxAgents:         defaultMaxAgents,
		MaxConnections:    defaultMaxConnections,
	}
}

func (s Source) overridden(base Settings) Settings {
	over := s.Override
	harnesses := maps.Clone(base.Harnesses)
	maps.Copy(harnesses, over.Harnesses)
	for id, h := range harnesses {
		harnesses[id] = complete(h)
	}
	base.WebSocket.Listen = cmp.Or(over.WebSocket.Listen, base.WebSocket.Listen)
	base.Harnesses = harnesses
	base.DefaultHarness = cmp.Or(over.DefaultHarness, base.DefaultHarness)
	base.PermissionPolicy = cmp.Or(over.PermissionPolicy, base.PermissionPolicy)
	base.AgentStartTimeout = cmp.Or(over.AgentStartTimeout, base.AgentStartTimeout)
	base.CancelTimeout = cmp.Or(over.CancelTimeout, base.CancelTimeout)
	base.AgentIdleTimeout = max(0, cmp.Or(over.AgentIdleTimeout, base.AgentIdleTimeout))
	base.AgentGrace = max(0, cmp.Or(over.AgentGrace, base.AgentGrace))
	return base
}

// lookPath is exec.LookPath on Env. It passes over relative folders, which would depend on a chat's cwd.
func (s Source) lookPath(name string) string {
	for _, dir := range filepath.SplitList(Getenv(s.Env, "PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		program := filepath.Join(dir, name)
		if info, err := os.Stat(program); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return program
		}
	}
	return ""
}

// Getenv looks a variable up in an environment, where the last entry wins.
func Getenv(env []string, key string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, key+"="); ok {
			return value
		}
	}
	return ""
}

// ExpandHome replaces a leading ~/ with the HOME of an environment.
func ExpandHome(path string, env []string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(Getenv(env, "HOME"), rest)
	}
	return path
}

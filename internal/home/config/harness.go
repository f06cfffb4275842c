package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Each of these is both a harness and a family.
const (
	claude = "claude"
	Demo   = "demo"
)

// DemoAgent is the command of our own program that runs the demo agent.
const DemoAgent = "demo-agent"

const (
	modelVariable = "${model}"
	installClaude = "Install Claude Code with `npm install -g @anthropic-ai/claude-code`, " +
		"or try the scripted agent with `-m demo`."
)

// Resolve finds a harness by id, or else by family. "" is the default harness.
func (s Settings) Resolve(idOrFamily string) (id string, h messages.Harness, err *messages.Error) {
	want := cmp.Or(idOrFamily, s.DefaultHarness, claude)
	if h, ok := s.Harnesses[want]; ok {
		return want, complete(h), nil
	}
	known := slices.Sorted(maps.Keys(s.Harnesses))
	for _, id := range append([]string{s.DefaultHarness}, known...) {
		if h, ok := s.Harnesses[id]; ok && complete(h).Family == want {
			return id, complete(h), nil
		}
	}
	if hint := installHintFor(want); hint != "" {
		return "", messages.Harness{}, &messages.Error{
			Code:    messages.CodeRefused,
			Message: programOf(want) + " is not on the daemon's PATH. " + hint,
			Data:    map[string]any{"reason": "agent_spawn_failed", "harness": want},
		}
	}
	return "", messages.Harness{}, &messages.Error{
		Code:    messages.CodeInvalidParams,
		Message: fmt.Sprintf("unknown harness %.80q; the known ones are %s", want, strings.Join(known, ", ")),
		Data:    map[string]any{"reason": "unknown_harness", "known": known},
	}
}

// List describes the harnesses for a client.
func (s Settings) List() messages.HarnessList {
	defaultID, _, _ := s.Resolve("")
	list := messages.HarnessList{
		Harnesses:      map[string]messages.Harness{},
		DefaultHarness: cmp.Or(defaultID, s.DefaultHarness),
		Families:       map[string][]string{},
		Defaults:       messages.Defaults{Policy: s.PermissionPolicy, Lead: s.AgentTools},
	}
	for _, id := range slices.Sorted(maps.Keys(s.Harnesses)) {
		h := complete(s.Harnesses[id])
		list.Harnesses[id] = h
		list.Families[h.Family] = append(list.Families[h.Family], id)
	}
	return list
}

// complete fills in Kind and Family.
func complete(h messages.Harness) messages.Harness {
	h.Kind = cmp.Or(h.Kind, messages.KindACP)
	if h.Family == "" {
		h.Family = familyOf(h)
	}
	return h
}

// familyOf looks at every word, since the agent may follow a runner such as npx or env.
func familyOf(h messages.Harness) string {
	if slices.Contains(h.Argv, DemoAgent) {
		return Demo
	}
	if h.Kind == messages.KindClaude {
		return claude
	}
	if len(h.Argv) == 0 {
		return h.Kind
	}
	for _, word := range h.Argv {
		for _, family := range []string{claude, "codex", "gemini", "opencode"} {
			if strings.HasPrefix(filepath.Base(word), family) {
				return family
			}
		}
	}
	return filepath.Base(h.Argv[0])
}

// Expand returns a harness's command, and its additions to the environment as sorted NAME=value.
// It replaces ${cwd}, ${home}, ${model} and a leading ~/. What it puts in is not expanded again.
func Expand(h messages.Harness, cwd, userHome, model string) (argv, env []string) {
	replacer := strings.NewReplacer("${cwd}", cwd, "${home}", userHome, modelVariable, model)
	expand := func(value string) string {
		if strings.HasPrefix(value, "~/") {
			value = "${home}" + value[1:]
		}
		return replacer.Replace(value)
	}
	for _, word := range h.Argv {
		argv = append(argv, expand(word))
	}
	for _, name := range slices.Sorted(maps.Keys(h.Env)) {
		env = append(env, name+"="+expand(h.Env[name]))
	}
	return argv, env
}

// UsesModel reports whether the model is part of the harness's command or environment,
// so that a change of model needs a new process.
func UsesModel(h messages.Harness) bool {
	values := slices.AppendSeq(slices.Clone(h.Argv), maps.Values(h.Env))
	return slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, modelVariable) })
}

// InstallHint is a sentence on what to do when a harness's program is missing.
func InstallHint(h messages.Harness) string {
	ids := []string{claude}
	for _, known := range knownAgents() {
		ids = append(ids, known.id)
	}
	for _, id := range ids {
		if len(h.Argv) > 0 && filepath.Base(h.Argv[0]) == programOf(id) {
			return installHintFor(id)
		}
	}
	return "Install the program or correct the harness's argv in config.json, or try the scripted agent with `-m demo`."
}

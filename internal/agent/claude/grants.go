package claude

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// grant is a change to what Claude Code may do unasked.
type grant struct {
	Type        string    `json:"type"`
	Rules       jsonx.Raw `json:"rules,omitzero"`
	Behavior    string    `json:"behavior,omitzero"`
	Directories []string  `json:"directories,omitzero"`
	Mode        string    `json:"mode,omitzero"`
	Destination string    `json:"destination"`
}

// inMemory is the one destination of a grant that is not a settings file.
const inMemory = "session"

func acceptEdits() grant { return grant{Type: "setMode", Mode: "acceptEdits", Destination: inMemory} }

// grantsFor picks the narrowest of Claude Code's suggestions, and names the choice.
// The name is empty if there is nothing that it would remember.
func grantsFor(suggestions []grant) (grants []grant, name string) {
	var rules, edits bool
	for _, g := range suggestions {
		g.Destination = inMemory
		switch {
		case g.Type == "addRules" && g.Behavior == "allow":
			grants, rules = append(grants, g), true
		case g.Type == "addDirectories":
			grants = append(grants, g)
		case g.Type == "setMode" && g.Mode == "acceptEdits":
			edits = true
		}
	}
	switch {
	case edits && !rules:
		return append(grants, acceptEdits()), "Allow all edits in this chat"
	case len(grants) > 0:
		return grants, "Allow, and don't ask again"
	}
	return nil, ""
}

func setsMode(g grant) bool { return g.Type == "setMode" }

// toKeep is what the chat has to remember of some grants. It keeps the mode anyway.
func toKeep(grants []grant) (kept []record.Grant) {
	escape := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)
	for _, g := range grants {
		for _, rule := range lenient[[]struct {
			Tool    string `json:"toolName"`
			Content string `json:"ruleContent"`
		}](g.Rules) {
			title, written := rule.Tool, rule.Tool
			if rule.Content != "" {
				title, written = title+"("+rule.Content+")", written+"("+escape.Replace(rule.Content)+")"
			}
			kept = append(kept, record.Grant{Grant: record.GrantFor(title, "rule", written), Rule: written})
		}
		for _, directory := range g.Directories {
			kept = append(kept, record.Grant{Grant: record.GrantFor("Work in "+directory, "directory", directory), Directory: directory})
		}
	}
	return kept
}

func (t *translator) setGrants(grants []record.Grant, out *agent.Output) {
	if t.settings.served {
		t.applyGrants(grants, out)
	}
}

// applyGrants replaces a layer of settings that lives only in the process, beside those of the user's files and flags.
func (t *translator) applyGrants(grants []record.Grant, out *agent.Output) {
	var rules, directories []string
	for _, g := range grants {
		if g.Rule != "" {
			rules = append(rules, g.Rule)
		} else if g.Directory != "" {
			directories = append(directories, g.Directory)
		}
	}
	settings := jsonx.Object{"permissions": jsonx.Object{"allow": rules, "additionalDirectories": directories}}
	t.request(jsonx.Object{"subtype": "apply_flag_settings", "settings": settings}, func(r reply, out *agent.Output) {
		if r.failed() && t.settings.served {
			out.Emit(agent.Note{Text: "Claude Code did not take the chat's grants as they are now, until its next start: " + r.Error})
		}
	}, out)
}

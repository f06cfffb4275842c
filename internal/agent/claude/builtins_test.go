package claude

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	testrig "github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestEveryToolOfTheSDKIsDescribedOrPassedOver(t *testing.T) {
	types := testrig.SDKTypes(t, "sdk-tools.d.ts")
	_, union, _ := strings.Cut(types, "export type ToolInputSchemas =")
	union, _, _ = strings.Cut(union, ";")
	var typed []string
	for _, match := range regexp.MustCompile(`\| (\w+)Input\b`).FindAllStringSubmatch(union, -1) {
		typed = append(typed, match[1])
	}
	ours := slices.Collect(maps.Keys(undescribed))
	for name, tool := range builtIns {
		assert.True(t, tool.kind != "" && tool.title != nil, name)
		if tool.typed == "" {
			continue
		}
		ours = append(ours, tool.typed)
		if _, fields, _ := strings.Cut(types, "export interface "+tool.typed+"Input {"); tool.path != "" {
			fields, _, _ = strings.Cut(fields, "\n}")
			assert.Regexp(t, `\n  `+tool.path+`\??: string`, fields, name)
		}
	}
	assert.ElementsMatch(t, typed, ours)
}

func TestPoliciesShortOfApproveAllApproveOnlyTheseTools(t *testing.T) {
	var approved []string
	for name, tool := range builtIns {
		if !slices.Contains([]string{kindOther, "execute", "switch_mode"}, tool.kind) {
			approved = append(approved, name+":"+tool.kind)
		}
	}
	assert.ElementsMatch(t, strings.Fields(`Read:read Glob:search Grep:search ToolSearch:search WebFetch:fetch WebSearch:fetch
		Agent:think Task:think Write:edit Edit:edit MultiEdit:edit NotebookEdit:edit`), approved)
}

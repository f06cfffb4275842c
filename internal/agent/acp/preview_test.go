package acp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

func TestADiffIsPlacedOnlyWhereItsFileTells(t *testing.T) {
	piece := func(oldText, newText string) edit.Diff { return edit.Piece("/f", oldText, newText) }
	at := func(oldLine, newLine int) edit.Place { return edit.Place{OldLine: oldLine, NewLine: newLine} }
	for name, c := range map[string]struct {
		diffs []edit.Diff
		file  string
		asked bool
		want  []edit.Place
	}{
		"whole, before":          {[]edit.Diff{piece("a\nb\n", "a\nc\n")}, "a\nb\n", true, []edit.Place{at(1, 1)}},
		"whole, after":           {[]edit.Diff{piece("a\nb\n", "a\nc\n")}, "a\nc\n", false, []edit.Place{at(1, 1)}},
		"two pieces, before":     {[]edit.Diff{piece("b", "x\ny"), piece("c", "z")}, "a\nb\nc\n", false, []edit.Place{at(2, 2), at(3, 4)}},
		"two pieces, after":      {[]edit.Diff{piece("b", "x\ny"), piece("c", "z")}, "a\nx\ny\nz\n", false, []edit.Place{at(2, 2), at(3, 4)}},
		"in two places":          {[]edit.Diff{piece("b", "c")}, "b\nb\n", true, []edit.Place{{}}},
		"before or after":        {[]edit.Diff{piece("a", "b")}, "a\nb\n", false, []edit.Place{{}}},
		"said to be new, and is": {[]edit.Diff{edit.Whole("/f", "a")}, "a", false, []edit.Place{{}}},
		"said to be new, is not": {[]edit.Diff{edit.Whole("/f", "a")}, "b", true, []edit.Place{{Note: notNew}}},
	} {
		var event agent.Event = agent.Update{Kind: record.KindToolCall, Body: jsonx.Must(jsonx.Object{"content": c.diffs})}
		if c.asked {
			var asked agent.PermissionAsked
			asked.Request.ToolCall.Content = jsonx.Must(c.diffs)
			event = asked
		}
		var content jsonx.Raw
		switch shown := Preview(event)(func(string) (string, error) { return c.file, nil }).(type) {
		case agent.Update:
			content = jsonx.Fields(shown.Body)["content"]
		case agent.PermissionAsked:
			content = shown.Request.ToolCall.Content
		}
		for i := range c.diffs {
			c.diffs[i].Meta.Place = c.want[i]
		}
		assert.Equal(t, c.diffs, jsonx.Lenient[[]edit.Diff](content), name)
	}
}

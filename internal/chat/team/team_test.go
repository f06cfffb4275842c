package team_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// nest takes rows as "id lead lead…", of which the first was made last.
func nest(lines ...string) (shown []string) {
	var rows []messages.Summary
	for i, line := range lines {
		ids := strings.Fields(line)
		rows = append(rows, messages.Summary{SessionID: ids[0], Leads: ids[1:], CreatedAt: int64(-i)})
	}
	for _, row := range team.Nest(rows) {
		shown = append(shown, strings.Repeat(".", row.Level)+row.SessionID)
	}
	return shown
}

func TestEveryRowIsNestedOnceWhateverItsLeads(t *testing.T) {
	assert.Equal(t, []string{"lead", ".old", "..low", ".young", "alone"}, nest("low old lead", "alone", "young lead", "old lead", "lead"))
	assert.Equal(t, []string{"lead", ".low", "orphan"}, nest("low deleted lead", "orphan deleted", "lead"))
	assert.Equal(t, []string{"a", ".b", ".c", "own"}, nest("c a b", "a b", "b a", "own own"))
}

func TestALongChainIsNestedAndItsRowsStaySmall(t *testing.T) {
	rows := []messages.Summary{{SessionID: "0", Name: "first"}}
	for i := 1; i < 5000; i++ {
		rows = append(rows, messages.Summary{SessionID: fmt.Sprint(i), Name: "next", Leads: team.Under(&rows[i-1]).Leads})
	}
	last := team.Nest(rows)[len(rows)-1]
	assert.Equal(t, len(rows)-1, last.Level)
	assert.Len(t, last.Leads, 64)
}

func TestAChatDirectsItsTeamAndThoseThatMayDoNoMore(t *testing.T) {
	row := func(id string, policy messages.Policy, mode string, leads ...string) *messages.Summary {
		return &messages.Summary{SessionID: id, Family: "claude", Policy: policy, CurrentModeID: mode, Leads: leads}
	}
	const ask, all = messages.PolicyAsk, messages.PolicyApproveAll
	sender := row("me", ask, "default", "lead")
	for target, may := range map[*messages.Summary]bool{
		row("lead", all, ""): true, row("sibling", all, "", "lead"): true, row("below", all, "", "other", "me"): true, row("equal", ask, ""): true,
		row("looser", all, ""): false, row("in a looser mode", ask, "acceptEdits"): false, row("of another team", all, "", "rival"): false,
	} {
		assert.Equal(t, may, team.MayDirect(sender, target), target.SessionID)
	}
	assert.False(t, team.MayDirect(row("planning", all, "plan"), row("editing", all, "default")))

	codex := &messages.Summary{SessionID: "codex", Family: "codex", Policy: ask, CurrentModeID: "agent"}
	assert.False(t, team.MayDirect(sender, codex))
	assert.True(t, team.MayDirect(row("free", all, "default"), codex))
}

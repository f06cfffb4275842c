package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestSearchListsRowsThatShowOpens(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	older, newer := c.Named("older"), c.Named("newer")
	older.Say("SAY parse**Config**File 設定を読む")
	older.Say("SAY afterwards")
	newer.Say("SAY \x1b[2J reconfigfile")

	found := rig.JSON[messages.Searched](r, "search", "eCONFIGf")
	require.Len(t, found.Matches, 3)
	assert.Equal(t, []any{newer.ID, "newer", older.ID}, []any{found.Matches[0].SessionID, found.Matches[0].Name, found.Matches[2].SessionID})
	listed := r.Run("search", "econfigf", "-n", "1")
	assert.Regexp(t, `^newer\t\d+\t\S+\treply\t␛\[2J reconfigfile\n$`, listed.Stdout)
	assert.Contains(t, listed.Stderr, "and 2 older")
	assert.Equal(t, 2, strings.Count(r.OK("search", "設定", "--cwd", r.Work, "--since", "1h"), "older\t"))

	at := fmt.Sprint(found.Matches[2].Seq)
	assert.Regexp(t, `(?s)^parse\S*Config.*afterwards`, r.OK("show", "older", "--at", at))
	assert.NotContains(t, r.OK("show", "older", "--at", at, "-n", "1"), "afterwards")
	assert.Equal(t, 1, r.Run("show", "older", "--at", "9999").Code)

	none := r.Run("search", "設定", "--cwd", r.Path("elsewhere"), "--json")
	assert.Equal(t, []any{1, `{"matches":[],"total":0}` + "\n", ""}, []any{none.Code, none.Stdout, none.Stderr})
	assert.Equal(t, 1, r.Run("search", "sessionUpdate").Code)
	assert.Equal(t, 2, r.Run("search", "").Code)
}

// Package e2e tests the built binary as its users meet it. Tests named TestClaude* run the real Claude Code.
package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// shaped asserts that got holds at least the JSON that the format gives.
func shaped(t *testing.T, got rig.Value, format string, args ...any) {
	t.Helper()
	want := rig.Decode[rig.Value](t, fmt.Appendf(nil, format, args...))
	assert.True(t, got.Contains(want), "want %s\n got %.2000s", want, got)
}

func values(t *testing.T, records rig.Records) []rig.Value {
	t.Helper()
	return rig.Payloads[rig.Value](t, records)
}

// endings lists how each of a chat's turns ended.
func endings(t *testing.T, chat *rig.Chat) []string {
	t.Helper()
	var statuses []string
	for _, result := range values(t, chat.Log(record.KindTurnResult)) {
		statuses = append(statuses, result.Str("status"))
	}
	return statuses
}

func assertGapless(t *testing.T, records rig.Records) {
	t.Helper()
	for i := 1; i < len(records); i++ {
		if !assert.Equal(t, records[i-1].Seq+1, records[i].Seq, "seq") {
			return
		}
	}
}

// among keeps the items that are one of some names.
func among(items []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !slices.Contains(names, item) })
}

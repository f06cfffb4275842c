package search

import (
	"os"
	"testing"

	"github.com/acpmux-actors/acpmux-actors/internal/base/seeded"
)

func TestMain(m *testing.M) {
	seeded.Fix(seeded.UsualChecks)
	os.Exit(m.Run())
}

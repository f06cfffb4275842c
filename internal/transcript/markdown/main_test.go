package markdown

import (
	"flag"
	"os"
	"testing"
)

// TestMain fixes the seed. -rapid.seed=0 -rapid.checks=5000 explores.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

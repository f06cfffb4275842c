// Package seeded makes a package's property tests repeat from run to run. Only tests import it.
package seeded

import (
	"flag"
	"strconv"
)

// UsualChecks is rapid's own number of cases for each property.
const UsualChecks = 100

// Fix is for TestMain. It comes before the command line is parsed, so -rapid.seed=0 -rapid.checks=5000 still explores.
func Fix(checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

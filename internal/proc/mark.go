package proc

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// markerPrefix starts the environment entry that holds a mark.
const markerPrefix = "ACPMUX_LAUNCH="

// mark is new for each launch, and all that descends from the launch inherits it. It has 19
// digits: 11 random ones that name the launcher's series, and 8 that count its launches.
type mark uint64

const perSeries = 1e8

func newSeries() mark { return (1e10 + rand.N[mark](8e10)) * perSeries }

func (m mark) next() mark     { return m - m%perSeries + (m+1)%perSeries }
func (m mark) series() string { return strconv.FormatUint(uint64(m/perSeries), 10) }
func (m mark) entry() string  { return markerPrefix + strconv.FormatUint(uint64(m), 10) }

// valid rules out every limit that a person would set.
func (m mark) valid() bool { return m >= 1e18 && m < 9e18 }

// WithoutMarker returns env without the entry that ties a process to the agent it
// descends from. Use it, and then [Unmark], to start something that must outlive that agent.
func WithoutMarker(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, markerPrefix)
	})
}

// Unmark cuts the tie that a new process has inherited outside its environment.
func Unmark(pid int) { brand(pid, math.MaxUint64) }

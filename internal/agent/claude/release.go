package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
)

// The release of Claude Code that this translator follows, and the oldest that it is tested with.
const (
	currentVersion = "2.1.358"
	oldestVersion  = "2.1.208"
)

// What Claude Code may offer at the start of a turn.
const (
	sendsNow    = "interrupt_send_now_v1"
	dropsQueued = "interrupt_cancel_queued_v1"
)

// release is what is known of the Claude Code that runs.
type release struct {
	version string
	// old is set for one that gives its version only when it is asked for it.
	old bool
	// capabilities are known once begun is set, by the first turn.
	capabilities []string
	begun        bool
}

func (r *release) offers(capability string) bool { return slices.Contains(r.capabilities, capability) }

func (t *translator) onVersion(r reply, _ *agent.Output) {
	t.release.version = lenient[struct {
		Version string `json:"version"`
	}](r.Response).Version
}

// greeted takes the version in the reply to initialize, if that has one.
func (r *release) greeted(version string) {
	r.old, r.version = version == "" && r.version != "", cmp.Or(version, r.version)
}

// Lacks says what a version of Claude Code cannot do for a chat. It is empty for a current one, and for what is no version.
func Lacks(version string) string {
	const lacks = "a cancel ends running workflows, a steer cannot be sent at once, quick subagents can overshoot a budget, " +
		"and the context is measured seldom, since that calls the API"
	switch {
	case numbersOf(version) == nil || !Before(version, currentVersion):
		return ""
	case Before(oldestVersion, version):
		return "it is older than " + currentVersion + ", and may have the limits of " + oldestVersion + ": " + lacks
	case Before(version, oldestVersion):
		return "it is older than " + oldestVersion + ", the oldest that is known to work, in which " + lacks
	}
	return "unlike in " + currentVersion + ", " + lacks
}

// Before compares two versions of Claude Code. What is no version comes before all.
func Before(version, other string) bool {
	return slices.Compare(numbersOf(version), numbersOf(other)) < 0
}

func numbersOf(version string) (numbers []int) {
	version, _, _ = strings.Cut(version, "-")
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// Package report is what the world of one seed tells the simulator when it ends.
package report

// Report sums up one seed, or many.
type Report struct {
	// Faults counts those that found a victim, by kind.
	Faults map[string]int
	// Work counts what the clients and the agents got done meanwhile.
	Work map[string]int
	// Digest stands for every step of a seed's run, and all that it left in the logs.
	Digest uint64
	// Failures are the promises that were broken, and History is what led to the first.
	Failures, History []string
}

// New makes an empty one.
func New() *Report { return &Report{Faults: map[string]int{}, Work: map[string]int{}} }

// Struck counts the faults of all kinds.
func (r *Report) Struck() (total int) {
	for _, count := range r.Faults {
		total += count
	}
	return total
}

// Add adds the counts of another.
func (r *Report) Add(other *Report) {
	for kind, count := range other.Faults {
		r.Faults[kind] += count
	}
	for kind, count := range other.Work {
		r.Work[kind] += count
	}
}

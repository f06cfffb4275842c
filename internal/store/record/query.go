package record

import "slices"

// Query picks a page of a log.
type Query struct {
	// SessionID is put in each record.
	SessionID string
	// After and Before are exclusive bounds on seq. A Before of 0 is no bound.
	After, Before int64
	// Newest takes the page from the upper end of the range.
	Newest bool
	// Limit and MaxBytes bound the records and their encoded size. 0 is no bound.
	Limit, MaxBytes int
	Kinds           Kinds
}

// Kinds filters records by exact kind or by the groups all, mux, wire and transcript.
// An empty filter passes everything.
type Kinds []string

// Match reports whether a record passes the filter.
func (k Kinds) Match(dir, kind string) bool {
	return len(k) == 0 || slices.ContainsFunc(k, func(want string) bool {
		switch want {
		case "all":
			return true
		case "mux":
			return dir == DirMux
		case "wire":
			return dir != DirMux
		case "transcript":
			return Transcript.Has(dir, kind)
		}
		return want == kind
	})
}

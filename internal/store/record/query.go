package record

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

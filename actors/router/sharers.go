package router

// busySharer names a chat that is at work in the worktree of another, unless that is the caller.
func (r *router) busySharer(id, callerID string) string {
	own := r.rows[id]
	if own == nil || own.Worktree == nil {
		return ""
	}
	for _, row := range r.byAge {
		shares := local(row) && row.Worktree != nil && row.Worktree.Path == own.Worktree.Path
		if shares && row.SessionID != id && row.SessionID != callerID && (row.Turn != nil || row.Workflows > 0) {
			return row.Name
		}
	}
	return ""
}

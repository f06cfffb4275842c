package chat

// worked notes that the chat's folder or its base may have changed, other than by a turn.
func (s *State) worked(at int64) {
	if s.Row.BaseCommit != "" {
		s.Row.WorkedAt = at
	}
}

package term

// Lines are what [Stream.Table] would write to a terminal, one for the header and one for each row.
func (s *Stream) Lines(header []string, rows [][]Span) (lines []Spans) {
	if header != nil {
		rows = withHeader(header, rows)
	}
	for _, line := range s.layout(rows, true) {
		lines = append(lines, line)
	}
	return lines
}

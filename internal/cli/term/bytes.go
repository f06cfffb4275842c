package term

import (
	"io"
	"os"
)

// Verbatim returns a way to write bytes as they are. There is none to a terminal, however dumb.
func (s *Stream) Verbatim() (io.Writer, bool) {
	if f, ok := s.w.(*os.File); ok && isTerminal(f) {
		return nil, false
	}
	return verbatim{s}, true
}

type verbatim struct{ *Stream }

func (v verbatim) Write(data []byte) (int, error) {
	v.console.Rest()
	v.write(string(data))
	if v.err != nil {
		return 0, v.err
	}
	return len(data), nil
}

package draw

import (
	"bytes"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// Patch colours git's patch, which may be written to it in any pieces.
type Patch struct {
	Out *term.Stream

	unfinished []byte
	inHunk     bool
}

func (p *Patch) Write(piece []byte) (int, error) {
	end := bytes.LastIndexByte(piece, '\n') + 1
	if end > 0 {
		var spans []term.Span
		for line := range strings.Lines(string(p.unfinished) + string(piece[:end])) {
			// Without its newline a line keeps its carriage return, which may be all that changed.
			spans = append(spans, p.styleOf(line).Of(visible.Text(line[:len(line)-1])), term.Plain.Of("\n"))
		}
		p.Out.Print(spans...)
		p.unfinished = nil
	}
	p.unfinished = append(p.unfinished, piece[end:]...)
	return len(piece), p.Out.WriteError()
}

func (p *Patch) styleOf(line string) term.Style {
	switch {
	case strings.HasPrefix(line, "@@"):
		p.inHunk = true
		return term.Cyan
	case strings.HasPrefix(line, "diff ") || !p.inHunk:
		p.inHunk = false
		return term.Bold
	}
	return signStyles[line[:1]]
}

package changes

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The bounds on one file's hunks, and on one line of them.
const (
	maxLines     = 10_000
	maxBytes     = 1 << 20
	maxLineBytes = 4 << 10
)

var (
	hunkHeader = lazy.Regexp(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)`)
	errEnough  = errors.New("the rest is not needed")
)

func (l look) hunks(ctx context.Context, request *messages.ReadHunks) (*messages.Hunks, error) {
	if err := l.checkIssued(request.Span); err != nil {
		return nil, err
	}
	args := diffTree(request.Span, []string{"--patch", "--no-renames"}, fromWire(request.Path))
	if request.OldPath != "" {
		args = diffTree(request.Span, []string{"--patch", "--diff-filter=R"}, fromWire(request.OldPath), fromWire(request.Path))
	}
	reader := hunkReader{read: messages.Hunks{Hunks: []messages.Hunk{}}}
	if err := l.repo.Stream(ctx, reader.readAll, args...); err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	return &reader.read, nil
}

// hunkReader numbers the lines of a patch's first file as they come, so that a huge file or line costs no memory.
type hunkReader struct {
	read messages.Hunks
	// header opened the file. One that changes its type has it twice.
	header string
	// hunk is nil between a header and its first hunk.
	hunk             *messages.Hunk
	nextOld, nextNew int
	lines, bytes     int
}

func (h *hunkReader) readAll(patch io.Reader) error {
	for lines := bufio.NewReaderSize(patch, 2*maxLineBytes); ; {
		start, err := lines.ReadSlice('\n')
		line := strings.TrimSuffix(string(start), "\n")
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
		}
		if err != nil {
			return nil // git's exit tells whether this is the end
		}
		if line != "" && !h.take(line) {
			return errEnough
		}
	}
}

// take reports whether more is wanted.
func (h *hunkReader) take(line string) bool {
	switch sign := line[0]; {
	case strings.HasPrefix(line, "diff "):
		first := h.header == "" || h.header == line // other files follow if a folder took this one's name
		h.header, h.hunk = line, nil
		return first
	case sign == '\\' && h.hunk != nil && len(h.hunk.Lines) > 0:
		h.hunk.Lines[len(h.hunk.Lines)-1].NoNewline = true
	case h.lines == maxLines || h.bytes >= maxBytes:
		h.read.Cut = true
		return false
	case sign == '@':
		h.open(line)
	case h.hunk != nil:
		h.add(sign, line[1:])
	}
	return true
}

func (h *hunkReader) open(header string) {
	if parts := hunkHeader().FindStringSubmatch(header); parts != nil {
		h.nextOld, _ = strconv.Atoi(parts[1])
		h.nextNew, _ = strconv.Atoi(parts[2])
		h.read.Hunks = append(h.read.Hunks, messages.Hunk{Heading: parts[3]})
		h.hunk = &h.read.Hunks[len(h.read.Hunks)-1]
	}
}

func (h *hunkReader) add(sign byte, text string) {
	line := messages.ChangedLine{Text: jsonx.Head(text, maxLineBytes), Cut: len(text) > maxLineBytes}
	if sign != '+' {
		line.Old, h.nextOld = h.nextOld, h.nextOld+1
	}
	if sign != '-' {
		line.New, h.nextNew = h.nextNew, h.nextNew+1
	}
	h.hunk.Lines = append(h.hunk.Lines, line)
	h.lines, h.bytes = h.lines+1, h.bytes+len(line.Text)
}

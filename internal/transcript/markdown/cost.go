package markdown

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

const (
	maxSource = 512 << 10
	// maxOpening bounds the marks that open a line, and so the nesting of blocks.
	maxOpening = 64
	// A text may cost baseSteps, and stepsPerByte more for each of its bytes.
	baseSteps, stepsPerByte = 4 << 20, 256
	stepsPerCell            = 512
)

// item opens a list item, and so a new paragraph.
var item = lazy.Regexp(`^[-*+] \S`)

// affordable estimates the work that goldmark does in time quadratic in a paragraph:
// pairing marks, looking for the ends of links, and filling in a table's missing cells.
func affordable(source string) bool {
	if len(source) > maxSource {
		return false
	}
	var steps, marks, links, columns int
	for line := range strings.Lines(source) {
		if strings.Trim(line, " \t\r\n") == "" {
			marks, links, columns = 0, 0, 0
			continue
		}
		if item().MatchString(line) {
			marks, links = 0, 0
		}
		// The marks of a rule, or a row of numbers, nest nothing.
		opening := line[:len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789"))]
		if count(opening, ">", "- ", "+ ", "* ", ". ", ") ", "\t") > maxOpening {
			return false
		}
		more := count(line, "*", "_", "~", "`", "[", "<")
		marks, links = marks+more, links+count(line, "](", "]:")
		pipes := strings.Count(line, "|")
		if strings.Trim(line, " \t\r\n>|:-") == "" {
			columns = max(columns, pipes)
		}
		steps += more*marks + links*len(line) + max(columns-pipes, 0)*stepsPerCell
	}
	return steps <= baseSteps+stepsPerByte*len(source)
}

func count(s string, pieces ...string) (n int) {
	for _, piece := range pieces {
		n += strings.Count(s, piece)
	}
	return n
}

package markdown

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

const (
	maxSource = 512 << 10
	// maxOpening bounds the marks that open a line.
	maxOpening = 64
	// A text may cost baseSteps, and stepsPerByte more for each of its bytes.
	baseSteps, stepsPerByte = 4 << 20, 256
	stepsPerCell            = 512
)

// What a parse allocates, in bytes. FuzzCost holds the parser to these figures.
const (
	maxBytes = 64 << 20
	// goldmark keeps a note for each line and each block that is open there.
	bytesPerLevel = 160
	bytesPerNode  = 1200
	bytesPerWord  = 200
	bytesPerByte  = 32
)

// item opens a list item, and so a new paragraph.
var item = lazy.Regexp(`^[-*+] \S`)

// cost is what a parse may take.
type cost struct{ steps, bytes int }

func affordable(source string) bool {
	if len(source) > maxSource {
		return false
	}
	c := costOf(source)
	return c.steps <= baseSteps+stepsPerByte*len(source) && c.bytes <= maxBytes
}

// costOf estimates memory, and the work that goldmark does in time quadratic in a paragraph:
// pairing marks, looking for the ends of links, and filling in a table's missing cells.
func costOf(source string) cost {
	c := cost{bytes: bytesPerByte * len(source)}
	var marks, links, columns, depth int
	for line := range strings.Lines(source) {
		// The marks of a rule, or a row of numbers, nest nothing.
		opening := line[:len(line)-len(strings.TrimLeft(line, " \t\r\n>-+*.)0123456789"))]
		nested := count(opening, ">", "- ", "+ ", "* ", ". ", ") ", "\t")
		if nested > maxOpening {
			return cost{bytes: maxBytes + 1}
		}
		if strings.Trim(line, " \t\r\n") == "" {
			marks, links, columns = 0, 0, 0
			c.bytes += (depth + 1) * bytesPerLevel
			continue
		}
		// An item is two blocks. To nest further, a line must first go on with each that is open.
		depth = max(depth, min(depth+2*nested+2, len(opening)+3*count(opening, "\t")))
		if opening != "" && item().MatchString(line) {
			marks, links = 0, 0
		}
		of := tally(line)
		more, pipes := of[mark], of[pipe]
		marks, links = marks+more, links+count(line, "](", "]:")
		if strings.Trim(line, " \t\r\n>|:-") == "" {
			columns = max(columns, pipes+1)
		}
		c.steps += more*marks + links*len(line) + max(columns-pipes-1, 0)*stepsPerCell
		nodes := 2 + 2*nested + more + max(columns, pipes) + 2*count(line, "@", "://", "www.")
		c.bytes += (depth+1)*bytesPerLevel + nodes*bytesPerNode + of[gap]*bytesPerWord
	}
	return c
}

// The classes of bytes that cost something. A gap is where goldmark may cut a text.
const (
	mark = iota + 1
	gap
	pipe
)

var classes = [256]uint8{'*': mark, '_': mark, '~': mark, '`': mark, '[': mark, '<': mark, ' ': gap, '\t': gap, '(': gap, '!': gap, ']': gap, '|': pipe}

func tally(line string) (of [pipe + 1]int) {
	for i := range len(line) {
		if class := classes[line[i]]; class != 0 {
			of[class]++
		}
	}
	return of
}

func count(s string, pieces ...string) (n int) {
	for _, piece := range pieces {
		n += strings.Count(s, piece)
	}
	return n
}

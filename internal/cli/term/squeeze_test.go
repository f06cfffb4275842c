package term

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASqueezedTableCutsThenLeavesOutAndKeepsNamesLongest(t *testing.T) {
	columns := []Column{{Title: "NAME", Least: 20}, {Title: "NONE"}, {Title: "PATH", Least: 10, Path: true}, {Title: "TEXT", Least: 6, Spare: 1}}
	row := []Span{{Text: "a-long-name"}, {}, {Text: "/home/我的/src/api"}, {Text: "one\ntwo three"}}
	for width, want := range map[int]string{
		80: "a-long-name|/home/我的/src/api|one two three",
		35: "a-long-name|…/src/api|one two t…",
		30: "a-long-name|…ome/我的/src/api",
		21: "a-long-name|…src/api",
		18: "a-long-…|…src/api",
	} {
		header, rows := Squeeze(columns, [][]Span{row}, width)
		var cells []string
		for _, cell := range rows[0] {
			cells = append(cells, cell.Text)
		}
		assert.Equal(t, want, strings.Join(cells, "|"), width)
		assert.Len(t, header, len(cells))
	}
	assert.Equal(t, "…/acme-bi…", columns[2].cut("~/src/acme-billing-service", 10))
}

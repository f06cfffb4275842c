package term

import (
	"path"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// Column says how a column of a table gives way on a narrow screen.
type Column struct {
	Title string
	// Least is the width to which it is cut before any column is left out. With 0 it is never cut.
	Least int
	// Spare ranks the columns that can be left out, of which the highest goes first. With 0 it stays.
	Spare int
	// Path cuts the beginning of a cell, up to its last element. That is known by its own beginning, and so loses its end.
	Path bool
}

// Squeeze makes rows fit a width, and returns them with their header. A column that is empty in all rows is left out.
func Squeeze(columns []Column, rows [][]Span, width int) (header []string, squeezed [][]Span) {
	whole := make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			if cell.Text != "" {
				whole[i] = max(whole[i], uniseg.StringWidth(Line(cell.Text)), len(columns[i].Title))
			}
		}
	}
	widths := share(columns, whole, width)
	squeezed = make([][]Span, len(rows))
	for i, column := range columns {
		if widths[i] == 0 {
			continue
		}
		header = append(header, Fit(column.Title, widths[i]))
		for r, row := range rows {
			squeezed[r] = append(squeezed[r], row[i].Style.Of(column.cut(Line(row[i].Text), widths[i])))
		}
	}
	return header, squeezed
}

// share gives each column its width, which is 0 for one that is left out.
func share(columns []Column, whole []int, width int) []int {
	const tight, tiniest = 8, 4
	for {
		widths := slices.Clone(whole)
		if shrink(widths, width, func(i int) int { return columns[i].Least }) {
			return widths
		}
		next := -1
		for i, column := range columns {
			if whole[i] > 0 && column.Spare > 0 && (next < 0 || column.Spare > columns[next].Spare) {
				next = i
			}
		}
		if next < 0 {
			// The first column names its row, so it is cut last.
			shrink(widths[1:], width-widths[0]-gutter, func(i int) int { return min(columns[i+1].Least, tight) })
			shrink(widths, width, func(i int) int { return min(columns[i].Least, tight) })
			shrink(widths, width, func(i int) int { return min(columns[i].Least, tiniest) })
			return widths
		}
		whole[next] = 0
	}
}

// shrink takes from the widest column that has room above its floor until all fit, and reports whether they do.
func shrink(widths []int, width int, floor func(column int) int) bool {
	over := -gutter - width
	for _, w := range widths {
		if w > 0 {
			over += w + gutter
		}
	}
	for ; over > 0; over-- {
		widest := -1
		for i, w := range widths {
			if floor(i) > 0 && w > floor(i) && (widest < 0 || w >= widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return false
		}
		widths[widest]--
	}
	return true
}

func (c Column) cut(line string, width int) string {
	over := uniseg.StringWidth(line) - width
	if !c.Path || over <= 0 || !strings.Contains(line, "/") {
		return Fit(line, width)
	}
	if last := "…/" + path.Base(line); uniseg.StringWidth(last) > width {
		return Fit(last, width)
	}
	for state := -1; over >= 0 && line != ""; {
		var taken int
		_, line, taken, state = uniseg.FirstGraphemeClusterInString(line, state)
		over -= taken
	}
	return "…" + line
}

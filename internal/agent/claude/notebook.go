package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
)

// cellEditor compares the source of a notebook's cell, and not the JSON around it.
type cellEditor struct{}

// cellChange is nil in old if the cell's earlier source is not known. A call and its account name their fields alike.
func cellChange(path string, in input, old *string) []edit.Diff {
	cell, source := phrase("cell", in.text("cell_id")), in.text("new_source")
	note := "Changes " + cell
	switch in.text("edit_mode") {
	case "insert":
		note, old = "Adds a cell", new("")
	case "delete":
		note, source = "Deletes "+cell, ""
	}
	if old == nil {
		return []edit.Diff{edit.Piece(path, "", source).Noted(note + ", whose earlier source is not known")}
	}
	return []edit.Diff{edit.Piece(path, *old, source).At(1, 1).Noted(note + ". Lines are counted within it")}
}

func (cellEditor) proposed(u use) []edit.Diff { return cellChange(u.path, u.input, nil) }

func (cellEditor) previewed(u use, read edit.Reader) []edit.Diff {
	notebook, _ := read(u.path) // one that cannot be read has no cell
	return cellChange(u.path, u.input, cellSource(notebook, u.text("cell_id")))
}

func (cellEditor) made(path string, detail input) []edit.Diff {
	old := cmp.Or(lenient[*string](detail["old_source"]), cellSource(detail.text("original_file"), detail.text("cell_id")))
	if old == nil {
		return nil
	}
	return cellChange(path, detail, old)
}

// cellSource finds a cell by its id or, as Claude Code does too, as "cell-" and its index.
func cellSource(notebook, id string) *string {
	cells := lenient[[]input](lenient[input]([]byte(notebook))["cells"])
	i := slices.IndexFunc(cells, func(cell input) bool { return id != "" && cell.text("id") == id })
	if index, err := strconv.Atoi(strings.TrimPrefix(id, "cell-")); i < 0 && err == nil {
		i = index
	}
	if i < 0 || i >= len(cells) {
		return nil
	}
	return new(cells[i].text("source") + strings.Join(lenient[[]string](cells[i]["source"]), ""))
}

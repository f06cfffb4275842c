package team

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Nested is a row of a list in which helpers follow their leads.
type Nested struct {
	messages.Summary
	// Level counts the rows that it is nested under.
	Level int `json:"level"`
}

// Nest puts each row under the nearest of its leads that is among the rows. The trees keep the order of their first rows,
// and the helpers of one lead are oldest first. Every row comes once, also if leads form a circle.
func Nest(rows []messages.Summary) []Nested {
	at := make(map[string]int, len(rows))
	for i := range rows {
		at[rows[i].SessionID] = i
	}
	above, below := map[int]int{}, map[int][]int{}
	for i := range rows {
		for _, id := range rows[i].Leads {
			if lead, listed := at[id]; listed {
				above[i], below[lead] = lead, append(below[lead], i)
				break
			}
		}
	}
	nested, placed := make([]Nested, 0, len(rows)), make([]bool, len(rows))
	var place func(i, level int)
	place = func(i, level int) {
		if placed[i] {
			return
		}
		nested, placed[i] = append(nested, Nested{rows[i], level}), true
		slices.SortStableFunc(below[i], func(a, b int) int { return int(rows[a].CreatedAt - rows[b].CreatedAt) })
		for _, helper := range below[i] {
			place(helper, level+1)
		}
	}
	for i := range rows {
		if !placed[i] {
			place(top(i, above), 0)
		}
	}
	return nested
}

// top climbs from a row until there is none above, or a circle closes.
func top(i int, above map[int]int) int {
	for passed := map[int]bool{}; !passed[i]; {
		lead, has := above[i]
		if !has {
			break
		}
		passed[i], i = true, lead
	}
	return i
}

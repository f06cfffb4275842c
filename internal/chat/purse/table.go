package purse

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Table holds the stakes of the chats that have, or have had, to do with a purse. As JSON it is stored.
type Table struct {
	Chats map[string]*entry `json:"chats,omitempty"`
	// drawn is what other chats have taken from each purse, and lent holds the purses that they draw on. A nil drawn means out of date.
	drawn map[string]float64
	lent  map[string]bool
}

type entry struct {
	Stake
	// GoneUSD is what deleted chats took from its purse.
	GoneUSD float64 `json:"goneUsd,omitzero"`
	// Deleted is set for a purse that has outlived its chat.
	Deleted bool `json:"deleted,omitzero"`
}

// Put takes a chat's latest word, and reports whether that has changed anything.
func (t *Table) Put(id string, stake Stake) bool {
	e := t.Chats[id]
	switch {
	case e == nil && stake.Equal(Stake{}), e != nil && !e.Deleted && stake.Equal(e.Stake):
		return false
	case e == nil:
		if t.Chats == nil {
			t.Chats = map[string]*entry{}
		}
		e = &entry{}
		t.Chats[id] = e
	}
	e.Stake, e.Deleted, t.drawn = stake, false, nil
	return true
}

// Delete forgets a chat but not what it has spent, and reports whether it was known. Its purse lasts while another chat draws on it.
func (t *Table) Delete(id string) bool {
	e := t.Chats[id]
	if e == nil {
		return false
	}
	e.eachDraw(func(from string, usd float64) {
		if purse := t.Chats[from]; purse != nil {
			purse.GoneUSD += usd
		}
	})
	*e = entry{Stake: Stake{Name: e.Name, LimitUSD: e.LimitUSD}, GoneUSD: e.GoneUSD + e.SpentUSD, Deleted: true}
	t.sum()
	maps.DeleteFunc(t.Chats, func(id string, e *entry) bool { return e.Deleted && !t.lent[id] })
	return true
}

func (e *entry) eachDraw(take func(from string, usd float64)) {
	for _, from := range e.DrawsOn {
		take(from, e.SpentUSD)
	}
	for from, usd := range e.Drew {
		take(from, usd)
	}
}

// Lacks reports whether a chat's row tells of a part in purses that the table does not have.
func (t *Table) Lacks(row *messages.Summary) bool {
	e := cmp.Or(t.Chats[row.SessionID], &entry{})
	if e.LimitUSD != row.BudgetUSD || !slices.Equal(e.DrawsOn, row.DrawsOn) {
		return true
	}
	return (e.LimitUSD > 0 || len(e.DrawsOn) > 0) && row.CostUSD != nil && *row.CostUSD > e.SpentUSD
}

// Stakes are those of the chats that exist, by id.
func (t *Table) Stakes() map[string]Stake {
	stakes := map[string]Stake{}
	for id, e := range t.Chats {
		if !e.Deleted {
			stakes[id] = e.Stake
		}
	}
	return stakes
}

// Funds are those of a chat, as far as purses go.
func (t *Table) Funds(id string) Funds {
	own := t.Chats[id]
	if own == nil {
		return Funds{}
	}
	if t.drawn == nil {
		t.sum()
	}
	funds := Funds{OthersUSD: t.drawn[id], Lent: t.lent[id]}
	for _, from := range own.DrawsOn {
		if purse := t.Chats[from]; purse != nil && purse.LimitUSD > 0 {
			others := purse.SpentUSD + t.drawn[from] - own.SpentUSD
			funds.Shared = append(funds.Shared, Shared{ID: from, Name: purse.Name, LimitUSD: purse.LimitUSD, OthersUSD: others, Deleted: purse.Deleted})
		}
	}
	return funds
}

// sum goes in order, so that the same stakes give the same amounts to the last bit.
func (t *Table) sum() {
	t.drawn, t.lent = map[string]float64{}, map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(t.Chats)) {
		t.drawn[id] += t.Chats[id].GoneUSD
		t.Chats[id].eachDraw(func(from string, usd float64) { t.drawn[from] += usd })
		for _, from := range t.Chats[id].DrawsOn {
			t.lent[from] = true
		}
	}
}

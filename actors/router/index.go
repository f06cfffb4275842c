package router

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// index holds the chats' rows, which are replaced and never changed.
type index struct {
	rows map[string]*messages.Summary
	// byAge has the newest row last, where most changes happen.
	byAge []*messages.Summary
	// owners maps names, claimed ones too, to ids. claims maps ids to names not yet published.
	owners, claims map[string]string
	// helpers holds the ids of the rows that have a lead, and unborn the leads of the claims that have no row yet.
	helpers map[string]bool
	unborn  map[string][]string
	// names is handed out, and so is replaced when a name comes or goes. nil means out of date.
	names map[string]string
	// claimEnded is set when a claimed name has been published or given up.
	claimEnded bool
}

func newIndex() *index {
	return &index{
		rows: map[string]*messages.Summary{}, owners: map[string]string{}, claims: map[string]string{},
		helpers: map[string]bool{}, unborn: map[string][]string{},
	}
}

func older(a, b *messages.Summary) int {
	return cmp.Or(cmp.Compare(a.UpdatedAt, b.UpdatedAt), strings.Compare(b.SessionID, a.SessionID))
}

// fill adds many new rows at once.
func (x *index) fill(rows []*messages.Summary) {
	for _, row := range rows {
		x.enter(row)
	}
	x.byAge, x.names = append(x.byAge, rows...), nil
	slices.SortFunc(x.byAge, older)
}

func (x *index) enter(row *messages.Summary) {
	id := row.SessionID
	x.rows[id], x.owners[row.Name] = row, id
	if row.LeadID != "" {
		x.helpers[id] = true
	}
	delete(x.unborn, id)
}

func (x *index) put(row *messages.Summary) {
	id := row.SessionID
	names := x.names
	x.remove(id)
	if names[row.Name] == id {
		x.names = names
	} else {
		x.names = nil
	}
	at, _ := slices.BinarySearchFunc(x.byAge, row, older)
	x.byAge = slices.Insert(x.byAge, at, row)
	x.enter(row)
	if x.claims[id] == row.Name {
		delete(x.claims, id)
		x.claimEnded = true
	}
}

func (x *index) remove(id string) {
	row := x.rows[id]
	if row == nil {
		return
	}
	at, _ := slices.BinarySearchFunc(x.byAge, row, older)
	x.byAge = slices.Delete(x.byAge, at, at+1)
	delete(x.rows, id)
	delete(x.helpers, id)
	x.names = nil
	if x.owners[row.Name] == id {
		delete(x.owners, row.Name)
	}
}

func (x *index) listed() map[string]string {
	if x.names == nil {
		x.names = make(map[string]string, len(x.rows))
		for id, row := range x.rows {
			x.names[row.Name] = id
		}
	}
	return x.names
}

func (x *index) claim(claim *mail.Claim) (string, *messages.Error) {
	name := claim.Name
	if row := x.rows[claim.ID]; name == "" || (row != nil && row.Name == name) {
		return name, nil
	}
	for n := 2; x.owners[name] != ""; n++ {
		if !claim.Numbered {
			return "", rpcerr.Params("name_taken", "another chat is already named %s", name)
		}
		name = fmt.Sprintf("%s-%d", claim.Name, n)
	}
	x.owners[name], x.claims[claim.ID] = claim.ID, name
	if leads := claim.Place.Leads; leads != nil && x.rows[claim.ID] == nil {
		x.unborn[claim.ID] = leads
	}
	return name, nil
}

func (x *index) unclaim(id string) {
	if name, ok := x.claims[id]; ok {
		delete(x.owners, name)
		delete(x.claims, id)
		delete(x.unborn, id)
		x.claimEnded = true
	}
}

// claimed reports whether a name is about to be a chat's.
func (x *index) claimed(name string) bool { return name != "" && x.claims[x.owners[name]] == name }

// resolve finds a chat by its id, its name, or a prefix of either that fits no other. An empty ref finds nothing.
// A name that a chat once had is no prefix: it meant that chat. A helper that is being made is found by its id, so that it can be stopped.
func (x *index) resolve(ref string, former store.FormerNames) (string, *messages.Error) {
	if ref == "" || x.rows[ref] != nil || x.unborn[ref] != nil {
		return ref, nil
	}
	if row := x.rows[x.owners[ref]]; row != nil {
		return row.SessionID, nil
	}
	var id string
	var names []string
	for _, row := range x.rows {
		if (strings.HasPrefix(row.SessionID, ref) || strings.HasPrefix(row.Name, ref)) && fleet.HostOf(row.SessionID) == fleet.HostOf(ref) {
			id, names = row.SessionID, append(names, row.Name)
		}
	}
	switch {
	case len(names) == 0, former.Has(ref):
		return "", rpcerr.NoSession(ref)
	case len(names) == 1:
		return id, nil
	}
	const shown = 20
	count := len(names)
	slices.Sort(names)
	names = names[:min(count, shown)]
	return "", rpcerr.With(rpcerr.Params("ambiguous_session", "%q fits %d chats: %s", ref, count, strings.Join(names, ", ")),
		jsonx.Object{"candidates": names})
}

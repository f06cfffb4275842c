package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	defaultHits = 100
	maxDamaged  = 100
)

// Searched translates a host's hits.
func (v View) Searched(x *messages.Searched) {
	for i := range x.Matches {
		v.Own(&x.Matches[i].SessionID, &x.Matches[i].Name)
	}
	for i := range x.Damaged {
		v.Own(&x.Damaged[i].SessionID, &x.Damaged[i].Name)
	}
}

// HitLimit is how many hits a search lists.
func HitLimit(request *messages.Search) int { return cmp.Or(request.Limit, defaultHits) }

// NewerHit orders hits, newest first.
func NewerHit(a, b messages.Hit) int {
	return cmp.Or(cmp.Compare(b.At, a.At), strings.Compare(a.SessionID, b.SessionID), cmp.Compare(b.Seq, a.Seq))
}

// MergeSearched joins what was found in different chats: by the hosts, or by the readers of one host.
func MergeSearched(request *messages.Search, parts []*messages.Searched, missing Missing) messages.Searched {
	all := messages.Searched{Matches: []messages.Hit{}, Unreachable: missing.Unreachable, Outdated: missing.Outdated}
	for _, part := range parts {
		all.Matches, all.Damaged, all.Total = append(all.Matches, part.Matches...), append(all.Damaged, part.Damaged...), all.Total+part.Total
		if p := part.Progress; p != nil {
			sum := cmp.Or(all.Progress, &messages.Progress{})
			all.Progress = &messages.Progress{Done: sum.Done + p.Done, Total: sum.Total + p.Total}
		}
	}
	slices.SortFunc(all.Matches, NewerHit)
	slices.SortFunc(all.Damaged, func(a, b messages.DamagedChat) int { return strings.Compare(a.Name, b.Name) })
	all.Matches, all.Damaged = all.Matches[:min(len(all.Matches), HitLimit(request))], all.Damaged[:min(len(all.Damaged), maxDamaged)]
	return all
}

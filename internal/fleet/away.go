package fleet

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// MaxAway bounds each list of a [messages.Away].
const MaxAway = 200

func listsOf(x *messages.Away) []*[]messages.AwayChat {
	return []*[]messages.AwayChat{&x.Waiting, &x.Paused, &x.Stalled, &x.Failed, &x.Finished}
}

// Away translates a host's summary.
func (v View) Away(x *messages.Away) {
	for _, list := range listsOf(x) {
		for i := range *list {
			chat := &(*list)[i]
			v.Own(&chat.SessionID, &chat.Name)
			v.budget(chat.Budget)
		}
	}
}

// TrimAway puts the newest first in each list, and cuts it to its bound.
func TrimAway(x *messages.Away) {
	for _, list := range listsOf(x) {
		slices.SortFunc(*list, func(a, b messages.AwayChat) int {
			return cmp.Or(cmp.Compare(b.At, a.At), strings.Compare(a.Name, b.Name))
		})
		kept := min(len(*list), MaxAway)
		x.Omitted += len(*list) - kept
		*list = append([]messages.AwayChat{}, (*list)[:kept]...)
	}
}

// Missing names the hosts that have no part in an answer: those that gave none, and those that do not know the request.
type Missing struct{ Unreachable, Outdated []string }

// MergeUsage joins the hosts' reports, of which the first is this one's.
func MergeUsage(request *messages.GetUsage, parts []*messages.UsageReport, missing Missing) messages.UsageReport {
	all := spend.Merge(request, parts, missing.Unreachable)
	all.Outdated = missing.Outdated
	return all
}

// MergeAway joins the hosts' summaries, of which the first is this one's.
func MergeAway(_ *messages.GetAway, parts []*messages.Away, missing Missing) messages.Away {
	all := messages.Away{Since: parts[0].Since, Unreachable: missing.Unreachable, Outdated: missing.Outdated}
	total := spend.Nothing()
	for _, part := range parts {
		for i, list := range listsOf(part) {
			*listsOf(&all)[i] = append(*listsOf(&all)[i], *list...)
		}
		all.Working, all.Omitted = all.Working+part.Working, all.Omitted+part.Omitted
		total = spend.Sum(total, messages.Spend{CostUSD: part.TotalUSD, Partial: part.Partial || part.TotalUSD == nil})
	}
	all.Partial = total.Partial
	if !total.Partial || spend.Cost(total) > 0 {
		all.TotalUSD = total.CostUSD
	}
	TrimAway(&all)
	return all
}

package spend

import (
	"maps"
	"slices"
	"time"
)

// Spans of time, in milliseconds.
const (
	minute = 60_000
	hour   = 60 * minute
	day    = 24 * hour
)

// grains say how finely spend is kept once it has reached an age, oldest first. Younger spend is kept as it came.
var grains = []struct{ age, grain int64 }{{35 * day, day}, {26 * hour, hour}, {2 * hour, minute}}

// namedFor is how long after its last spend a deleted chat keeps a row of its own.
const namedFor = 35 * day

// formerChats is the name under which those count afterwards. No chat can have it.
const formerChats = "(older deleted chats)"

// Fold adds old entries up into coarser ones, none of which crosses a midnight of the zone. It returns how many remain.
func (b *Book) Fold(now int64, zone *time.Location) int {
	type bucket struct {
		source
		grain, index int64
	}
	named := map[*account]bool{}
	for i := range b.entries {
		if e := &b.entries[i]; !e.chat.deleted || now-e.at < namedFor {
			named[e.chat] = true
		}
	}
	maps.DeleteFunc(b.accounts, func(id string, chat *account) bool { return id != "" && chat.deleted && !named[chat] })
	places, kept := map[bucket]int{}, b.entries[:0]
	for _, e := range b.entries {
		if !named[e.chat] {
			e.chat = b.former()
		}
		if grain := grainAt(now - e.at); grain > 0 {
			_, offset := time.UnixMilli(e.at).In(zone).Zone()
			in := bucket{e.source, grain, (e.at + int64(offset)*1000) / grain}
			if i, ok := places[in]; ok {
				kept[i].at, kept[i].Spend = max(kept[i].at, e.at), Sum(kept[i].Spend, e.Spend)
				continue
			}
			places[in] = len(kept)
		}
		kept = append(kept, e)
	}
	b.entries = slices.Clone(kept)
	return len(kept)
}

func grainAt(age int64) int64 {
	for _, g := range grains {
		if age >= g.age {
			return g.grain
		}
	}
	return 0
}

// former is the account of the deleted chats that no longer have their own.
func (b *Book) former() *account {
	if b.accounts[""] == nil {
		b.accounts[""] = &account{name: formerChats, deleted: true}
	}
	return b.accounts[""]
}

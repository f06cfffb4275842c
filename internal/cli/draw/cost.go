package draw

import "github.com/acpmux-actors/acpmux-actors/internal/transcript"

// Cost is an estimate that may be unknown. A plus sign says that more was spent, at a cost that is not known.
func Cost(usd *float64, partial bool) string {
	switch {
	case usd == nil:
		return "unknown"
	case partial:
		return transcript.Dollars(*usd) + "+"
	}
	return transcript.Dollars(*usd)
}

package claude

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const limitReached = "usage_limit_reached"

// limits is what Claude Code last said of a subscriber's account. It says so only at a change.
type limits struct {
	// near is the window that is almost spent, and met the one that is.
	near string
	met  messages.Limit
}

// allowance is the state of one window. Its reset is in Unix seconds.
type allowance struct {
	Status   string   `json:"status"`
	Used     *float64 `json:"utilization"`
	ResetsAt float64  `json:"resetsAt"`
}

type rateLimit struct {
	Info struct {
		// These two are of the window that matters most.
		allowance
		Window string `json:"rateLimitType"`
		// Overage is set while calls beyond the windows are served and paid for.
		Overage bool                 `json:"isUsingOverage"`
		All     map[string]allowance `json:"unifiedWindows"`
	} `json:"rate_limit_info"`
}

func (a allowance) reset() int64 { return int64(a.ResetsAt * 1000) }

func (f *rateLimit) rejects(a allowance) bool { return a.Status == "rejected" && !f.Info.Overage }

func (f *rateLimit) met() messages.Limit {
	if !f.rejects(f.Info.allowance) {
		return messages.Limit{}
	}
	return messages.Limit{Window: f.Info.Window, ResetsAt: f.Info.reset()}
}

func (f *rateLimit) windows() (windows agent.Windows) {
	all := map[string]allowance{f.Info.Window: f.Info.allowance}
	maps.Copy(all, f.Info.All)
	delete(all, "")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		a := all[name]
		alsoSpent := f.rejects(f.Info.allowance) && a.Used != nil && *a.Used >= 1 // a rejection may name only one of two
		windows = append(windows, messages.UsageWindow{Window: name, Utilization: a.Used, ResetsAt: a.reset(), Rejected: f.rejects(a) || alsoSpent})
	}
	return windows
}

// onRateLimit leaves it to the turn's failure to tell the person of a limit that is reached.
func (t *translator) onRateLimit(f *rateLimit, out *agent.Output) {
	if windows := f.windows(); windows != nil {
		out.Emit(windows)
	}
	near := ""
	if f.Info.Status == "allowed_warning" {
		near = strings.ReplaceAll(cmp.Or(f.Info.Window, "usage"), "_", " ")
	}
	if near != "" && near != t.limits.near {
		text := "The account is near its " + near + " limit"
		if used := f.Info.Used; used != nil && *used > 0 {
			text += fmt.Sprintf(": %.0f%% is used", 100**used)
		}
		t.warn(text, out)
	}
	t.limits = limits{near, f.met()}
}

// noteRefusal reads the details of a failed model call, since a second rejection has no event.
func (l *limits) noteRefusal(params jsonx.Raw) {
	f := lenient[rateLimit](params)
	l.met = cmp.Or(f.met(), l.met)
}

// limitWords are all that tells a usage limit from a key's rate limit in 2.1.208.
var limitWords = lazy.Regexp(`^You've hit your [\w -]{0,30}limit`)

// behind is the usage limit that has failed a turn, if it is one.
func (l *limits) behind(r *result) *messages.Limit {
	worded := lenient[int](r.APIStatus) == agent.StatusTooManyRequests && limitWords().MatchString(r.errorText())
	if !worded && lenient[string](r.APIError) != limitReached {
		return nil
	}
	return new(l.met)
}

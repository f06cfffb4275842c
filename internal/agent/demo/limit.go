package demo

import (
	"cmp"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	language "github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const limitReached = "usage_limit_reached"

// windows are those of the pretended subscription.
var windows = map[string]struct {
	title string
	span  time.Duration
}{
	messages.WindowFiveHour: {"5-hour", 5 * time.Hour},
	messages.WindowSevenDay: {"weekly", 7 * 24 * time.Hour},
}

// limit is a window and its reset. One that has cut a script off is kept beside the conversation.
type limit struct {
	Window   string `json:"window"`
	ResetsAt int64  `json:"resetsAt"` // in Unix seconds
	// Once lets the next try through, though the reset has not come.
	Once bool `json:"once"`
	// Script is the prompt that met it, and Rest the steps that were left.
	Script string   `json:"script"`
	Rest   []string `json:"rest"`
}

func parseLimit(arg string) limit {
	l := limit{Window: messages.WindowFiveHour}
	for word := range strings.FieldsSeq(arg) {
		_, isWindow := windows[word]
		switch at, isTime := strings.CutPrefix(word, "@"); {
		case isWindow:
			l.Window = word
		case word == "once":
			l.Once = true
		case isTime:
			l.ResetsAt, _ = strconv.ParseInt(at, 10, 64) // what is no time gets the default
		default:
			l.ResetsAt = time.Now().Add(seconds(word) + time.Second - 1).Unix()
		}
	}
	l.ResetsAt = cmp.Or(l.ResetsAt, time.Now().Add(windows[l.Window].span).Unix())
	return l
}

func (l limit) lasts() bool { return time.Now().Unix() < l.ResetsAt }

func (a *agent) usageLimit(arg string) {
	switch l := parseLimit(arg); {
	case a.spare:
		a.say("Answered on the spare account.")
	case arg == "":
		a.failTurn(http.StatusTooManyRequests, "You've hit your limit. It resets at 5pm.")
	case l.lasts():
		l.Script, l.Rest = a.turn.prompt.text, a.turn.steps
		a.keepLimit(&l)
		a.reject(l)
	}
}

// meetLimit deals with the limit that an earlier turn met, and reports whether that was the whole turn.
func (a *agent) meetLimit(script string) bool {
	l := a.limit
	if l == nil || a.spare {
		return false
	}
	if l.lasts() && !l.Once {
		a.reject(*l)
		return true
	}
	a.keepLimit(nil)
	a.reportWindow(parseLimit(l.Window), 0.01)
	if !strings.HasPrefix(script, language.GoOnOpening) && script != l.Script {
		return false
	}
	if !a.playSteps(l.Rest) {
		a.say("Done.")
	}
	return true
}

func (a *agent) reject(l limit) {
	a.reportWindow(l, 1)
	a.turn.rejection = object{"status": "rejected", "resetsAt": l.ResetsAt, "rateLimitType": l.Window, "isUsingOverage": false}
	resets := time.Unix(l.ResetsAt, 0).UTC().Format("3:04pm (MST)")
	a.failTurn(http.StatusTooManyRequests, "You've hit your "+windows[l.Window].title+" limit · resets "+resets)
}

func (a *agent) quota(arg string) {
	used, rest := firstWord(arg)
	a.reportWindow(parseLimit(rest), min(amount(used, 0.5), 0.99))
}

func (a *agent) reportWindow(l limit, used float64) {
	info := object{"status": "allowed", "resetsAt": l.ResetsAt, "rateLimitType": l.Window, "isUsingOverage": false}
	switch {
	case used >= 1:
		info["status"] = "rejected"
	case used >= 0.9:
		info["status"], info["utilization"] = "allowed_warning", used
	}
	info["unifiedWindows"] = object{l.Window: object{"utilization": used, "resetsAt": l.ResetsAt, "status": info["status"]}}
	a.emit("rate_limit_event", object{"rate_limit_info": info})
}

func (c *conversation) limitPath() string { return c.path + ".limit" }

func (c *conversation) keptLimit() (l *limit) {
	if data, err := os.ReadFile(c.limitPath()); c.path == "" || err != nil || jsonx.Unmarshal(data, &l) != nil {
		return nil
	}
	return l
}

func (a *agent) keepLimit(l *limit) {
	a.limit = l
	if a.conversation.path == "" {
		return
	}
	if err := replaceFile(a.conversation.limitPath(), jsonx.Must(l)); err != nil {
		a.warn("cannot save the limit: %v", err)
	}
}

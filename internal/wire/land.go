package wire

import (
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func checkLand(r *messages.Land) *messages.Error {
	const longestCheck, longestWait = 16 << 10, 24 * time.Hour
	switch {
	case len(r.Check) > longestCheck:
		return bad("check has %d bytes, over the limit of %d", len(r.Check), longestCheck)
	case strings.Contains(r.Check, "\x00"):
		return bad("check holds a NUL byte")
	case r.Check != "" && strings.TrimSpace(r.Check) == "":
		return bad("check is blank")
	case r.CheckTimeoutMs < 0 || r.CheckTimeoutMs > longestWait.Milliseconds():
		return bad("checkTimeoutMs must be from 0 to %d, which is a day", longestWait.Milliseconds())
	}
	return nil
}

func mayLand(o rights.Origin, r *messages.Land) *messages.Error {
	return o.May(r.Check != "", rights.App, "check.origin_refused", "have a check run")
}

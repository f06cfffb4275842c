package config

import (
	"fmt"
	"math"
	"strconv"

	"github.com/tailscale/hujson"
)

const (
	defaultMaxAgents      = 4096
	defaultMaxConnections = 8192
)

func (d *decoder) limit(f field) int {
	literal, ok := f.value.(hujson.Literal)
	if !ok || literal.Kind() != '0' {
		d.wrongType(f, "a number")
		return 0
	}
	n, _ := strconv.ParseFloat(string(literal), 64) // too large a number reads as infinity
	if n != math.Trunc(n) || n < 1 || n > math.MaxInt32 {
		d.fail(f.key, fmt.Sprintf("must be a whole number from 1 to %d, not %.80s", math.MaxInt32, literal))
		return 0
	}
	return int(n)
}

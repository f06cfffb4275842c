package config

import (
	"fmt"
	"strconv"

	"github.com/tailscale/hujson"
)

const maxDailyBudgetUSD = 1_000_000

func (d *decoder) dollars(f field) float64 {
	return d.number(f, fmt.Sprint("a number of dollars, more than 0 and at most ", maxDailyBudgetUSD), func(n float64) bool { return n > 0 && n <= maxDailyBudgetUSD })
}

func (d *decoder) share(f field) float64 {
	return d.number(f, "a share from 0 to less than 1, such as 0.15", func(n float64) bool { return n >= 0 && n < 1 })
}

func (d *decoder) number(f field, want string, fits func(float64) bool) float64 {
	literal, ok := f.value.(hujson.Literal)
	if !ok || literal.Kind() != '0' {
		d.wrongType(f, want)
		return 0
	}
	n, _ := strconv.ParseFloat(string(literal), 64) // too large a number reads as infinity
	if !fits(n) {
		d.fail(f.key, fmt.Sprintf("must be %s, not %.80s", want, literal))
		return 0
	}
	return n
}

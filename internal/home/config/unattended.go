package config

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/wire"
)

func (d *decoder) dollars(f field) float64 {
	want := fmt.Sprint("a number of dollars, more than 0 and at most ", wire.MaxBudgetUSD)
	return d.number(f, want, want, func(n float64) bool { return n > 0 && n <= wire.MaxBudgetUSD })
}

func (d *decoder) share(f field) float64 {
	const want = "a share from 0 to less than 1, such as 0.15"
	return d.number(f, want, want, func(n float64) bool { return n >= 0 && n < 1 })
}

//go:build linux

package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

type report struct {
	Settings map[string]string `json:"settings"`
	CPUs     int               `json:"cpus"`
	Targets  []*result         `json:"targets"`
	rows     []string
}

type result struct {
	Target  string             `json:"target"`
	Metrics map[string]*metric `json:"metrics"`
	Notes   []string           `json:"notes,omitempty"`
	Errors  []string           `json:"errors,omitempty"`
}

type metric struct {
	Median  float64   `json:"median"`
	Samples []float64 `json:"samples"` // in the order measured
}

func (r *report) add(to *result, name string, value float64) {
	if !slices.Contains(r.rows, name) {
		r.rows = append(r.rows, name)
	}
	if to.Metrics[name] == nil {
		to.Metrics[name] = &metric{}
	}
	m := to.Metrics[name]
	m.Samples = append(m.Samples, value)
	s := slices.Sorted(slices.Values(m.Samples))
	m.Median = (s[(len(s)-1)/2] + s[len(s)/2]) / 2
}

// print shows each median, the range over rounds and the ratio to the relay.
func (r *report) print(out io.Writer) {
	base := &result{}
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for i, t := range r.Targets {
		fmt.Fprintf(w, "\t[%d] %.22s", i+1, t.Target)
		if t.Target == "relay" {
			base = t
		}
	}
	fmt.Fprintln(w)
	for _, name := range r.rows {
		fmt.Fprint(w, name)
		for _, t := range r.Targets {
			m, b := t.Metrics[name], base.Metrics[name]
			if m == nil {
				fmt.Fprint(w, "\t-")
				continue
			}
			fmt.Fprint(w, "\t", short(m.Median))
			if lo, hi := slices.Min(m.Samples), slices.Max(m.Samples); lo != hi {
				fmt.Fprintf(w, " (%s-%s)", short(lo), short(hi))
			}
			if t != base && b != nil && b.Median > 0 && m.Median > 0 {
				fmt.Fprintf(w, " %sx", short(m.Median/b.Median))
			}
		}
		fmt.Fprintln(w)
	}
	w.Flush()
	for i, t := range r.Targets {
		for _, note := range t.Notes {
			fmt.Fprintf(out, "[%d] %s\n", i+1, note)
		}
		for _, err := range t.Errors {
			fmt.Fprintf(out, "[%d] FAILED %s\n", i+1, strings.TrimSpace(err))
		}
	}
}

func short(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.3g", v)
}

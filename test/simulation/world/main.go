// Command world plays one seed on the simulated machine: the daemon, its keepers and agents, clients, and faults.
// Package overlay builds it, and the simulator runs it. It writes a [report.Report] as JSON.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

func main() {
	seed := flag.Uint64("seed", 1, "what everything is drawn from")
	trace := flag.Bool("trace", false, "write every step to stderr")
	flag.Parse()
	w := newWorld(*trace)
	fmt.Fprintln(os.Stderr, machine.Run(*seed, w, func() {
		w.play()
		w.end()
	}))
	os.Exit(2)
}

// end writes the report, and does not return.
func (w *world) end() {
	w.report.Digest = w.story.digest.Sum64()
	if len(w.report.Failures) > 0 {
		w.report.History = w.history()
	}
	if err := json.NewEncoder(os.Stdout).Encode(w.report); err != nil {
		panic(err)
	}
	os.Exit(0)
}

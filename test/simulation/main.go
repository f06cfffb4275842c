// Command simulation runs the daemon, its keepers and agents on a simulated machine under faults, seed after seed.
//
// Each seed is a process of package world, which package overlay builds. docs/reliability.md says what it shows.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
)

func main() {
	var (
		faults = flag.Int("faults", 1_000_000, "how many faults strike in all")
		from   = flag.Uint64("from", 0, "the first seed; 0 picks one")
		seed   = flag.Uint64("seed", 0, "replay this seed alone")
		trace  = flag.Bool("trace", false, "with -seed, print every step and each chat's log")
		bug    = flag.String("bug", "", "plant the bug of this name first, or each in turn with `all`")
	)
	flag.Parse()
	if *from == 0 {
		*from = 1 + rand.Uint64N(1<<40)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := inScratch(func(dir string) error {
		if *bug == "all" {
			return huntAll(ctx, dir, *from, *faults, os.Stdout)
		}
		s, err := build(ctx, dir, *bug)
		switch {
		case err != nil:
			return err
		case *seed != 0:
			return s.replay(ctx, *seed, *trace, os.Stdout)
		}
		return s.simulate(ctx, *from, *faults, os.Stdout)
	})
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func inScratch(work func(dir string) error) error {
	dir, err := os.MkdirTemp("", "simulation")
	if err != nil {
		return err
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/test/simulation/overlay"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/report"
)

// seedPatience ends a world whose goroutines spin or wait for a lock. A seed takes about a second.
const seedPatience = 3 * time.Minute

// simulator runs one build of the world, in which a bug may be planted.
type simulator struct{ program, bug string }

func build(ctx context.Context, scratch, bugName string) (*simulator, error) {
	edits, err := editsOf(bugName)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(scratch, "")
	if err != nil {
		return nil, err
	}
	program, err := overlay.Build(ctx, dir, edits...)
	return &simulator{program, bugName}, err
}

// outcome is that of one seed. It is an error if the seed failed.
type outcome struct {
	*report.Report
	seed uint64
	bug  string
}

func (o *outcome) Error() string {
	const most = 5
	command := fmt.Sprint("make simulate SEED=", o.seed)
	if o.bug != "" {
		command += " BUG=" + o.bug
	}
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d failed:\n", o.seed)
	for _, failure := range o.Failures[:min(len(o.Failures), most)] {
		fmt.Fprintf(&text, "  %.3000s\n", failure)
	}
	fmt.Fprintf(&text, "%s\nTo replay it: %s\nAdd TRACE=1 for every step.", strings.Join(o.History, "\n"), command)
	return text.String()
}

// play runs one seed. trace may be nil.
func (s *simulator) play(ctx context.Context, seed uint64, trace io.Writer) *outcome {
	ctx, cancel := context.WithTimeout(ctx, seedPatience)
	defer cancel()
	var crash bytes.Buffer
	cmd := exec.CommandContext(ctx, s.program, fmt.Sprint("-seed=", seed), fmt.Sprint("-trace=", trace != nil))
	cmd.Env, cmd.Stderr = []string{"GOMAXPROCS=1", "GOGC=off", "TZ=UTC"}, &crash
	if trace != nil {
		cmd.Stderr = trace
	}
	o := &outcome{Report: report.New(), seed: seed, bug: s.bug}
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, o.Report)
	}
	if err != nil {
		o.Failures = []string{fmt.Sprintf("the world ended badly: %v\n%s", err, &crash)}
	}
	return o
}

// sweep plays seeds on all cores until so many faults have struck. It sums them up in order, and stops at the first that fails.
func (s *simulator) sweep(ctx context.Context, from uint64, faults int) (sum *report.Report, seeds int, err error) {
	playing, cancel := context.WithCancel(ctx)
	defer cancel()
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	coming := make(chan chan *outcome, 4*cap(cores)) // a slow seed leaves no core idle
	go func() {
		defer close(coming)
		for seed := from; playing.Err() == nil; seed++ {
			next := make(chan *outcome, 1)
			coming <- next
			cores <- struct{}{}
			go func() {
				next <- s.play(playing, seed, nil)
				<-cores
			}()
		}
	}()
	sum = report.New()
	for next := range coming {
		switch o := <-next; {
		case playing.Err() != nil:
		case len(o.Failures) > 0:
			err = o
			fallthrough
		default:
			sum.Add(o.Report)
			seeds++
			if err != nil || sum.Struck() >= faults {
				cancel()
			}
		}
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return sum, seeds, err
}

func (s *simulator) simulate(ctx context.Context, from uint64, faults int, out io.Writer) error {
	fmt.Fprintf(out, "simulating %d faults, from seed %d\n", faults, from)
	began := time.Now()
	sum, seeds, err := s.sweep(ctx, from, faults)
	printCounts(out, sum)
	fmt.Fprintf(out, "%d faults in %d seeds, in %s\n", sum.Struck(), seeds, time.Since(began).Round(time.Second))
	return err
}

func (s *simulator) replay(ctx context.Context, seed uint64, traced bool, out io.Writer) error {
	var trace io.Writer
	if traced {
		trace = out
	}
	o := s.play(ctx, seed, trace)
	printCounts(out, o.Report)
	fmt.Fprintf(out, "seed %d has the digest %016x\n", seed, o.Digest)
	if len(o.Failures) > 0 {
		return o
	}
	return nil
}

func printCounts(out io.Writer, r *report.Report) {
	for _, counts := range []map[string]int{r.Faults, r.Work} {
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(out, "%10d %s\n", counts[name], name)
		}
		fmt.Fprintln(out)
	}
}

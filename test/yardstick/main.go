//go:build linux

// Command yardstick measures ACP agents from the outside, with a stand-in for
// Claude Code behind them. See README.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const maxChats = 2000

const usageText = `usage: yardstick [flags] TARGET...

Each TARGET is one argument; a COMMAND in it is split on spaces.
  direct                   stream-json straight to the stand-in
  relay                    the same, through a process and a unix socket
  'stdio COMMAND'          ACP on the command's stdin and stdout
  'unix:PATH [COMMAND]'    ACP on a unix socket, served by COMMAND if given
  'cli COMMAND'            one run of COMMAND PROMPT per turn (use --run turn)

`

type options struct {
	turnCount, deltas, size, chats, rate, seconds, rounds, pid int
	timeout                                                    time.Duration
	self, dir, cwd                                             string
	stderr                                                     *os.File
}

func main() {
	var err error
	switch {
	case filepath.Base(os.Args[0]) == "claude" || os.Getenv("YARDSTICK_STANDIN") == "1":
		standin(os.Args[1:])
	case len(os.Args) > 1 && os.Args[1] == "serve-relay":
		err = serveRelay(os.Args[2:])
	default:
		err = drive()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "yardstick:", err)
		os.Exit(1)
	}
}

func drive() error {
	var o options
	bounded := []struct {
		value             *int
		name              string
		def, least, limit int
		help              string
	}{
		{&o.turnCount, "turns", 300, 1, 10_000, "turn: one-delta turns to time"},
		{&o.deltas, "deltas", 100_000, 1, 1_000_000, "stream: deltas to send (stall sends three times as many)"},
		{&o.size, "size", minSize, minSize, 4096, "bytes per delta"},
		{&o.chats, "chats", 200, 1, maxChats, "many: chats streaming at once"},
		{&o.rate, "rate", 50, 1, 1000, "many: deltas per second in each chat"},
		{&o.seconds, "seconds", 10, 1, 60, "many: how long each chat streams"},
		{&o.rounds, "rounds", 1, 1, 20, "times to repeat each scenario, taking the targets in turn"},
		{&o.pid, "pid", 0, 0, 1 << 22, "a daemon that is already running, to count as the last target's host"},
	}
	for _, b := range bounded {
		flag.IntVar(b.value, b.name, b.def, b.help)
	}
	flag.DurationVar(&o.timeout, "timeout", 2*time.Minute, "limit for one scenario on one target")
	list := flag.String("run", "start,create,turn,stream,many", "scenarios; also bigreply,bigprompt,stall,kill")
	asJSON := flag.Bool("json", false, "print JSON, and the table on stderr")
	verbose := flag.Bool("verbose", false, "show progress and the hosts' stderr")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usageText); flag.PrintDefaults() }
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	for _, b := range bounded {
		if *b.value < b.least || *b.value > b.limit {
			return fmt.Errorf("--%s must be from %d to %d", b.name, b.least, b.limit)
		}
	}
	if 3*o.deltas*o.size > maxReply || o.chats*o.rate*o.seconds > 5e6 {
		return errors.New("too much to send: lower --deltas, --size, --chats, --rate or --seconds")
	}
	if o.pid != 0 && len(tree([]int{o.pid}, nil)) == 0 {
		return fmt.Errorf("no process %d", o.pid)
	}
	names := strings.Split(*list, ",")
	for _, name := range names {
		if scenarios[name] == nil {
			return fmt.Errorf("no scenario %q", name)
		}
	}
	rep := &report{Settings: map[string]string{}, CPUs: runtime.NumCPU()}
	flag.VisitAll(func(f *flag.Flag) { rep.Settings[f.Name] = f.Value.String() })
	var targets []target
	for _, arg := range flag.Args() {
		t, err := parseTarget(arg)
		if err != nil {
			return err
		}
		targets = append(targets, t)
		rep.Targets = append(rep.Targets, &result{Target: arg, Metrics: map[string]*metric{}})
	}

	err := o.prepare(*verbose)
	defer os.RemoveAll(o.dir)
	if err != nil {
		return err
	}
	adoptOrphans()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	for _, name := range names {
		rounds := o.rounds
		if name == "start" {
			rounds *= 5 // one sample each
		}
		for i := 0; i < rounds*len(targets) && ctx.Err() == nil; i++ {
			n, own := i%len(targets), o
			if n < len(targets)-1 {
				own.pid = 0
			}
			if *verbose {
				fmt.Fprintf(os.Stderr, "yardstick: %s on %s\n", name, rep.Targets[n].Target)
			}
			measureInto(ctx, rep, n, targets[n], name, &own)
		}
	}

	if *asJSON {
		rep.print(os.Stderr)
		enc := json.NewEncoder(os.Stdout)
		enc.SetIndent("", "  ")
		err = enc.Encode(rep)
	} else {
		rep.print(os.Stdout)
	}
	if slices.ContainsFunc(rep.Targets, func(r *result) bool { return len(r.Errors) > 0 }) {
		return errors.New("a scenario failed")
	}
	return errors.Join(err, ctx.Err())
}

func measureInto(ctx context.Context, rep *report, n int, t target, scenario string, o *options) {
	res := rep.Targets[n]
	record := func(list *[]string, text string) {
		if text = scenario + ": " + text; !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	hasHost := t.kind == "relay" || len(t.command) > 0 || o.pid != 0
	r := &run{options: o, ctx: ctx,
		note: func(format string, args ...any) { record(&res.Notes, fmt.Sprintf(format, args...)) },
		put: func(name string, value float64) {
			if hasHost || !strings.HasPrefix(name, "host_") {
				rep.add(res, scenario+"."+name, value)
			}
		},
	}
	runtime.GC()
	if err := r.measure(t, scenario); err != nil {
		record(&res.Errors, err.Error())
	}
}

// prepare makes a scratch directory, and points every host it starts at the stand-in.
func (o *options) prepare(verbose bool) (err error) {
	if o.self, err = os.Executable(); err != nil {
		return err
	}
	if o.dir, err = os.MkdirTemp("", "yardstick"); err != nil {
		return err
	}
	o.stderr = os.Stderr
	if !verbose {
		o.stderr, err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	o.cwd = filepath.Join(o.dir, "work")
	bin := filepath.Join(o.dir, "bin")
	claude := filepath.Join(bin, "claude")
	return errors.Join(err, os.Mkdir(o.cwd, 0o700), os.Mkdir(bin, 0o700), os.Symlink(o.self, claude),
		os.Setenv("CLAUDE_CODE_EXECUTABLE", claude), os.Setenv("PATH", bin+":"+os.Getenv("PATH")))
}

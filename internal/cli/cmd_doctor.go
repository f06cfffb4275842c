package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/actors/harness"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/claude"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The verdicts of a check.
const (
	verdictOK   = "ok"
	verdictWarn = "warn"
	verdictFail = "fail"
)

type check struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Message string `json:"message"`
}

// doctor collects checks. It greets each ACP agent, asks Claude Code for its version, and starts neither the daemon nor a chat.
type doctor struct {
	*app
	checks []check
}

func (d *doctor) add(verdict, name, format string, args ...any) {
	d.checks = append(d.checks, check{name, verdict, fmt.Sprintf(format, args...)})
}

func (a *app) doctorCommand() *cobra.Command {
	return a.command("doctor", "Say what is missing or wrong; exit 1 if anything is", 0, 0, func(ctx context.Context, _ []string) error {
		d := &doctor{app: a}
		if dir, socket, err := home.Resolve(a.getenv); err != nil {
			d.add(verdictFail, "home", "%v", err)
		} else {
			d.checkHome(dir)
			settings := d.checkConfig(dir)
			d.checkHarnesses(ctx, settings)
			d.checkGit(ctx)
			d.checkDailyBudget(settings)
			d.checkTargets(ctx, dir, settings, d.checkDaemon(ctx, socket, settings))
		}
		return d.print()
	})
}

func (d *doctor) print() error {
	healthy := !slices.ContainsFunc(d.checks, func(c check) bool { return c.Status == verdictFail })
	if d.json {
		if err := d.printJSON(jsonx.Object{"ok": healthy, "checks": d.checks}); err != nil {
			return err
		}
	} else {
		styles := map[string]term.Style{verdictOK: term.Green, verdictWarn: term.Yellow, verdictFail: term.Red}
		var rows [][]term.Span
		for _, c := range d.checks {
			rows = append(rows, []term.Span{styles[c.Status].Of(c.Status), term.Bold.Of(c.Name), term.Plain.Of(c.Message)})
		}
		d.Out.Fields(rows)
	}
	if !healthy {
		return exitWith(exitRuntime)
	}
	return nil
}

func (d *doctor) checkHome(dir string) {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		d.add(verdictOK, "home", "%s will be created", d.path(dir))
		return
	}
	if err == nil {
		err = tryWriting(dir)
	}
	switch {
	case err != nil:
		d.add(verdictFail, "home", "chats cannot be stored: %v", err)
	case info.Mode().Perm()&0o077 != 0:
		d.add(verdictWarn, "home", "other users can look into it; run: chmod 700 %s", dir)
	default:
		d.add(verdictOK, "home", "%s", d.path(dir))
	}
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, 4096))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func (d *doctor) checkConfig(dir string) config.Settings {
	path := filepath.Join(dir, "config.json")
	settings, warnings, err := config.Source{Home: dir, Env: d.env}.Load()
	_, absent := os.Stat(path)
	switch {
	case err != nil:
		d.add(verdictFail, "config", "%v", err)
	case absent != nil:
		d.add(verdictOK, "config", "none, and none is needed")
	case len(warnings) == 0:
		d.add(verdictOK, "config", "%s", d.path(path))
	}
	for _, warning := range warnings {
		d.add(verdictWarn, "config", "%s", warning)
	}
	return settings
}

// checkHarnesses fails for the default harness, and only warns of the others.
func (d *doctor) checkHarnesses(ctx context.Context, settings config.Settings) {
	defaultID, _, missing := settings.Resolve("")
	switch {
	case missing == nil:
	case missing.Reason() == "agent_spawn_failed":
		d.add(verdictFail, settings.DefaultHarness, "%s", missing.Message)
	default:
		d.add(verdictFail, "default harness", "%v", missing)
	}
	launcher := proc.NewLauncher()
	defer func() { _ = launcher.Close() }()
	limit := min(settings.AgentStartTimeout, greetingTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not answer within %s", limit))
	defer cancel()
	var results []chan check
	for _, id := range slices.Sorted(maps.Keys(settings.Harnesses)) {
		result := make(chan check, 1)
		results = append(results, result)
		go func() {
			switch found, err := d.tryHarness(ctx, launcher, settings.Harnesses[id]); {
			case err == nil:
				result <- check{id, verdictOK, found}
			case id == defaultID && !errors.Is(err, errOutdated):
				result <- check{id, verdictFail, err.Error()}
			default:
				result <- check{id, verdictWarn, err.Error()}
			}
		}()
	}
	for _, result := range results {
		d.checks = append(d.checks, <-result)
	}
}

// greetingTimeout bounds the wait for all agents together.
const greetingTimeout = 30 * time.Second

func (d *doctor) tryHarness(ctx context.Context, launcher proc.Launcher, h messages.Harness) (string, error) {
	if len(h.Argv) == 0 {
		return "built in", nil
	}
	argv, env := config.Expand(h, ".", d.getenv("HOME"), h.Model)
	path, found := lookPath(argv[0], config.Getenv(slices.Concat(d.env, env), "PATH"))
	if !found {
		return "", fmt.Errorf("cannot run %s. %s", argv[0], config.InstallHint(h))
	}
	if h.Kind != messages.KindACP {
		return d.tryClaude(ctx, path, argv[1:], env)
	}
	name, err := harness.Probe(ctx, launcher, h, ".", d.env)
	if err != nil {
		return "", fmt.Errorf("%s: %w", d.path(path), err)
	}
	return fmt.Sprintf("%s answers as %s", d.path(path), cmp.Or(name, "an ACP agent")), nil
}

var errOutdated = errors.New("update it with: claude update")

// tryClaude finds no fault with a program that gives no version, which may be a wrapper.
func (d *doctor) tryClaude(ctx context.Context, path string, args, env []string) (string, error) {
	cmd := exec.CommandContext(ctx, path, slices.Concat(args, []string{"--version"})...)
	cmd.Env, cmd.WaitDelay = slices.Concat(d.env, env), time.Second
	said, _ := cmd.Output()
	number, isClaude := strings.CutSuffix(strings.TrimSpace(string(said)), " (Claude Code)")
	if !isClaude {
		return d.path(path), nil
	}
	found := d.path(path) + " is Claude Code " + number
	if lacks := claude.Lacks(number); lacks != "" {
		return "", fmt.Errorf("%s: %s; %w", found, lacks, errOutdated)
	}
	return found, nil
}

func lookPath(name, searchPath string) (string, bool) {
	dirs := slices.DeleteFunc(filepath.SplitList(searchPath), func(dir string) bool { return !filepath.IsAbs(dir) })
	if strings.Contains(name, "/") {
		path, err := exec.LookPath(name)
		return path, err == nil
	}
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, true
		}
	}
	return "", false
}

func (d *doctor) checkDaemon(ctx context.Context, socket string, settings config.Settings) (answers bool) {
	err := d.dialHolder(ctx)
	if errors.Is(err, errNoDaemon) {
		if waiting := d.waitingAgents(); waiting != "" {
			d.add(verdictWarn, "daemon", "not running%s", waiting)
		} else {
			d.add(verdictOK, "daemon", "not running; it starts when a command needs it")
		}
		return false
	}
	var status *messages.DaemonStatus
	var chats []messages.Summary
	if err == nil {
		status, err = call[messages.DaemonStatus](ctx, d.app, messages.GetStatus{})
	}
	if err == nil {
		chats, err = d.chats(ctx)
	}
	if err != nil {
		d.add(verdictFail, "daemon", "%v", err)
		return false
	}
	const stop = "; restart it with: " + program + " daemon shutdown"
	upgrade := stop
	if slices.Contains(d.link.first.Info().Daemon.Extensions, messages.Restart{}.Method()) {
		upgrade = "; run: " + program + " daemon restart"
	}
	d.add(verdictOK, "daemon", "pid %d at %s", status.PID, d.path(socket))
	if running := d.link.first.Info().Daemon; running.Version != version.Number || running.Build != version.Build() {
		d.add(verdictWarn, "daemon", "it is %s (%s), and this program is %s (%s)%s", running.Version, running.Build, version.Number, version.Build(), upgrade)
	}
	for _, id := range slices.Sorted(maps.Keys(settings.Harnesses)) {
		if !slices.Contains(status.Harnesses, id) {
			d.add(verdictWarn, "daemon", "its PATH has no %s"+stop, id)
		}
	}
	d.checkWorktrees(status.Home, chats)
	for _, keeper := range status.Keepers {
		if keeper.Fault != "" {
			d.add(verdictWarn, "keeper", "%s", describeKeeper(keeper))
		} else {
			d.add(verdictOK, "keeper", "%s", describeKeeper(keeper))
		}
	}
	for _, chat := range chats {
		if chat.Fault != "" {
			d.add(verdictFail, "chat "+chat.Name, "%s", chat.Fault)
		}
	}
	d.checkFleet(ctx)
	return true
}

// checkFleet fails for this host's own link, and only warns of the other hosts.
func (d *doctor) checkFleet(ctx context.Context) {
	f, err := call[messages.Fleet](ctx, d.app, messages.GetFleet{})
	switch {
	case err != nil, f.Name == "" && f.Fault == "": // an older daemon has been reported above
		return
	case !f.Connected:
		d.add(verdictFail, "fleet", "not connected: %s", cmp.Or(f.Fault, "no server has answered yet"))
		return
	case f.Fault != "":
		d.add(verdictWarn, "fleet", "%s", f.Fault)
	default:
		d.add(verdictOK, "fleet", "connected as %s, with %s", f.Name, draw.Count(len(f.Hosts), "other host"))
	}
	for _, host := range f.Hosts {
		if !host.Reachable {
			d.add(verdictWarn, "host "+host.Name, "unreachable: %s", host.Fault)
		}
	}
}

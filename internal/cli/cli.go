// Package cli is the acpmux-actors command. Each cmd_ file holds one group of commands;
// the other files hold what they share.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/tools"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper"
)

const program = "acpmux-actors"

// process is what a command knows of the world.
type process struct {
	args, env      []string
	stdin          io.Reader
	stdout, stderr io.Writer
}

// app is one run of one command.
type app struct {
	process
	*term.Console
	json bool
	link *link
	// startsDaemon is set for the command whose very purpose that is. Any other starts one on demand.
	startsDaemon bool
}

// Main runs the command of this process and returns its exit code.
func Main() int {
	p := process{args: os.Args[1:], env: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	if len(p.args) > 0 && p.args[0] == config.DemoAgent {
		return demo.Run(context.Background(), p.args[1:], os.Getenv, p.stdin, p.stdout, p.stderr)
	}
	if len(p.args) == 1 && p.args[0] == tools.Command {
		return tools.Main(os.Getenv, p.stderr)
	}
	if len(p.args) == 2 && p.args[0] == keeper.Command {
		return keeper.Main(p.args[1])
	}
	cobra.EnableCommandSorting = false // each list of the help begins with what is needed first
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, proc.StopSignals()...)
	go func() {
		first := <-signals
		signal.Stop(signals) // a second one ends the process at once
		if first == syscall.SIGINT {
			cancel(errInterrupt)
		}
		cancel(nil)
	}()
	return run(ctx, p)
}

func run(ctx context.Context, p process) int {
	a := &app{process: p}
	a.Console = term.NewConsole(p.stdout, p.stderr, p.getenv)
	cmd, err := a.root().ExecuteContextC(ctx)
	if a.link != nil {
		a.link.Close()
	}
	a.Rest()
	a.eraseInterrupt(ctx)
	a.Out.EndLine()
	if err == nil && a.Out.WriteError() != nil {
		err = explain(fmt.Errorf("cannot write the output: %w", a.Out.WriteError()))
	}
	if err == nil {
		return 0
	}
	return a.report(cmd, err)
}

// eraseInterrupt keeps what is said next from following the terminal's echo of Ctrl-C.
func (a *app) eraseInterrupt(ctx context.Context) {
	if errors.Is(context.Cause(ctx), errInterrupt) {
		a.EraseEcho()
	}
}

func (a *app) root() *cobra.Command {
	root := group(program, "Keep coding agents alive as named chats")
	root.Long = `Keep Claude Code and other coding agents alive as named chats.
A chat outlives your shell, its agent's process and the daemon, which starts when needed.

NAME is a chat's name, its id or a unique prefix; @ is the chat a command runs in.
A chat on another machine of the fleet is HOST/NAME.`
	root.Example = `  acpmux-actors new -d -n fix "fix the tests"  start Claude Code on a task
  acpmux-actors attach                         watch and steer all your chats`
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print results and errors as JSON")
	root.SetArgs(append([]string{}, a.args...))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	version := a.versionCommand()
	section("Start here:", a.demoCommand(), a.newCommand(), a.attachCommand(), a.sendCommand(), a.runCommand(),
		a.lsCommand(), a.searchCommand(), a.awayCommand(), a.webCommand(), a.rmCommand())
	section("Talk:", a.execCommand(), a.ensureCommand(), a.queueCommand(), a.withdrawCommand(), a.resumeCommand(), a.waitCommand())
	section("Look:", a.showCommand(), a.lastCommand(), a.historyCommand(), a.findCommand(), a.diffCommand(), a.pendingCommand(), a.workflowsCommand(),
		a.contextCommand(), a.usageCommand(), a.eventsCommand())
	section("Manage chats:", a.sessionCommand(), a.landCommand(), a.archiveCommand(), a.unarchiveCommand(), a.pruneCommand(), a.exportCommand(),
		a.adoptCommand(), a.mcpCommand())
	section("Set up:", a.doctorCommand(), a.daemonCommand(), a.notifyCommand(), a.fleetCommand(), a.acpCommand())
	root.AddCommand(version, a.capabilitiesCommand(), a.readCommand())

	// Cobra's own --version knows nothing of --json, and its help succeeds for any word.
	wantVersion := root.Flags().BoolP("version", "v", false, "print this program's version")
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if *wantVersion {
			return version.RunE(cmd, args)
		}
		return cmd.Help()
	}
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, args []string) error {
			topic, rest, _ := root.Find(args)
			if topic.HasSubCommands() {
				return topic.ValidateArgs(rest)
			}
			return nil
		}
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args, completion.RunE = root.Args, showHelp
	}
	return root
}

// group is a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			if near := suggestions(cmd, args[0]); len(near) > 0 {
				return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
			}
			return fmt.Errorf("unknown command %q", args[0])
		},
		RunE: showHelp,
	}
	cmd.AddCommand(commands...)
	return cmd
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

// suggestions prefers a command of that very name one level down, as "session stop" for "stop".
func suggestions(cmd *cobra.Command, typed string) []string {
	var nested []string
	for _, child := range cmd.Commands() {
		if slices.ContainsFunc(child.Commands(), func(c *cobra.Command) bool { return c.Name() == typed }) {
			nested = append(nested, child.Name()+" "+typed)
		}
	}
	if nested != nil {
		return nested
	}
	return cmd.SuggestionsFor(typed)
}

// many is the upper bound of a command that takes any number of arguments.
const many = 1 << 30

// command makes a command that takes from least to most arguments.
// One whose first argument is called NAME completes chat names.
func (a *app) command(use, short string, least, most int, do func(ctx context.Context, args []string) error) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			usage := cmd.Parent().CommandPath() + " " + use
			switch {
			case len(args) < least:
				return fmt.Errorf("missing argument: %s", usage)
			case len(args) > most:
				return fmt.Errorf("unexpected argument %q: %s", args[most], usage)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := do(cmd.Context(), args); err != nil {
				return explain(err)
			}
			return nil
		},
	}
	if words := strings.Fields(use); len(words) > 1 && words[1] == "NAME" {
		cmd.ValidArgsFunction = a.completeFirstChat
	}
	return cmd
}

func (p process) getenv(key string) string { return config.Getenv(p.env, key) }

// printJSON writes one value on one line.
func (a *app) printJSON(value any) error {
	data, err := jsonx.Marshal(value)
	if err != nil {
		return err
	}
	a.Out.JSON(data)
	return a.Out.WriteError()
}

// result prints the value with --json, and otherwise a line.
func (a *app) result(value any, format string, args ...any) error {
	if a.json {
		return a.printJSON(value)
	}
	a.Out.Println(term.Plain.Of(term.Line(fmt.Sprintf(format, args...))))
	return nil
}

// note tells the person something on stderr. With --json, stderr holds JSON lines only.
func (a *app) note(style term.Style, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if a.json {
		a.Err.JSON(jsonx.Must(jsonx.Object{"note": text}))
		return
	}
	a.Err.Println(style.Of(term.Line(text)))
}

// hint is a note that only a person at a terminal needs.
func (a *app) hint(format string, args ...any) {
	if a.Err.IsTerminal() && !a.json {
		a.note(term.Dim, format, args...)
	}
}

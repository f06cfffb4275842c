package cli

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/member"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// settleLimit bounds the wait for a new link.
const settleLimit = 5 * time.Second

func (a *app) fleetCommand() *cobra.Command {
	ls := a.command("ls", "List the hosts, and say which can be reached", 0, 0, a.listHosts)
	ls.Aliases = []string{"list"}
	revoke := a.command("revoke HOST", "Cut a host off, and end its join string", 1, 1, func(ctx context.Context, args []string) error {
		f, err := call[messages.Fleet](ctx, a, messages.RevokeHost{Name: args[0]})
		if err != nil {
			return err
		}
		return a.result(f, "revoked %s", args[0])
	})
	revoke.ValidArgsFunction = a.completeHosts
	cmd := group("fleet", "Join machines, so that each reaches the others' chats",
		a.serveFleetCommand(), a.inviteCommand(),
		a.command("join STRING", "Join with what invite printed; - reads it from stdin", 1, 1, a.joinFleet),
		ls, revoke,
		a.command("leave", "Leave the fleet; on the serving host, that ends it", 0, 0, a.leaveFleet))
	cmd.Long = cmd.Short + ".\n\nA member can run agents, and so any command, on every other member."
	cmd.Example = `  acpmux-actors fleet serve --name desk
  acpmux-actors fleet invite box | ssh box acpmux-actors fleet join -
  acpmux-actors new --host box --cwd /srv/app -n fix
  acpmux-actors send box/fix "fix the tests"`
	return cmd
}

func (a *app) serveFleetCommand() *cobra.Command {
	var req messages.ServeFleet
	cmd := a.command("serve --name HOST", "Found a fleet, with its NATS server inside this daemon", 0, 0, func(ctx context.Context, _ []string) error {
		if req.Name == "" {
			return usage("give this host's name with --name")
		}
		f, err := a.enter(ctx, req, func(f *messages.Fleet) bool { return f.Connected })
		if err != nil {
			return err
		}
		defer a.hint("add a machine with: %s fleet invite HOST", program)
		return a.result(f, "serving the fleet as %s on %s", f.Name, f.Listen)
	})
	cmd.Flags().StringVar(&req.Name, "name", "", "this `host`'s name; the others call its chats HOST/NAME")
	cmd.Flags().StringVar(&req.Listen, "listen", "", "the `address` to listen on (default "+fleet.DefaultListen+")")
	return cmd
}

func (a *app) inviteCommand() *cobra.Command {
	var address string
	cmd := a.command("invite HOST", "Print the join string of a new host", 1, 1, func(ctx context.Context, args []string) error {
		invitation, err := call[messages.Invitation](ctx, a, messages.InviteHost{Name: args[0], Address: address})
		if err != nil {
			return err
		}
		defer a.hint("keep it secret: it can run agents on every member. On %s, which must reach %s, run: %s fleet join -", args[0], invitation.Address, program)
		return a.result(invitation, "%s", invitation.Invite)
	})
	cmd.Flags().StringVar(&address, "address", "", "the `host:port` by which it reaches this machine (default: the one listened on, or this machine's name)")
	return cmd
}

func (a *app) joinFleet(ctx context.Context, args []string) error {
	invite := args[0]
	if invite == "-" {
		a.hint("paste the join string, then press Enter and Ctrl-D")
		data, err := readInput(ctx, func() (io.ReadCloser, error) { return io.NopCloser(a.stdin), nil })
		if err != nil {
			return badInput(ctx, "cannot read the join string from stdin", err)
		}
		invite = string(data)
	}
	m, err := member.ParseInvite(invite)
	if err != nil {
		return fail(exitUsage, "fleet.bad_invite", "this is not a join string: %v", err)
	}
	hubIsUp := func(f *messages.Fleet) bool {
		return slices.ContainsFunc(f.Hosts, func(host messages.Host) bool { return host.Name == m.Hub && host.Reachable })
	}
	f, err := a.enter(ctx, messages.JoinFleet{Invite: invite}, hubIsUp)
	if err != nil {
		return err
	}
	if !hubIsUp(f) {
		a.note(term.Yellow, "%s cannot be reached yet; for the cause, run: %s fleet ls", m.Hub, program)
	}
	return a.result(f, "joined the fleet of %s as %s", m.Hub, f.Name)
}

// enter founds or joins a fleet, and waits a moment for it to be of use.
func (a *app) enter(ctx context.Context, req messages.Request, ready func(*messages.Fleet) bool) (*messages.Fleet, error) {
	f, err := call[messages.Fleet](ctx, a, req)
	for deadline := time.Now().Add(settleLimit); err == nil && !ready(f) && time.Now().Before(deadline); {
		if err = pause(ctx, pollGap); err == nil {
			f, err = call[messages.Fleet](ctx, a, messages.GetFleet{})
		}
	}
	return f, err
}

func (a *app) leaveFleet(ctx context.Context, _ []string) error {
	before, err := call[messages.Fleet](ctx, a, messages.GetFleet{})
	if err != nil {
		return err
	}
	f, err := call[messages.Fleet](ctx, a, messages.LeaveFleet{})
	switch {
	case err != nil:
		return err
	case before.Name == "" && before.Fault == "":
		return a.result(f, "this daemon is in no fleet")
	case before.Listen != "":
		return a.result(f, "ended the fleet")
	case before.Name != "" && !before.Connected:
		a.note(term.Yellow, "the serving host was not told; unless that is done, run there: %s fleet revoke %s", program, before.Name)
	}
	return a.result(f, "left the fleet")
}

func (a *app) listHosts(ctx context.Context, _ []string) error {
	f, err := call[messages.Fleet](ctx, a, messages.GetFleet{})
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(f)
	case f.Name == "" && f.Fault != "":
		return fail(exitRuntime, "fleet.damaged", "%s", f.Fault)
	case f.Name == "":
		a.hint("this daemon is in no fleet; found one with: %s fleet serve --name HOST", program)
		return nil
	}
	status, notes := term.Green.Of("connected"), "this host"
	if !f.Connected {
		status = term.Red.Of("disconnected")
	}
	if f.Listen != "" {
		notes += ", serving on " + f.Listen
	}
	if f.Fault != "" {
		notes += ": " + f.Fault
	}
	rows := [][]term.Span{{term.Bold.Of(f.Name), status, term.Dim.Of(a.link.first.Info().Daemon.Version), term.Plain.Of(notes)}}
	for _, host := range f.Hosts {
		rows = append(rows, []term.Span{term.Bold.Of(host.Name), reach(host), term.Dim.Of(host.Version), term.Plain.Of(host.Fault)})
	}
	a.Out.Table([]string{"HOST", "STATUS", "VERSION", "NOTES"}, rows)
	return nil
}

func reach(host messages.Host) term.Span {
	if host.Reachable {
		return term.Green.Of("reachable")
	}
	return term.Red.Of("unreachable")
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ageFlag is --older-than.
type ageFlag struct {
	text string
	age  time.Duration
}

func (f *ageFlag) Type() string   { return "age" }
func (f *ageFlag) String() string { return f.text }

func (f *ageFlag) Set(text string) error {
	age, ok := parseSpan(text)
	if !ok {
		return errors.New("want a number and its unit, such as 90m, 12h, 30d or 2w")
	}
	f.text, f.age = text, age
	return nil
}

func (a *app) pruneCommand() *cobra.Command {
	var olderThan ageFlag
	var host string
	var dryRun, yes bool
	var cmd *cobra.Command
	cmd = a.command("prune --older-than AGE", "Delete the chats that have long been idle", 0, 0, func(ctx context.Context, _ []string) error {
		if olderThan.text == "" {
			return usage("say how long a chat must have been idle, as in: %s prune --older-than 30d", program)
		}
		if host == "" && cmd.Flags().Changed("host") { // as from a variable that is not set
			return usage("--host is empty")
		}
		if strings.HasSuffix(olderThan.text, "m") && !a.json {
			a.note(term.Yellow, "the m of %s is minutes, not months", olderThan.text)
		}
		p := &pruning{app: a, idleSince: max(time.Now().Add(-olderThan.age).UnixMilli(), 0), DryRun: dryRun}
		old, err := a.idleChats(ctx, p.idleSince, host)
		if err != nil {
			return err
		}
		// Whoever sends all of the output to a pager or a file has not agreed by that.
		err = p.run(ctx, old, !yes && term.NewKeyboard(a.stdin) != nil)
		if len(old) == 0 && !a.json {
			a.note(term.Dim, "no chat has been idle for %s", olderThan.text)
		}
		if a.json {
			err = cmp.Or(err, a.printJSON(p))
		}
		return cmp.Or(err, p.Failed.sum(a, len(old), "pruned"))
	})
	cmd.Long = cmd.Short + `.

It lists them, archived ones too, and asks first if stdin is a terminal. Otherwise it does not ask.
It spares a chat that works, waits, has a helper that does, or has changes in its worktree that have not landed.
Only this host's chats are looked at, or those of --host.`
	cmd.Example = "  acpmux-actors prune --older-than 30d --dry-run"
	cmd.Flags().Var(&olderThan, "older-than", "how long a chat must have been idle, in s, m, h, d or w, such as 30d")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list what would be deleted and what spared, and delete nothing")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask at a terminal")
	a.registerHost(cmd, &host)
	cmd.Flag("host").Usage = "the `host` of the fleet whose chats to prune (default: this one)"
	_ = cmd.RegisterFlagCompletionFunc("older-than", cobra.FixedCompletions([]string{"7d", "30d", "90d"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// idleChats lists those of one host, oldest first, and says if that passes over others.
func (a *app) idleChats(ctx context.Context, since int64, host string) ([]messages.Summary, error) {
	if host != "" {
		f, err := call[messages.Fleet](ctx, a, messages.GetFleet{})
		switch {
		case err != nil:
			return nil, err
		case host == f.Name:
			host = ""
		case !slices.ContainsFunc(f.Hosts, func(h messages.Host) bool { return h.Name == host }):
			return nil, usage("the fleet has no host %q", host)
		}
	}
	list, err := a.listChats(ctx, messages.ListChats{Archived: messages.ArchivedToo})
	if err != nil {
		return nil, err
	}
	if slices.Contains(list.Unreachable, host) {
		return nil, fail(exitRuntime, "fleet.unreachable", "the host %s is unreachable", host)
	}
	var old []messages.Summary
	elsewhere := 0
	for _, chat := range slices.Backward(list.Sessions) {
		switch {
		case chat.UpdatedAt > since:
		case fleet.HostOf(chat.SessionID) == host:
			old = append(old, chat)
		default:
			elsewhere++
		}
	}
	if elsewhere > 0 && host == "" {
		a.note(term.Yellow, "this leaves alone %s on other hosts; --host prunes there", draw.Count(elsewhere, "old chat"))
	}
	return old, nil
}

// pruning is one run of the command, and what --json prints of it.
type pruning struct {
	app         *app
	idleSince   int64
	DryRun      bool          `json:"dryRun"`
	WouldDelete []weighedChat `json:"wouldDelete,omitzero"`
	Spared      []weighedChat `json:"spared"`
	deletions
}

type weighedChat struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	UpdatedAt int64  `json:"updatedAt"`
	// Reason says why it is spared.
	Reason string `json:"reason,omitzero"`
}

func (p *pruning) run(ctx context.Context, chats []messages.Summary, ask bool) (err error) {
	a := p.app
	if p.DryRun || ask {
		if chats, err = p.foresee(ctx, chats); err != nil {
			return err
		}
	}
	if p.DryRun {
		p.WouldDelete = make([]weighedChat, len(chats))
		for i, chat := range chats {
			p.WouldDelete[i] = weighedChat{chat.SessionID, chat.Name, chat.UpdatedAt, ""}
		}
		p.sumUp("would delete", len(chats))
		return nil
	}
	if ask && len(chats) > 0 {
		agreed, err := a.confirm(ctx, p.question(chats))
		if err != nil || !agreed {
			return cmp.Or[error](err, fail(exitRuntime, "not_pruned", "nothing was deleted"))
		}
	}
	err = a.deleteAll(ctx, chats, p.request(false), func(chat *messages.Summary, killed *messages.Killed, err error) {
		if !p.spares(chat, err) && !isNoSession(err) {
			p.add(a, chat, killed, err)
		}
	})
	p.sumUp("deleted", len(p.Deleted))
	return err
}

// question names the chats if their list has not reached the screen.
func (p *pruning) question(chats []messages.Summary) string {
	which := draw.Count(len(chats), "chat")
	if !p.app.canAsk() {
		var names []string
		for _, chat := range chats {
			names = append(names, chat.Name)
		}
		which += " (" + someOf(names) + ")"
	}
	return "Delete " + which + " for good?"
}

// request leaves the last word to the daemon, which also spares a chat that has been active since it was listed.
func (p *pruning) request(dryRun bool) func(*messages.Summary) messages.Request {
	return func(chat *messages.Summary) messages.Request {
		return messages.Prune{SessionID: chat.SessionID, IdleSince: p.idleSince, DryRun: dryRun}
	}
}

// foresee lists the chats that would go.
func (p *pruning) foresee(ctx context.Context, chats []messages.Summary) (going []messages.Summary, _ error) {
	a := p.app
	err := callAll(ctx, a, chats, p.request(true), func(chat *messages.Summary, _ *messages.Killed, err error) {
		switch {
		case p.spares(chat, err), isNoSession(err):
		case err != nil:
			p.Failed.add(chat.Name, inChat(chat.SessionID, err))
		default:
			going = append(going, *chat)
		}
	})
	if len(going) > 0 && !a.json && err == nil {
		a.Out.Table(a.chatTable(ctx, going))
	}
	return going, err
}

// spares takes the daemon's refusal of a chat, and counts one that is damaged as in doubt.
func (p *pruning) spares(chat *messages.Summary, err error) bool {
	var why string
	switch refusal, refused := errors.AsType[*messages.Error](err); {
	case refused && refusal.Reason() == messages.ReasonSpared:
		why, _ = refusal.Data["why"].(string)
	case refused && chat.Fault != "":
		why = "has a fault, so only rm deletes it"
	default:
		return false
	}
	p.Spared = append(p.Spared, weighedChat{chat.SessionID, chat.Name, chat.UpdatedAt, why})
	if !p.app.json {
		p.app.note(term.Yellow, "spared: %s %s", chat.Name, why)
	}
	return true
}

func (p *pruning) sumUp(verb string, chats int) {
	if chats+len(p.Spared) > 0 && !p.app.json {
		p.app.note(term.Dim, "%s %s; spared %d", verb, draw.Count(chats, "chat"), len(p.Spared))
	}
}

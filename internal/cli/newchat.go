package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// chatFlags shape a new chat. A flag that needs no reading is bound to its field of options.
type chatFlags struct {
	options                messages.ChatOptions
	agent, name, cwd, host string
	policy                 choices
	env                    envFlags
	given                  func(flag string) bool
}

// declinesLead is true of --lead=false, which outranks the config's agentTools.
func (f *chatFlags) declinesLead() bool { return !f.options.Lead && f.given != nil && f.given("lead") }

// registerSettings adds the flags that an editor's chats take too.
func (a *app) registerSettings(cmd *cobra.Command, f *chatFlags) {
	cmd.Flags().StringVarP(&f.agent, "model", "m", "", "the agent, as `HARNESS[/MODEL]`, such as claude/opus or demo")
	cmd.Flags().StringVar(&f.options.Effort, "effort", "", "how hard the model thinks, such as low or high")
	f.policy.register(cmd, "policy", "what is allowed without asking", policies()...)
	cmd.Flags().BoolVar(&f.options.Lead, "lead", false, "give the agent tools to start helpers, talk to them and get their results")
	f.given = cmd.Flags().Changed
	f.env.register(cmd)
	a.registerTags(cmd, &f.options.Tags)
	registerBudget(cmd, &f.options.BudgetUSD)
	registerLimits(cmd, &f.options.OnLimit, &f.options.Priority)
	_ = cmd.RegisterFlagCompletionFunc("model", a.completeHarnesses)
}

func (a *app) registerChatFlags(cmd *cobra.Command, f *chatFlags, named bool) {
	a.registerSettings(cmd, f)
	if named {
		cmd.Flags().StringVarP(&f.name, "name", "n", "", "the chat's name (default: the folder's)")
	}
	cmd.Flags().StringVar(&f.cwd, "cwd", "", "the `folder` the agent works in (default: this one)")
	registerWorktree(cmd, &f.options.Worktree, &f.options.Base)
	a.registerHost(cmd, &f.host)
	_ = cmd.MarkFlagDirname("cwd")
}

func (f *chatFlags) chosen(env []string) (messages.ChatOptions, error) {
	options := f.options
	options.Harness, options.Model, _ = strings.Cut(f.agent, "/")
	options.Policy = messages.Policy(f.policy.String())
	err := f.env.apply(&options, env)
	return options, err
}

func (f *chatFlags) request(env []string) (messages.NewChat, error) {
	host, name, err := splitName(f.host, f.name)
	if err != nil {
		return messages.NewChat{}, err
	}
	cwd, err := folderOn(host, f.cwd)
	if err != nil {
		return messages.NewChat{}, err
	}
	options, err := f.chosen(env)
	options.Host, options.Name = host, name
	return messages.NewChat{Cwd: cwd, Options: options}, err
}

// shapeChat serves the form of the full-screen view.
func (a *app) shapeChat(shape tui.Shape, features []string) (messages.NewChat, error) {
	flags := chatFlags{agent: shape.Agent, name: shape.Name, cwd: shape.Folder, options: messages.ChatOptions{Worktree: shape.Worktree}}
	req, err := flags.request(a.env)
	if err == nil {
		err = suit(&req, features)
	}
	return req, err
}

func (a *app) create(ctx context.Context, f *chatFlags) (messages.Summary, error) {
	req, err := f.request(a.env)
	if err != nil {
		return messages.Summary{}, err
	}
	if err := a.checkWorktreeFlags(ctx, req.Options.Worktree, req.Options.Base); err != nil {
		return messages.Summary{}, err
	}
	opened, err := a.open(ctx, req)
	if host := req.Options.Host; host != "" && hasReason(err, "bad_cwd") {
		e := explain(err)
		e.Message += "; name a folder of " + host + " with --cwd"
		return messages.Summary{}, e
	}
	if err != nil {
		return messages.Summary{}, err
	}
	a.hintAtWorktree(ctx, &opened.Chat.Summary)
	if opened.Chat.Lead && f.declinesLead() {
		opened.Chat.Lead = false
		_, err = call[messages.Summary](ctx, a, messages.SetLead{SessionID: opened.SessionID})
	}
	return opened.Chat.Summary, err
}

// unheeded lists the flags that were given, and that a chat which exists already does not fit.
func (f *chatFlags) unheeded(chat *messages.Detail) (flags []string) {
	differs := func(flag, given string, has ...string) {
		if given != "" && !slices.Contains(has, given) {
			flags = append(flags, fmt.Sprintf("%s %s (it has %s)", flag, given, cmp.Or(has[0], "none")))
		}
	}
	harness, model, _ := strings.Cut(f.agent, "/")
	differs("-m", harness, chat.Harness, chat.Family)
	differs("the model", model, chat.Model)
	differs("--policy", f.policy.String(), string(chat.Policy))
	differs("--effort", f.options.Effort, effortOf(chat))
	differs("--budget", (*budgetFlag)(&f.options.BudgetUSD).String(), (*budgetFlag)(&chat.BudgetUSD).String())
	differs("--on-limit", string(f.options.OnLimit), string(chat.OnLimit))
	differs("--priority", string(f.options.Priority), string(cmp.Or(chat.Priority, messages.PriorityNormal)))
	if cwd, err := folderOn(fleet.HostOf(chat.SessionID), f.cwd); err == nil && f.cwd != "" && !fromHome(cwd) && (!f.options.Worktree || chat.Worktree == nil) {
		differs("--cwd", cwd, chat.Cwd)
	}
	if chat.Worktree != nil && chat.Worktree.Base != "" {
		differs("--base", f.options.Base, chat.Worktree.Base, "refs/heads/"+chat.Worktree.Base)
	} else if chat.Worktree == nil && f.options.Worktree {
		flags = append(flags, "--worktree (it has none)")
	}
	if f.options.Lead && !chat.Lead {
		flags = append(flags, "--lead (it is none; use session set "+chat.Name+" lead=true)")
	} else if f.declinesLead() && chat.Lead {
		flags = append(flags, "--lead=false (it is one; use session set "+chat.Name+" lead=false)")
	}
	for _, tag := range f.options.Tags {
		if !slices.Contains(chat.Tags, tag) {
			flags = append(flags, fmt.Sprintf("--tag %s (use session set %s --tag %[1]s)", shell.Word(tag), chat.Name))
		}
	}
	if f.env.inherit || len(f.env.entries) > 0 {
		flags = append(flags, "the environment (it keeps its own)")
	}
	return flags
}

func effortOf(chat *messages.Detail) string {
	for _, option := range jsonx.Lenient[[]map[string]jsonx.Raw](chat.ConfigOptions) {
		if record.IsEffort(jsonx.Lenient[string](option["id"])) {
			return jsonx.Lenient[string](option["currentValue"])
		}
	}
	return ""
}

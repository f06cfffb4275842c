package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// setter makes the request that gives a chat's setting a value.
type setter func(id, value string) (messages.Request, error)

// setters are the keys of `session set`. Any other names an option of the agent.
func setters() map[string]setter {
	onLimit := setterOf(messages.OnLimits(), func(id string, v messages.OnLimit) messages.Request {
		return messages.SetOnLimit{SessionID: id, OnLimit: v}
	})
	return map[string]setter{
		"model": func(id, v string) (messages.Request, error) { return messages.SetModel{SessionID: id, ModelID: v}, nil },
		"mode":  func(id, v string) (messages.Request, error) { return messages.SetMode{SessionID: id, ModeID: v}, nil },
		"policy": setterOf(messages.Policies(), func(id string, v messages.Policy) messages.Request {
			return messages.SetPolicy{SessionID: id, Policy: v}
		}),
		"lead": setterOf([]string{"true", "false"}, func(id, v string) messages.Request {
			return messages.SetLead{SessionID: id, Lead: v == "true"}
		}),
		"cwd":      setCwd,
		"budget":   setBudget,
		"tag":      addTags,
		"untag":    removeTags,
		"tags":     replaceTags,
		"on-limit": onLimit,
		"onLimit":  onLimit,
		"priority": setterOf(messages.Priorities(), func(id string, v messages.Priority) messages.Request {
			return messages.SetPriority{SessionID: id, Priority: v}
		}),
	}
}

func setterOf[Word ~string](allowed []Word, request func(id string, value Word) messages.Request) setter {
	return func(id, value string) (messages.Request, error) {
		if slices.Contains(allowed, Word(value)) {
			return request(id, Word(value)), nil
		}
		words := make([]string, len(allowed))
		for i, word := range allowed {
			words[i] = string(word)
		}
		return nil, fmt.Errorf("want one of %s", strings.Join(words, ", "))
	}
}

func setting(id, arg string) (messages.Request, error) {
	key, value, _ := strings.Cut(arg, "=")
	set := setters()[key]
	switch {
	case key == "" || value == "" && arg != "tags=":
		return nil, usage("%q is not KEY=VALUE, such as model=opus, mode=plan, policy=ask or budget=5", arg)
	case set == nil:
		return messages.SetConfigOption{SessionID: id, ConfigID: key, Value: jsonx.Must(value)}, nil
	}
	request, err := set(id, value)
	if err != nil {
		return nil, usage("%s cannot be %q; %v", key, value, err)
	}
	return request, nil
}

func (a *app) setCommand() *cobra.Command {
	var tag, untag []string
	cmd := a.command("set NAME KEY=VALUE...", "Change a chat's model, mode, policy, budget, cwd, tags, on-limit, priority, lead or an option of its agent", 2, many,
		a.onChat(func(ctx context.Context, chat *messages.Detail, args []string) error {
			args = slices.Concat(args, asSetting("untag", untag), asSetting("tag", tag))
			requests := make([]messages.Request, len(args))
			for i, arg := range args {
				var err error
				if requests[i], err = setting(chat.SessionID, arg); err != nil {
					return err
				}
			}
			for i, req := range requests {
				if _, err := call[jsonx.Raw](ctx, a, req); err != nil {
					e := explain(err)
					e.Message = args[i] + ": " + e.Message
					if i > 0 {
						e.Message += " (already set: " + strings.Join(args[:i], " ") + ")"
					}
					return e
				}
			}
			changed, err := a.chat(ctx, chat.SessionID)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "budget=") }) {
				defer a.adviseOnBudget(&changed.Summary)
			}
			defer a.noteMove(chat, changed)
			return a.result(changed.Summary, "set %s in %s", strings.Join(args, " "), chat.Name)
		}))
	withoutFlags := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return withoutFlags(cmd, slices.Concat(args, asSetting("tag", slices.Concat(tag, untag))))
	}
	a.registerTagFlag(cmd, &tag, "tag", "add a tag, as tag=TAG does; tags=A,B replaces all")
	a.registerTagFlag(cmd, &untag, "untag", "remove a tag, as untag=TAG does; tags= removes all")
	cmd.Example = "  acpmux-actors session set fix model=opus mode=plan policy=approve-reads\n" +
		"  acpmux-actors session set fix budget=20 on-limit=wait priority=background\n  acpmux-actors session set fix budget=none --tag urgent"
	cmd.ValidArgsFunction = a.completeThen(cobra.ShellCompDirectiveNoSpace, "model=", "mode=", "policy=", "budget=", "cwd=", "on-limit=", "priority=", "lead=", "tag=", "untag=", "tags=")
	return cmd
}

// asSetting is the KEY=VALUE that a flag stands for, if it was given.
func asSetting(key string, values []string) []string {
	if len(values) == 0 {
		return nil
	}
	return []string{key + "=" + strings.Join(values, ",")}
}

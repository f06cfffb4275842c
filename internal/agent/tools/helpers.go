package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// tidyTime bounds what is still done for a call that has ended.
const tidyTime = 30 * time.Second

func spawn(ctx context.Context, c *call) (string, error) {
	options := messages.ChatOptions{
		Name: argument[string](c.args, "name"), Worktree: argument[bool](c.args, "worktree"), LikeLead: true, RequestID: uuid.NewString(),
	}
	options.Harness, options.Model, _ = strings.Cut(argument[string](c.args, "harness"), "/")
	opened, err := ask[messages.Opened](ctx, c.link, &messages.NewChat{Options: options})
	if err == nil {
		_, err = c.prompt(ctx, opened.SessionID, argument[string](c.args, "prompt"), false)
	}
	if err != nil { // nobody would know of the helper
		tidying, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
		defer cancel()
		_, _ = ask[jsonx.Raw](tidying, c.link, &messages.CancelNewChat{RequestID: options.RequestID})
		return "", fmt.Errorf("no helper was started: %w", err)
	}
	helper := &opened.Chat
	place := "It works in your own folder."
	if w := helper.Worktree; w != nil {
		place = fmt.Sprintf("It works in %q, on the branch %s, which `acpmux-actors land %s` merges.", helper.Cwd, w.Branch, helper.Name)
	}
	return strings.Join(append([]string{
		fmt.Sprintf("Started %s (%s, id %s). %s", helper.Name, helper.Harness, helper.SessionID, place),
		"Call wait_for to get its result, or end your turn and the result will open a new one.",
	}, helper.Warnings...), "\n"), nil
}

func send(ctx context.Context, c *call) (string, error) {
	to, err := c.lookUp(ctx, argument[string](c.args, "to"))
	if err != nil {
		return "", err
	}
	switch {
	case to.SessionID == c.self.SessionID:
		return "", errors.New(to.Name + " is your own chat. list_chats shows the others")
	case !team.MayDirect(&c.self.Summary, &to.Summary): // nobody is asked about this call
		return "", fmt.Errorf("refused: %s is not in your team, and may do more than you without asking. Ask the person to pass it on", to.Name)
	}
	accepted, err := c.prompt(ctx, to.SessionID, argument[string](c.args, "text"), true)
	if err != nil {
		return "", err
	}
	fate := "which has begun a turn on it."
	switch {
	case accepted.Held:
		return fmt.Sprintf("The message to %s is held, %s. It is not lost: do not send it again, and end your turn if you depend on it.", to.Name, whyHeld(accepted.HeldFor)), nil
	case accepted.Steer:
		fate = "which reads it during its running turn."
	case accepted.Queued:
		fate = "which reads it when its running turn ends."
	}
	if to.LeadID == c.self.SessionID {
		fate += " Its answer comes as its result: call wait_for, or end your turn."
	}
	return "Sent to " + to.Name + ", " + fate, nil
}

func stop(ctx context.Context, c *call) (string, error) {
	helper, err := c.lookUpHelper(ctx, argument[string](c.args, "chat"))
	if err != nil {
		return "", err
	}
	killed, err := ask[messages.Killed](ctx, c.link, &messages.Kill{SessionID: helper.SessionID, Tree: true})
	if err != nil {
		return "", err
	}
	stopped := helper.Name
	if n := len(killed.Below()); n > 0 {
		stopped += fmt.Sprintf(" and the %d below it", n)
	}
	return "Stopped " + stopped + ". Its files and its conversation stay.", nil
}

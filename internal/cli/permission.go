package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// describeQuestions lists questions with their numbered choices, on one line.
func describeQuestions(questions []messages.Question) string {
	var parts []string
	for _, question := range questions {
		parts = append(parts, question.Question)
		for i, choice := range question.Options {
			parts = append(parts, fmt.Sprintf("(%d) %s", i+1, choice.Label))
		}
	}
	return strings.Join(parts, " ")
}

func describeRequest(req messages.PermissionRequest) string {
	if req.Reason != "" {
		return ask.Subject(req) + " (" + req.Reason + ")"
	}
	return cmp.Or(describeQuestions(req.Questions), ask.Subject(req))
}

// answerCommands says how to answer a request from a shell.
func answerCommands(name string, req messages.PermissionRequest) string {
	return fmt.Sprintf("%s session allow %s%s, or session deny %[2]s", program, name, strings.Repeat(" --answer ANSWER", len(req.Questions)))
}

// respond answers a request. It reports false if another client was first.
func (a *app) respond(ctx context.Context, chatID string, answer *messages.RespondPermission) (bool, error) {
	answer.SessionID = chatID
	_, err := call[messages.Empty](ctx, a, answer)
	if refusal, ok := errors.AsType[*messages.Error](err); ok && refusal.Code == messages.CodeNotFound && !isNoSession(err) {
		return false, nil
	}
	return err == nil, err
}

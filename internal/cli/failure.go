package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// exit is an exit code.
type exit int

const (
	exitRuntime     exit = 1
	exitUsage       exit = 2
	exitTimeout     exit = 3
	exitNoSession   exit = 4
	exitDenied      exit = 5
	exitInterrupted exit = 130
)

func (e exit) name() string {
	return map[exit]string{
		exitRuntime: "runtime", exitUsage: "usage", exitTimeout: "timeout",
		exitNoSession: "no_session", exitDenied: "permission_denied", exitInterrupted: "interrupted",
	}[e]
}

// errInterrupt is the cause of a context that Ctrl-C ended.
var errInterrupt = fmt.Errorf("interrupted: %w", context.Canceled)

// commandError is how a command failed.
type commandError struct {
	Code      string  `json:"code"`
	Exit      exit    `json:"exit"`
	Detail    string  `json:"detail"`
	Message   string  `json:"message"`
	SessionID *string `json:"sessionId"`
	Retryable bool    `json:"retryable"`
	PromptID  string  `json:"promptId,omitzero"`
	// CostUSD is the estimate for a turn that has ended, if that is known.
	CostUSD *float64 `json:"costUsd,omitzero"`
	// Limit is the usage limit that has failed the turn, if one has.
	Limit *messages.Limit `json:"limit,omitzero"`
	landObstacle
}

func (e *commandError) Error() string { return e.Message }

func fail(code exit, detail, format string, args ...any) *commandError {
	return &commandError{Code: code.name(), Exit: code, Detail: cmp.Or(detail, code.name()), Message: fmt.Sprintf(format, args...)}
}

func usage(format string, args ...any) error { return fail(exitUsage, "", format, args...) }

// exitWith ends a command whose output has said all there is to say.
func exitWith(code exit) error { return &commandError{Exit: code} }

// explain gives any error its exit code.
func explain(err error) *commandError {
	if known, ok := errors.AsType[*commandError](err); ok {
		return known
	}
	if refusal, ok := errors.AsType[*messages.Error](err); ok {
		return explainRefusal(refusal)
	}
	switch {
	case errors.Is(err, client.ErrClosed):
		closed := fail(exitRuntime, "daemon_closed", "the daemon closed the connection")
		closed.Retryable = true
		return closed
	case errors.Is(err, context.DeadlineExceeded):
		return fail(exitTimeout, "", "the time is up")
	case errors.Is(err, context.Canceled):
		return fail(exitInterrupted, "", "stopped by a signal")
	}
	return fail(exitRuntime, "", "%v", err)
}

func explainRefusal(err *messages.Error) *commandError {
	code, detail := exitRuntime, err.Reason()
	_, ofTurn := err.Data["turnId"] // the code of a failed turn is the agent's, and says nothing about the command
	switch {
	case ofTurn:
		detail = cmp.Or(detail, "turn_failed")
	case isNoSession(err):
		code = exitNoSession
	case detail == "deadline_exceeded":
		code = exitTimeout
	case strings.HasPrefix(err.Message, "cursor_future"):
		code, detail = exitUsage, "cursor_future"
	case err.Code == messages.CodeInvalidParams:
		code = exitUsage
	}
	e := fail(code, detail, "%s", err.Message)
	e.Retryable, e.Limit = err.Retryable(), err.Limit()
	return e
}

func isNoSession(err error) bool {
	refusal, ok := errors.AsType[*messages.Error](err)
	return ok && refusal.Code == messages.CodeNotFound && strings.HasPrefix(refusal.Message, "no session matches")
}

func hasReason(err error, reason string) bool {
	refusal, ok := errors.AsType[*messages.Error](err)
	return ok && refusal.Reason() == reason
}

// report prints a failure and returns its exit code.
func (a *app) report(cmd *cobra.Command, err error) int {
	e, ran := errors.AsType[*commandError](err)
	if !ran {
		// Parsing failed, perhaps before it got to --json.
		e = fail(exitUsage, "", "%v (see %s --help)", err, cmd.CommandPath())
		flags := a.args
		if end := slices.Index(flags, "--"); end >= 0 {
			flags = flags[:end]
		}
		a.json = a.json || slices.Contains(flags, "--json")
	}
	switch {
	case e.Code == "":
	case a.json:
		a.Err.JSON(jsonx.Must(jsonx.Object{"error": e}))
	default:
		a.Err.Println(term.Red.Of(program+": "+e.Code+":"), term.Plain.Of(" "+e.Message))
	}
	return int(e.Exit)
}

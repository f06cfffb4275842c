package agent

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The names under which commands and events travel between a daemon and a keeper of another build.
// So a name is never changed, and neither is that of a field. Either side passes over what it does not know.

type commandKind struct {
	name string
	of   reflect.Type
	// lacking is what the chat hears in place of an answer, from a keeper that does not know the command.
	lacking func(Command, *messages.Error) Event
}

func command[C Command](name string, lacking func(C, *messages.Error) Event) commandKind {
	return commandKind{name, reflect.TypeFor[C](), func(c Command, err *messages.Error) Event { return lacking(c.(C), err) }}
}

func unanswered[C Command](C, *messages.Error) Event { return nil }

func noted[C Command](_ C, err *messages.Error) Event { return Note{Text: err.Message} }

var commandKinds = []commandKind{
	command("prompt", func(c Prompt, err *messages.Error) Event { return TurnEnded{PromptID: c.PromptID, Err: err} }),
	command("steer", func(c Steer, _ *messages.Error) Event { return SteerFate{c.PromptID, Refused} }),
	command("withdraw", func(c Withdraw, _ *messages.Error) Event { return SteerFate{c.PromptID, Kept} }),
	command("send_now", func(c SendNow, err *messages.Error) Event { return Answered{Key: c.Key, Err: err} }),
	command("reconnect", func(c Reconnect, err *messages.Error) Event { return Answered{Key: c.Key, Err: err} }),
	command("stop_subagent", func(c StopSubagent, err *messages.Error) Event { return Answered{Key: c.Key, Err: err} }),
	command("set_mode", func(c SetMode, err *messages.Error) Event { return Answered{Key: c.Key, Err: err} }),
	command("set_model", func(c SetModel, err *messages.Error) Event { return Answered{Key: c.Key, Err: err} }),
	command("set_config", func(c SetConfig, err *messages.Error) Event { return Answered{Key: c.Key, Err: err} }),
	command("cancel", noted[Cancel]),
	command("decide", noted[Decide]),
	command("set_grants", noted[SetGrants]),
	command("measure_context", unanswered[MeasureContext]),
	command("allow", unanswered[Allow]),
	command("list_servers", unanswered[ListServers]),
}

var eventKinds = map[string]Event{
	"ready": Ready{}, "resume_failed": ResumeFailed{}, "start_failed": StartFailed{}, "exited": Exited{},
	"conversation": Conversation{}, "turn_opened": TurnOpened{}, "turn_ended": TurnEnded{}, "steer_fate": SteerFate{},
	"permission_asked": PermissionAsked{}, "permission_retracted": PermissionRetracted{}, "answered": Answered{},
	"mode_changed": ModeChanged{}, "servers": Servers{}, "background": Background{}, "timers": Timers{},
	"note": Note{}, "notice": Notice{}, "retrying": Retrying{}, "noise": Noise{}, "skipped": Skipped{},
	"retracted": Retracted{}, "received": Received{}, "activity": Activity{}, "model_changed": ModelChanged{}, "config_changed": ConfigChanged{},
	"spent": Spent{}, "windows": Windows{},
}

func kindOf(c Command) commandKind {
	return commandKinds[slices.IndexFunc(commandKinds, func(k commandKind) bool { return k.of == reflect.TypeOf(c) })]
}

// CommandNames lists the commands that this build knows.
func CommandNames() []string {
	names := make([]string, len(commandKinds))
	for i, kind := range commandKinds {
		names[i] = kind.name
	}
	return names
}

// NameOf is one of [CommandNames].
func NameOf(c Command) string { return kindOf(c).name }

// Lacking is the event that ends a command which cannot be given to the agent, or nil if nothing waits for one.
func Lacking(c Command, err *messages.Error) Event { return kindOf(c).lacking(c, err) }

// Named is a command that can be written as JSON, and read again.
type Named struct{ Command }

type namedJSON[Value any] struct {
	Name  string `json:"name"`
	Value Value  `json:"value"`
}

// MarshalJSON writes the command with its name.
func (n Named) MarshalJSON() ([]byte, error) {
	return jsonx.MarshalSparse(namedJSON[Command]{NameOf(n.Command), n.Command})
}

// UnmarshalJSON fails for a command that this build does not know.
func (n *Named) UnmarshalJSON(data []byte) error {
	var named namedJSON[jsonx.Raw]
	if err := jsonx.Borrow(data, &named); err != nil {
		return err
	}
	i := slices.IndexFunc(commandKinds, func(k commandKind) bool { return k.name == named.Name })
	if i < 0 {
		return fmt.Errorf("no command is named %q", named.Name)
	}
	value := reflect.New(commandKinds[i].of)
	err := jsonx.Unmarshal(named.Value, value.Interface())
	n.Command = value.Elem().Interface().(Command)
	return err
}

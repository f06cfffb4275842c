package messages

import "github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"

// ACP keeps extensions under _meta, and ours are under its "acpmux" key.
// The types that stand there add and strip that level themselves.
type meta[T any] struct {
	Acpmux T `json:"acpmux"`
}

func wrap[T any](v T) ([]byte, error) { return jsonx.Marshal(meta[T]{v}) }

func unwrap[T any](data []byte, v *T) error { return jsonx.Unmarshal(data, &meta[*T]{v}) }

type (
	plainCredentials   Credentials
	plainDaemonInfo    DaemonInfo
	plainChatOptions   ChatOptions
	plainForkOptions   ForkOptions
	plainChatMeta      ChatMeta
	plainPromptOptions PromptOptions
	plainPromptOutcome PromptOutcome
)

// MarshalJSON writes the value as an ACP _meta object.
func (v Credentials) MarshalJSON() ([]byte, error) { return wrap(plainCredentials(v)) }

// UnmarshalJSON reads the value from an ACP _meta object.
func (v *Credentials) UnmarshalJSON(data []byte) error { return unwrap(data, (*plainCredentials)(v)) }

// MarshalJSON writes the value as an ACP _meta object.
func (v DaemonInfo) MarshalJSON() ([]byte, error) { return wrap(plainDaemonInfo(v)) }

// UnmarshalJSON reads the value from an ACP _meta object.
func (v *DaemonInfo) UnmarshalJSON(data []byte) error { return unwrap(data, (*plainDaemonInfo)(v)) }

// MarshalJSON writes the value as an ACP _meta object.
func (v ChatOptions) MarshalJSON() ([]byte, error) { return wrap(plainChatOptions(v)) }

// UnmarshalJSON reads the value from an ACP _meta object.
func (v *ChatOptions) UnmarshalJSON(data []byte) error { return unwrap(data, (*plainChatOptions)(v)) }

// MarshalJSON writes the value as an ACP _meta object.
func (v ForkOptions) MarshalJSON() ([]byte, error) { return wrap(plainForkOptions(v)) }

// UnmarshalJSON reads the value from an ACP _meta object.
func (v *ForkOptions) UnmarshalJSON(data []byte) error { return unwrap(data, (*plainForkOptions)(v)) }

// MarshalJSON writes the value as an ACP _meta object.
func (v ChatMeta) MarshalJSON() ([]byte, error) { return wrap(plainChatMeta(v)) }

// UnmarshalJSON reads the value from an ACP _meta object.
func (v *ChatMeta) UnmarshalJSON(data []byte) error { return unwrap(data, (*plainChatMeta)(v)) }

// MarshalJSON writes the value as an ACP _meta object.
func (v PromptOptions) MarshalJSON() ([]byte, error) { return wrap(plainPromptOptions(v)) }

// UnmarshalJSON reads the value from an ACP _meta object.
func (v *PromptOptions) UnmarshalJSON(data []byte) error {
	return unwrap(data, (*plainPromptOptions)(v))
}

// MarshalJSON writes the value as an ACP _meta object.
func (v PromptOutcome) MarshalJSON() ([]byte, error) { return wrap(plainPromptOutcome(v)) }

// UnmarshalJSON reads the value from an ACP _meta object.
func (v *PromptOutcome) UnmarshalJSON(data []byte) error {
	return unwrap(data, (*plainPromptOutcome)(v))
}

package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// RowIn reads a chat's row from its checkpoint, without decoding what only a woken chat needs.
func RowIn(checkpoint []byte) (row messages.Summary, settled, ok bool) {
	var brief struct {
		State
		Agent    passedOver `json:"agent"`
		Endings  passedOver `json:"endings"`
		Context  passedOver `json:"context"`
		Sequel   passedOver `json:"sequel"`
		Dialogue passedOver `json:"dialogue"`
		Removed  passedOver `json:"removed"`
	}
	err := jsonx.Unmarshal(checkpoint, &brief)
	return brief.Summary(), brief.Settled(), err == nil
}

type passedOver struct{}

func (*passedOver) UnmarshalJSON([]byte) error { return nil }

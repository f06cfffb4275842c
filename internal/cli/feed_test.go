package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTheFeedNamesWhatWaitsAndSaysWhatStoppedATurn(t *testing.T) {
	var out strings.Builder
	a := &app{Console: term.NewConsole(&out, &out, func(string) string { return "" })}
	f := &feed{follower: follower{app: a, view: a.newView(a.Out)}}
	draw := func(kind string, payload any) {
		f.draw(&messages.Record{Dir: record.DirMux, Kind: kind, Msg: jsonx.Must(payload)})
	}
	file := record.Message{Prompt: []messages.Block{{Type: "image", Name: "shot.png"}}}
	draw(record.KindQueued, file)
	draw(record.KindQueueUpdated, file)
	draw(record.KindTurnResult, record.TurnResult{Status: messages.TurnCompleted, StopReason: "refusal"})
	draw(record.KindTurnResult, record.TurnResult{Status: messages.TurnCompleted, StopReason: "end_turn"})
	assert.Equal(t, "queued: [shot.png]\na queued prompt now reads: [shot.png]\nThe model declined to go on\n", out.String())
}

package transcript

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/sample"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestEveryKindIsReadOrKnowinglyPassedOver(t *testing.T) {
	assert.Equal(t, record.KindNames(), slices.Sorted(maps.Keys(readers)))
	for _, kind := range record.KindNames() {
		payload := sample.Fill(reflect.New(record.KindNamed(kind).Payload).Interface())
		assert.NotPanics(t, func() { Read(&messages.Record{Dir: record.DirMux, Kind: kind, Msg: jsonx.Must(payload)}) },
			"the reader of %s is for another payload", kind)
		assert.Zero(t, Read(&messages.Record{Dir: record.DirMux, Kind: kind, Msg: []byte(`[]`)}), "%s of another shape", kind)
	}
}

func TestAnAgentCannotSpeakAsTheDaemon(t *testing.T) {
	for _, kind := range record.KindNames() {
		update := record.Update{Kind: kind, Text: "done"}
		assert.Zero(t, Read(&messages.Record{Dir: record.DirIn, Kind: kind, Msg: update.AppendMsg(nil, "chat")}), kind)
	}
}

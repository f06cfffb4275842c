package wire_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
)

func FuzzFraming(f *testing.F) {
	for _, method := range append(wire.Extensions(), "initialize", "session/new", "session/set_config_option") {
		f.Add(call(method, `{"sessionId":"s","cwd":"/","configId":"c","value":[1],"limit":1,"_meta":{"acpmux":{"name":"n"}}}`))
	}
	f.Add(call("session/prompt", `{"session":"s","prompt":[{"type":"text","text":"\ud83d"},{"type":"image","mimeType":"image/png","data":"AA=="}]}`))
	f.Add(edit(`"op":"withdraw","promptId":"p"`) + "\r\n\n[]\n" + `{"id":"x","result":1}` + "\n{")
	f.Add(call("initialize", strings.Repeat("[", jsonx.MaxDepth)+strings.Repeat("]", jsonx.MaxDepth)))
	f.Fuzz(func(t *testing.T, stream string) {
		for reader := lines.NewReader(strings.NewReader(stream), 4<<10); ; {
			batch, err := reader.Next()
			if err != nil {
				return
			}
			for line := range bytes.Lines(batch.Data) {
				in := wire.Decode(line)
				require.False(t, in.Request != nil && in.Err != nil, "taken and refused")
				if in.Request != nil {
					_, err := wire.AppendRequest(nil, 1, in.Request)
					require.NoError(t, err, "what was taken can be written again")
				}
				if in.ID != nil {
					require.True(t, in.Request != nil || in.Err != nil, "a request is never ignored")
					reply := wire.AppendReply(nil, in.ID, struct{}{}, in.Err)
					require.True(t, json.Valid(reply) && bytes.Count(reply, []byte{'\n'}) == 1, "%q", reply)
				}
			}
		}
	})
}

package conn

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// behind gives a client that lacks the records 1 to 6, two of which fill its backlog.
func behind() (*conn, *link) {
	c, l := &conn{out: outlet.New(io.Discard, nil)}, &link{view: &view{stream: true}}
	msg := jsonx.Must(strings.Repeat("x", liveBacklog/2))
	for _, batch := range [][]messages.Record{{{Seq: 1}, {Seq: 2}, {Seq: 3}}, {{Seq: 4}, {Seq: 5}, {Seq: 6}}} {
		for i := range batch {
			batch[i].Msg = msg
		}
		l.recent = recent{append(l.recent.batches, batch), l.recent.bytes + weigh(batch)}
	}
	c.recentBytes = l.recent.bytes
	return c, l
}

func TestRecentRecordsAreEncodedOnlyAsThereIsRoom(t *testing.T) {
	c, l := behind()
	written := func(upTo int64) (seqs []int64) {
		c.out.Buffer = nil
		c.writeRecent(l, upTo)
		for line := range bytes.Lines(c.out.Buffer) {
			seqs = append(seqs, jsonx.Lenient[struct {
				Params messages.Record `json:"params"`
			}](line).Params.Seq)
		}
		return seqs
	}
	assert.Equal(t, []int64{1, 2}, written(6))
	assert.Equal(t, []int64{3, 4}, written(6))
	assert.Equal(t, []int64{5}, written(5), "an answer comes before the next")
	assert.Equal(t, []int64{6}, written(6))
	assert.Zero(t, c.recentBytes)
}

func TestAClientThatHasStoppedReadingHoldsNoRecords(t *testing.T) {
	c, l := behind()
	c.stall(l)
	c.reviewRecent()
	assert.Zero(t, l.recent)
	assert.Zero(t, c.recentBytes)
}

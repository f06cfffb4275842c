package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// This and the next are not parallel: under the race detector one huge line keeps a core busy for many seconds.
func TestHugeLinesArriveWholeOrAreReported(t *testing.T) {
	const whole, overLimit = 30_000_000, 64<<20 + 1
	chat := rig.Machine(t).Up().Named("huge")
	assert.Equal(t, "the end", chat.Say(fmt.Sprintf("BIG %d THEN LONGLINE %d THEN SAY the end", whole, overLimit)))

	result := chat.Await(record.KindToolCallUpdate, `"completed"`)
	assert.GreaterOrEqual(t, strings.Count(string(result.Msg), "x"), whole)
	assert.Len(t, chat.Log(record.KindSkipped), 1)
}

func TestRecordTooLargeToSendIsCutAndReported(t *testing.T) {
	c := rig.Machine(t).Up()
	chat := c.Named("huge")
	assert.Equal(t, "the end", chat.Say(fmt.Sprintf("BIG %d THEN SAY the end", 31<<20)))

	lagged := rig.Events[*messages.Lagged](c)
	require.Len(t, lagged, 1)
	assert.Equal(t, messages.Lagged{Dropped: 1, Reason: "message_too_large", SessionID: chat.ID, Seq: lagged[0].Seq}, *lagged[0])
	cut := chat.Await(record.KindToolCallUpdate, `"completed"`, "bytes cut]")
	assert.Equal(t, lagged[0].Seq, cut.Seq)
	assert.Greater(t, cut.Cut, 29<<20)
	end := rig.Ask[messages.Piece](c, messages.ReadPiece{SessionID: chat.ID, Seq: cut.Seq, Offset: 31 << 20})
	assert.Regexp(t, `^x+".*"completed".*}$`, end.Text)
	assert.Equal(t, messages.Piece{Text: end.Text, Size: 31<<20 + len(end.Text)}, end)
	assert.Equal(t, "piece_not_found", c.Refused(messages.ReadPiece{SessionID: chat.ID, Seq: cut.Seq, Row: true}).Reason())
	assert.Equal(t, messages.StatusReady, chat.Info().Status)
}

func TestRequestOverTheLimitIsSkipped(t *testing.T) {
	r := rig.Demo(t)
	r.StartDaemon()
	w := r.Wire()
	w.Line(strings.Repeat("x", 64<<20+1))
	assert.Regexp(t, "(?i)large|long|limit", w.Await("id", nil).Str("error.message"))
	shaped(t, w.Call("_acpmux/status", `{}`), `{"ready":true}`)
}

// tally follows a chat without keeping its records.
type tally struct {
	lastSeq     int64
	gaps, bytes int
	over        bool
	// heard is signalled by each record, and closed by the turn's last.
	heard chan struct{}
}

func follow(t *testing.T, r *rig.Rig, name string, reading <-chan struct{}) *tally {
	t.Helper()
	sum := &tally{heard: make(chan struct{}, 1)}
	c := r.DialWith(client.Options{OnEvent: func(event messages.Event) {
		select {
		case <-reading:
		case <-t.Context().Done():
		}
		if rec, ok := event.(*messages.Record); ok && !sum.over {
			if sum.lastSeq != 0 && rec.Seq != sum.lastSeq+1 {
				sum.gaps++
			}
			sum.lastSeq = rec.Seq
			if rec.Kind == record.KindMessageChunk {
				sum.bytes += bytes.Count(rec.Msg, []byte("x")) - bytes.Count(rec.Msg, []byte(`"text"`))
			}
			if sum.over = rec.Kind == record.KindTurnResult; sum.over {
				close(sum.heard)
			} else if len(sum.heard) == 0 {
				sum.heard <- struct{}{}
			}
		}
	}})
	_, err := c.Attach(r.Context(), messages.Attach{SessionID: name, EventStream: true})
	require.NoError(t, err)
	return sum
}

// The flood is longer than the records that clients share, so the slow one needs the log too.
func TestSlowClientCatchesUp(t *testing.T) {
	const flood = 20_000_000
	r := rig.Demo(t)
	r.OK("new", "-d", "-m", "demo", "-n", "flood")
	always, later := make(chan struct{}), make(chan struct{})
	close(always)
	quick, slow := follow(t, r, "flood", always), follow(t, r, "flood", later)

	r.OK("send", "flood", "--no-wait", fmt.Sprint("FLOOD ", flood))
	whole := func(sum *tally) {
		t.Helper()
		for more := true; more; {
			select {
			case _, more = <-sum.heard:
			case <-time.After(rig.Patience):
				t.Fatal("the records stopped before the turn's end")
			}
		}
		assert.Equal(t, flood/64*63, sum.bytes, "the flood is lines of 63 x")
		assert.Zero(t, sum.gaps)
	}
	whole(quick)
	close(later)
	whole(slow)
}

func TestReadsThatAreNotTakenHoldUpNoCancel(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	c.Named("long").Say("FLOOD 2000000")
	busy := c.Named("busy")
	sent := busy.Send("HANG")
	deaf, err := net.Dial("unix", r.Socket)
	require.NoError(t, err)
	defer deaf.Close()
	_, err = io.WriteString(deaf, strings.Repeat(`{"jsonrpc":"2.0","id":1,"method":"_acpmux/events","params":{"sessionId":"long"}}`+"\n", 5000)+
		`{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"busy"}}`+"\n")
	require.NoError(t, err)
	assert.Equal(t, "cancelled", sent.Result().StopReason)
}

func TestTheWaitsOfAConnectionAreBoundedTogether(t *testing.T) {
	const chats, limit = 10, 50_000
	r := rig.Demo(t)
	c := r.Up()
	var ids []string
	for i := range chats {
		ids = append(ids, c.Named(fmt.Sprint("c", i)).ID)
	}
	w, params := r.Wire(), fmt.Sprintf(`{"sessions":%s,"until":["running"]}`, jsonx.Must(ids))
	for range limit / chats {
		w.Send("_acpmux/wait", "%s", params)
	}
	assert.Equal(t, "too_many_requests", w.Refused("_acpmux/wait", "%s", params).Str("data.reason"))
	assert.Len(t, w.Frames(), 1, "the others still wait")
}

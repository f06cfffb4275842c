package board

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// reader is a sheet of ten lines over a chat of one line a row.
type reader struct {
	sheet
	rows []messages.Row
}

func newReader(rows int) *reader {
	r := &reader{}
	r.grow(rows)
	r.load(r.page(&messages.ReadTranscript{}))
	r.show()
	return r
}

func (r *reader) grow(by int) *messages.RowsChanged {
	for range by {
		seq := int64(len(r.rows) + 1)
		r.rows = append(r.rows, messages.Row{Seq: seq, Kind: messages.RowNotice, Text: fmt.Sprint("row ", seq)})
	}
	return &messages.RowsChanged{Rows: r.rows[len(r.rows)-by:], LastSeq: int64(len(r.rows))}
}

func (r *reader) page(request *messages.ReadTranscript) *messages.Transcript {
	limit, end := 100, len(r.rows)
	if request.Limit > 0 {
		limit = request.Limit
	}
	if request.BeforeSeq != nil {
		end = int(*request.BeforeSeq) - 1
	}
	start := max(end-limit, 0)
	if request.AfterSeq != nil {
		start = min(int(*request.AfterSeq), end)
		end = min(start+limit, end)
	}
	return &messages.Transcript{Rows: slices.Clone(r.rows[start:end]), HasOlder: start > 0, HasNewer: end < len(r.rows), LastSeq: int64(len(r.rows))}
}

// show reads what the screen needs, and returns that.
func (r *reader) show() (lines []string) {
	for {
		drawn := r.draw(40, 10)
		if request := r.next(); request != nil {
			r.take(request, r.page(request), nil)
			continue
		}
		for _, line := range drawn {
			lines = append(lines, strings.TrimSpace(line.String()))
		}
		return lines
	}
}

func rowsFrom(first int) (lines []string) {
	for i := range 10 {
		lines = append(lines, fmt.Sprint("· row ", first+i))
	}
	return lines
}

func TestScrollingMissesNoRowAndKeepsFew(t *testing.T) {
	r, top := newReader(3*maxRows), 3*maxRows-9
	for _, by := range []int{-10, 10} {
		for range 3*maxRows/10 - 1 {
			r.scroll(by)
			top += by
			require.Equal(t, rowsFrom(top), r.show())
			require.LessOrEqual(t, len(r.sheet.rows), maxRows)
		}
	}
	assert.Nil(t, r.anchor, "at the end it follows again")
}

func TestAFloodLeavesTheScreenWhereItIs(t *testing.T) {
	r := newReader(200)
	r.scroll(-20)
	r.change(r.grow(2 * maxRows))
	r.load(r.page(&messages.ReadTranscript{}))
	assert.Equal(t, rowsFrom(171), r.show(), "nor does a new connection move it")
	assert.Len(t, r.sheet.rows, maxRows)

	r.toEnd()
	request := r.next()
	page := r.page(request)
	r.change(r.grow(1))
	r.take(request, page, nil)
	assert.Equal(t, rowsFrom(len(r.rows)-9), r.show(), "a change that overtakes a page is not lost")
}

func TestARowThatChangedWhileAwayIsReadAgainWhereItShows(t *testing.T) {
	for _, up := range []int{150, 2 * maxRows} {
		r := newReader(3 * maxRows)
		for range up / 10 {
			r.scroll(-10)
			r.show()
		}
		top := len(r.rows) - 9 - up
		r.rows[top-3].Text, r.rows[top].Text = "above", "changed"
		r.grow(1)
		r.load(r.page(&messages.ReadTranscript{}))
		assert.Equal(t, slices.Replace(rowsFrom(top), 1, 2, "· changed"), r.show())
		r.scroll(-2)
		assert.Equal(t, "· above", r.show()[0])
	}
}

func TestAHitOpensAtItsLine(t *testing.T) {
	r := newReader(900)
	r.rows[299].Text = strings.Repeat("filler\n", 50) + "the Needle" + strings.Repeat("\nfiller", 50)
	r.open(300, "needle")
	assert.Equal(t, "┃  the Needle", r.show()[hitContext])
	assert.True(t, isHighlighted(r.draw(40, 10)[hitContext]))

	r.open(5000, "gone")
	assert.Equal(t, rowsFrom(891), r.show())
}

func TestATallRequestShowsFromItsStart(t *testing.T) {
	r := newReader(50)
	question := messages.Question{Question: "Which?", Options: slices.Repeat([]messages.Choice{{Label: "this"}}, 20)}
	r.setAsk([]messages.PendingPermission{{PermissionID: "p", Request: messages.PermissionRequest{Questions: []messages.Question{question}}}})
	assert.Equal(t, "? Which?", r.show()[0])
	assert.True(t, r.askInSight)
	assert.True(t, r.hasMoreBeneath)
	r.scroll(100)
	assert.Equal(t, "20. this", r.show()[9])
	r.scroll(-100)
	r.show()
	assert.False(t, r.askInSight)
}

func TestALongReplyIsDrawnOnlyWhereItShows(t *testing.T) {
	text := strings.Repeat("some words\n", 20000) + strings.Repeat("語", 9000) + "\nthe end"
	r := newReader(0)
	r.change(&messages.RowsChanged{Rows: []messages.Row{{Seq: 1, Kind: messages.RowReply, Text: text}}})
	assert.Equal(t, "the end", r.show()[9])
	assert.LessOrEqual(t, len(slices.DeleteFunc(slices.Clone(r.blocks), func(b *block) bool { return b.width == 0 })), 2)
	var whole strings.Builder
	for _, b := range r.blocks {
		whole.WriteString(strings.ToValidUTF8(b.row.Text, "?"))
	}
	assert.Equal(t, text, whole.String())
}

func TestHugeRowsAreNotKeptOutOfSight(t *testing.T) {
	r, text := newReader(0), strings.Repeat("words\n", maxBytes/12)
	for range 10 {
		changed := r.grow(1)
		changed.Rows[0].Text = text
		r.change(changed)
	}
	r.draw(40, 10)
	assert.LessOrEqual(t, len(r.sheet.rows), 2)
	assert.Nil(t, r.next())
}

func BenchmarkFrameOfAGrowingReply(b *testing.B) {
	for _, size := range []int{1 << 10, longText, 1 << 20} {
		b.Run(fmt.Sprint(size, "_bytes"), func(b *testing.B) {
			s := listing(b, many(1000)...)
			s.open.sheet.load(&messages.Transcript{})
			row := messages.Row{Seq: 1, Kind: messages.RowReply, Text: strings.Repeat("a few words here", size/16)}
			for b.Loop() {
				s.open.Change(&messages.RowsChanged{Rows: []messages.Row{row}})
				s.Draw()
			}
		})
	}
}

package rows

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxMimeType is the longest that a media type can be.
const maxMimeType = 255

// pictures names images by their record and their place in it, so that a row stays small and the log has the only copy.
// Those of no known record bring their data.
func pictures(blocks []jsonx.Raw, seq int64) (named []messages.Picture) {
	for i, block := range blocks {
		fields := jsonx.Fields(block)
		picture := messages.Picture{MimeType: jsonx.Head(jsonx.Lenient[string](fields["mimeType"]), maxMimeType)}
		if seq > 0 {
			picture.BlobID = fmt.Sprintf("r%d-%d", seq, i)
		} else {
			picture.Data = jsonx.Lenient[string](fields["data"])
		}
		named = append(named, picture)
	}
	return named
}

// ErrNoPicture is the error for an id that names no picture of the log.
var ErrNoPicture = errors.New("no such picture")

// Picture reads what a [messages.Picture] names.
func (l Log) Picture(id string) (messages.Blob, error) {
	place, named := strings.CutPrefix(id, "r")
	first, second, _ := strings.Cut(place, "-")
	seq, badSeq := strconv.ParseInt(first, 10, 64)
	nth, badNth := strconv.Atoi(second)
	if !named || badSeq != nil || badNth != nil || seq < 1 || seq > l.LastSeq || nth < 0 {
		return messages.Blob{}, ErrNoPicture
	}
	records, _, err := l.Read(record.Query{After: seq - 1, Before: seq + 1, MaxBytes: pageBytes})
	if len(records) == 0 {
		return messages.Blob{}, cmp.Or(err, ErrNoPicture)
	}
	blocks := transcript.PicturesOf(&records[0])
	if nth >= len(blocks) {
		return messages.Blob{}, ErrNoPicture
	}
	return jsonx.Lenient[messages.Blob](blocks[nth]), nil
}

func (f *fold) pictured(picture transcript.Pictured, subagent string) {
	images := pictures([]jsonx.Raw{picture.Block}, f.now.Seq)
	f.begin("", &entry{row: messages.Row{Kind: messages.RowReply, Subagent: subagent, Images: images}})
}

// Package export writes a chat's rows as one self-contained document, a piece at a time.
//
// Nothing is kept between pieces: a cursor says where the next begins, and at which record the chat stood for the first.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// pieceBytes bounds what a piece has of the rows.
const pieceBytes = 4 << 20

// ErrCursor is the error for a cursor that no piece of the chat has given.
var ErrCursor = errors.New("the cursor is not the next of a piece of this chat")

// Source is a chat to export.
type Source struct {
	Chat *messages.Summary
	Log  rows.Log
	// Blob reads a picture.
	Blob func(id string) (messages.Blob, error)
}

// format writes the parts of a document.
type format struct {
	head func(*header) string
	row  func(*messages.Row) string
	// gap stands between two rows.
	gap, foot string
}

var formats = map[string]format{
	messages.FormatMarkdown: {head: markdownHead, row: drawnAs(markdownCard)},
	messages.FormatHTML:     {head: htmlHead, row: drawnAs(htmlCard), foot: "</main>\n</body>\n</html>\n"},
	messages.FormatJSON:     {head: jsonHead, row: jsonRow, gap: ",", foot: "\n]}\n"},
}

func jsonHead(h *header) string { return `{"session":` + string(jsonx.Must(h)) + `,"rows":[` }

func jsonRow(row *messages.Row) string { return "\n" + string(jsonx.MustLarge(row)) }

// cursor lies offset bytes into the text of the first row that begins after the record after.
type cursor struct{ lastSeq, after, offset int64 }

func (c cursor) String() string { return fmt.Sprintf("%d.%d.%d", c.lastSeq, c.after, c.offset) }

func parseCursor(text string, lastSeq int64) (cursor, error) {
	var numbers []int64
	for field := range strings.SplitSeq(text, ".") {
		number, err := strconv.ParseInt(field, 10, 64)
		if err != nil || number < 0 {
			return cursor{}, ErrCursor
		}
		numbers = append(numbers, number)
	}
	if len(numbers) != 3 || numbers[0] > lastSeq {
		return cursor{}, ErrCursor
	}
	return cursor{numbers[0], numbers[1], numbers[2]}, nil
}

// Piece reads what a valid request asks for.
func (s Source) Piece(request messages.Export) (_ messages.Exported, err error) {
	f, at := formats[cmp.Or(request.Format, messages.FormatMarkdown)], cursor{lastSeq: s.Log.LastSeq}
	var out strings.Builder
	if request.Cursor == "" {
		out.WriteString(f.head(headerOf(s.Chat)))
	} else if at, err = parseCursor(request.Cursor, s.Log.LastSeq); err != nil {
		return messages.Exported{}, err
	}
	s.Log.LastSeq = at.lastSeq
	room := pieceBytes
	for row, err := range s.Log.After(at.after) {
		if err != nil {
			return messages.Exported{}, err
		}
		s.inlinePictures(&row)
		text := f.row(&row)
		if at.after > 0 {
			text = f.gap + text
		}
		text = text[min(at.offset, int64(len(text))):]
		part := jsonx.Head(text, room)
		out.WriteString(part)
		if len(part) < len(text) {
			at.offset += int64(len(part))
			return messages.Exported{Text: out.String(), Next: at.String()}, nil
		}
		at.after, at.offset, room = row.Seq, 0, room-len(part)
	}
	return messages.Exported{Text: out.String() + f.foot}, nil
}

// inlinePictures gives a row's pictures their data. Those of a prompt become the row's own.
func (s Source) inlinePictures(row *messages.Row) {
	if row.Prompt != nil {
		for _, image := range row.Prompt.Images {
			row.Images = append(row.Images, messages.Picture{MimeType: image.MimeType, BlobID: image.ID})
		}
	}
	row.Images = s.withData(row.Images)
	if row.Tool != nil {
		row.Tool.Images = s.withData(row.Tool.Images)
	}
	if row.Permission != nil {
		row.Permission.Tool.Images = s.withData(row.Permission.Tool.Images)
	}
}

func (s Source) withData(pictures []messages.Picture) []messages.Picture {
	pictures = slices.Clone(pictures)
	for i := range pictures {
		if p := &pictures[i]; p.BlobID != "" {
			blob, _ := s.Blob(p.BlobID) // one that is lost is only named
			p.Data, p.BlobID = blob.Data, ""
		}
	}
	return pictures
}

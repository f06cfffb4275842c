package conn

import (
	"cmp"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (c *conn) fetchPiece(l *link, a answer, request *messages.ReadPiece) {
	log, _ := c.rowLog(l, a)
	path := c.setup.Store.Chat(l.id).LogPath()
	room := min(max(cmp.Or(request.MaxBytes, maxPageBytes), utf8.UTFMax), maxPageBytes)
	c.fetchReply(l, a.to, func() (any, *messages.Error) {
		var piece messages.Piece
		var err error
		// A few bytes more show where the last character ends.
		length := room + utf8.UTFMax
		switch {
		case request.Seq > log.LastSeq:
		case request.Raw:
			piece.Text, piece.Size, err = log.Raw(request.Seq, request.Offset, length)
		case request.Row:
			piece.Text, piece.Size, err = log.Text(request.Seq, request.Offset, length)
		default:
			piece.Text, piece.Size, err = eventlog.ReadMsg(path, request.Seq, request.Offset, length)
		}
		if err != nil {
			return nil, rpcerr.Storage(err)
		}
		if piece.Size == 0 {
			return nil, rpcerr.New(messages.CodeNotFound, "piece_not_found", "the chat has no such record or row at seq %d", request.Seq)
		}
		if piece.Text = jsonx.Head(piece.Text, room); request.Offset+len(piece.Text) < piece.Size {
			piece.Next = request.Offset + len(piece.Text)
		}
		return piece, nil
	})
}

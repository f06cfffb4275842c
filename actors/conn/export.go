package conn

import (
	"errors"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript/export"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (c *conn) fetchExport(l *link, a answer, request *messages.Export) {
	log, detail := c.rowLog(l, a)
	source := export.Source{Chat: &detail.Summary, Log: log, Blob: c.blobs(l, a)}
	c.fetchReply(l, a.to, func() (any, *messages.Error) {
		piece, err := source.Piece(*request)
		if errors.Is(err, export.ErrCursor) {
			return nil, rpcerr.Params("invalid_params", "%v", err)
		}
		if err != nil {
			return nil, rpcerr.Storage(err)
		}
		return piece, nil
	})
}

package client

import (
	"context"
	"io"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ExportTo writes all pieces of an export, and holds only one at a time.
func (c *Client) ExportTo(ctx context.Context, w io.Writer, req messages.Export) error {
	chat, err := c.GetInfo(ctx, messages.GetInfo{SessionID: req.SessionID})
	if err != nil {
		return err
	}
	req.SessionID = chat.SessionID // which a rename meanwhile does not change
	for {
		piece, err := c.Export(ctx, req)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, piece.Text); err != nil || piece.Next == "" {
			return err
		}
		req.Cursor = piece.Next
	}
}

package follow

import "github.com/acpmux-actors/acpmux-actors/messages"

// Daemon is what the daemon has said of itself, or nil while the client has no connection.
func (c *Client) Daemon() *messages.DaemonInfo {
	if c.conn == nil || c.conn.broken {
		return nil
	}
	return new(c.conn.Info().Daemon)
}

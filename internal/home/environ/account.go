package environ

import (
	"crypto/sha256"
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
)

// Account names who pays for a chat on a harness. That is the harness, with a short hash
// after it if the chat has another login than the daemon's.
func (o Own) Account(harnessID string, daemon []string) string {
	if o.IsZero() {
		return harnessID
	}
	own := login(o.On(harnessID, nil, daemon))
	if own == login(daemon) {
		return harnessID
	}
	return fmt.Sprintf("%s#%x", harnessID, own[:3])
}

func login(env []string) [sha256.Size]byte {
	var values []byte
	for _, name := range logins {
		values = append(append(values, config.Getenv(env, name)...), 0)
	}
	return sha256.Sum256(values)
}

package adopt

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/claude"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// Lookout finds the turns that other processes add to a chat's conversation. The zero value has read nothing yet.
type Lookout struct {
	id, path string
	offset   int64
	// ours is set once it has passed a prompt of the chat's.
	ours bool
	// SentAt is the time of the latest such prompt.
	SentAt int64
	// Shown is the time up to which the chat has all turns, whoever added them.
	Shown int64
}

// Look returns the prompts that came after the chat's last one and were not found before, and the lookout for the next time.
// A conversation that was adopted may have none of the chat's, and is then known up to the time since.
func (l Lookout) Look(configDir, id string, since int64) (next Lookout, outside []string) {
	if info, err := os.Stat(l.path); err != nil || l.id != id || info.Size() < l.offset {
		l = Lookout{id: id, Shown: l.Shown}
		l.path, _ = locate(configDir, id)
	}
	file, err := openRegular(l.path)
	if err != nil {
		return Lookout{}, nil
	}
	defer file.Close()
	read, _ := eachLine(io.NewSectionReader(file, l.offset, 1<<62), func(line []byte) bool {
		if !bytes.Contains(line, []byte(`"turnOrigin"`)) {
			return true
		}
		r := jsonx.Lenient[row](line)
		at, _ := time.Parse(time.RFC3339, r.Timestamp)
		switch {
		case r.Type != "user" || r.Sidechain || r.Meta || r.TurnOrigin != "human" && r.TurnOrigin != "sdk":
		case claude.Sent(r.UUID):
			l.ours, l.SentAt, outside = true, max(at.UnixMilli(), 0), nil
		case l.Shown != 0 && at.UnixMilli() <= l.Shown:
		case l.ours || at.UnixMilli() > since:
			outside = append(outside, fmt.Sprintf("%.1000s", r.Message.Content.text()))
		}
		return true
	})
	l.offset += read
	return l, outside
}

package store

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// checkpointVersion is that of the state in a checkpoint, which changes more often than the log's format.
// A checkpoint of any other version is passed over, and the state is read from the log.
const checkpointVersion = 3

// checkpointHead is a checkpoint's first line. The state is the rest of the file.
type checkpointHead struct {
	Version int    `json:"version"`
	Seq     int64  `json:"seq"`
	Offset  int64  `json:"offset"`
	CRC     uint32 `json:"crc"`
}

func headFor(end eventlog.Position, state []byte) checkpointHead {
	crc := crc32.Update(crc32.ChecksumIEEE(state), crc32.IEEETable, fmt.Appendf(nil, "%d %d", end.Seq, end.Offset))
	return checkpointHead{checkpointVersion, end.Seq, end.Offset, crc}
}

// SaveCheckpoint keeps the state, in JSON, that the log up to end adds up to.
// It is a cache, and is not fsynced.
func (c Chat) SaveCheckpoint(end eventlog.Position, state []byte) error {
	return atomicfile.Replace(c.path(checkpointFile), atomicfile.Cached, append(jsonx.Must(headFor(end, state)), '\n'), state)
}

// LoadCheckpoint returns what was saved, or zero values if that is missing, damaged or of another version.
// current says that the log ends at end. Otherwise [eventlog.Replay] from end gives the rest.
func (c Chat) LoadCheckpoint() (end eventlog.Position, state []byte, current bool) {
	data, err := os.ReadFile(c.path(checkpointFile))
	first, state, _ := bytes.Cut(data, []byte{'\n'})
	var head checkpointHead
	if err != nil || jsonx.Unmarshal(first, &head) != nil {
		return eventlog.Position{}, nil, false
	}
	end = eventlog.Position{Seq: head.Seq, Offset: head.Offset}
	if len(state) == 0 || head != headFor(end, state) {
		return eventlog.Position{}, nil, false
	}
	info, err := os.Stat(c.LogPath())
	return end, state, err == nil && info.Size() == end.Offset
}

// SeenInOldCheckpoint is [Chat.Seen] for a chat of the first release, which noted that only in its checkpoint.
func (c Chat) SeenInOldCheckpoint() string {
	data, _ := os.ReadFile(c.path(checkpointFile))
	_, state, _ := bytes.Cut(data, []byte{'\n'})
	row := jsonx.Lenient[struct {
		Row messages.Summary `json:"row"`
	}](state).Row
	if row.Unread || row.LastTurn == nil {
		return ""
	}
	return row.LastTurn.TurnID
}

package notifier

import (
	"bytes"
	"os"

	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
)

// compactEvery is how many lines are added to the journal before it is written anew.
const compactEvery = 2000

const (
	fileFormat  = "acpmux-actors-alerts"
	fileVersion = 1
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// file is the tracker's journal: a header, and then one change a line. It survives the daemon's death, but perhaps not a power cut.
type file struct {
	path string
	log  zerolog.Logger
	// tail is open for adding lines, unless the next change has to write the whole file.
	tail    *os.File
	added   int
	failing bool
	// newer is set if a later release has written it. It is then neither read nor written.
	newer bool
}

// read passes over a line that is damaged.
func (f *file) read() (changes []alert.Change) {
	data, _ := os.ReadFile(f.path)
	for line := range bytes.Lines(data) {
		var either struct {
			header
			alert.Change
		}
		switch {
		case jsonx.Unmarshal(line, &either) != nil:
		case either.Version > fileVersion:
			f.newer = true
			f.log.Warn().Str("file", f.path).Msg("alerts are not stored, since a newer release has written their file")
			return nil
		case either.Format == "":
			changes = append(changes, either.Change)
		}
	}
	return changes
}

// save adds the tracker's changes. If the disk fails, alerts go out all the same: a full disk is worth one.
func (f *file) save(tracker *alert.Tracker) {
	changes := tracker.Changes()
	if len(changes) == 0 {
		return
	}
	var err error
	f.added += len(changes)
	switch {
	case f.newer:
		tracker.Compact() // which bounds it
	case f.tail == nil || f.added > compactEvery:
		err = f.rewrite(tracker.Compact())
	default:
		_, err = f.tail.Write(lines(changes))
	}
	if err != nil {
		f.close()
	}
	if err != nil && !f.failing {
		f.log.Warn().Err(err).Msg("alerts were not stored")
	}
	f.failing = err != nil
}

func (f *file) rewrite(changes []alert.Change) (err error) {
	f.close()
	head := append(jsonx.Must(header{fileFormat, fileVersion}), '\n')
	if err = atomicfile.Replace(f.path, atomicfile.Cached, head, lines(changes)); err == nil {
		f.added = 0
		f.tail, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return err
}

// close has the next change write the whole file.
func (f *file) close() {
	if f.tail != nil {
		_ = f.tail.Close()
		f.tail = nil
	}
}

func lines(changes []alert.Change) (data []byte) {
	for _, change := range changes {
		data = append(append(data, jsonx.Must(change)...), '\n')
	}
	return data
}

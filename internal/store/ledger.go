package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
)

// Ledger is the path of the file of all chats' spend: a header, and then lines that are only added to.
type Ledger string

type ledgerHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

const (
	ledgerFormat  = "acpmux-actors-ledger"
	ledgerVersion = 1
)

// Read gives each the lines in order, and counts those that are damaged. Nothing may be appended to a file that has any.
func (l Ledger) Read(each func(spend.Line)) (damaged int, err error) {
	file, err := os.Open(string(l))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(file, 64<<10)
	for first := true; ; first = false {
		text, err := lines.ReadBytes('\n')
		var line struct {
			ledgerHeader
			spend.Line
		}
		switch {
		case errors.Is(err, io.EOF) && (first || len(text) > 0):
			return damaged + 1, nil
		case errors.Is(err, io.EOF):
			return damaged, nil
		case err != nil:
			return 0, err
		case jsonx.Unmarshal(text, &line) != nil:
			damaged++
		case line.Version > ledgerVersion:
			return 0, fmt.Errorf("%s was %w (format %d; this one reads up to %d): upgrade to open it", l, eventlog.ErrNewer, line.Version, ledgerVersion)
		case line.Format != ledgerFormat:
			each(line.Line)
		}
	}
}

// Append adds lines to a file that exists. After an error it may end in a torn line.
func (l Ledger) Append(lines []spend.Line) error {
	file, err := os.OpenFile(string(l), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err = writeLines(&text, lines); err == nil {
		_, err = text.WriteTo(file)
	}
	return errors.Join(err, file.Close())
}

func writeLines(w io.Writer, lines []spend.Line) error {
	for i := range lines {
		if _, err := w.Write(append(jsonx.MustLarge(&lines[i]), '\n')); err != nil {
			return err
		}
	}
	return nil
}

// Sync makes the file and its name durable.
func (l Ledger) Sync() error {
	return atomicfile.SyncPaths([]string{string(l), filepath.Dir(string(l))})
}

func (l Ledger) draftPrefix() string {
	return atomicfile.ScratchPrefix + filepath.Base(string(l)) + "-"
}

// Draft writes and fsyncs a file that can take this one's place. Any goroutine may call it.
func (l Ledger) Draft(lines []spend.Line) (Ledger, error) {
	file, err := os.CreateTemp(filepath.Dir(string(l)), l.draftPrefix())
	if err != nil {
		return "", err
	}
	w := bufio.NewWriterSize(file, 64<<10)
	_, _ = w.Write(append(jsonx.Must(ledgerHeader{ledgerFormat, ledgerVersion}), '\n')) // an error stays with w
	if err = errors.Join(writeLines(w, lines), w.Flush(), file.Sync(), file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return Ledger(file.Name()), err
}

// Replace puts a draft in the file's place, with the lines that have come since it was written.
func (l Ledger) Replace(draft Ledger, since []spend.Line) error {
	err := draft.Append(since)
	if err == nil {
		err = os.Rename(string(draft), string(l))
	}
	if err != nil {
		_ = os.Remove(string(draft))
	}
	return err
}

// Sweep removes the drafts that a crash has left.
func (l Ledger) Sweep() {
	dir := filepath.Dir(string(l))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), l.draftPrefix()) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

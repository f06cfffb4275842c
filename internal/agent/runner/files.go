package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

const (
	// maxFile bounds a file that an edit is compared with, in bytes.
	maxFile = 4 << 20
	// readTime bounds the wait for the files of one event.
	readTime = 2 * time.Second
)

// preview gives the work that completes an event from the files that it edits, or nil if it needs none.
type preview func(agent.Event) func(edit.Reader) agent.Event

// previews completes events off the actor. Those behind one wait for it, so that all keep their order.
type previews struct {
	of     preview
	report func(any)
	// held begins with the event that a goroutine is busy with, or has just completed.
	held []agent.Event
	busy bool
}

type previewed struct {
	mail.Quiet
	event agent.Event
}

// pass takes the next events, and gives those that are complete.
func (p *previews) pass(events []agent.Event) []agent.Event {
	if p.busy {
		p.held = append(p.held, events...)
		return nil
	}
	first := 0
	if p.held != nil {
		events, p.held, first = append(p.held, events...), nil, 1
	}
	for i := first; i < len(events); i++ {
		if work := p.of(events[i]); work != nil {
			p.start(work)
			p.held = events[i:]
			return events[:i:i]
		}
	}
	return events
}

func (p *previews) start(work func(edit.Reader) agent.Event) {
	p.busy = true
	report := p.report
	routine.Go(report, func() { report(&previewed{event: work(within(readTime, readText))}) })
}

func (p *previews) finish(msg *previewed) { p.busy, p.held[0] = false, msg.event }

// within gives up on a file system that does not answer.
func within(limit time.Duration, read edit.Reader) edit.Reader {
	late, gaveUp := time.After(limit), false
	return func(path string) (string, error) {
		if gaveUp {
			return "", errSlow
		}
		var text string
		var err error
		reading := routine.Start(func() { text, err = read(path) })
		select {
		case <-reading.Done():
			routine.Wait(reading)
			return text, err
		case <-late:
			gaveUp = true
			return "", errSlow
		}
	}
}

var (
	errSlow      = errors.New("the disk did not answer in time")
	errIrregular = errors.New("it is not an ordinary file")
	errBinary    = errors.New("it is not UTF-8 text")
	errLarge     = fmt.Errorf("it is larger than %d MiB", maxFile>>20)
)

// readText opens only an ordinary file: to open a device or a pipe can act on it.
func readText(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", errors.New("its path is not absolute")
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", edit.ErrMissing
	case err != nil:
		return "", cause(err)
	case !info.Mode().IsRegular():
		return "", errIrregular
	case info.Size() > maxFile:
		return "", errLarge
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return "", cause(err)
	}
	defer file.Close()
	_ = file.SetReadDeadline(time.Now().Add(readTime)) // for what has taken the file's place since; an ordinary file has no deadlines
	var text strings.Builder
	switch size, err := io.Copy(&text, io.LimitReader(file, maxFile+1)); {
	case err != nil:
		return "", cause(err)
	case size > maxFile:
		return "", errLarge
	case !utf8.ValidString(text.String()) || strings.Contains(text.String(), "\x00"):
		return "", errBinary
	}
	return text.String(), nil
}

// cause leaves out the path, which a diff already shows.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

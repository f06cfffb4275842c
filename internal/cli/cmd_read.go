package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
)

func (a *app) readCommand() *cobra.Command {
	return group("read", "Apply a transcript reader to JSON lines on stdin; needs no daemon",
		a.command("prompt", "Say who sent each prompt", 0, 0, a.eachLine(transcript.ReadPromptJSON)),
		a.command("tool-result", "Say what each tool's result says", 0, 0, a.eachLine(transcript.ReadToolResultJSON)))
}

// eachLine answers every line that is not blank as soon as it has come, however long it is.
func (a *app) eachLine(answer func([]byte) ([]byte, error)) func(context.Context, []string) error {
	return func(ctx context.Context, _ []string) error {
		type read struct {
			line []byte
			err  error
		}
		reads := make(chan read) // a read of stdin cannot be interrupted, so a goroutine waits for it
		go func() {
			for in, err := bufio.NewReader(a.stdin), error(nil); err == nil; {
				var line []byte
				line, err = in.ReadBytes('\n')
				reads <- read{line, err}
			}
		}()
		for number := 1; a.Out.WriteError() == nil; number++ {
			var next read
			select {
			case next = <-reads:
			case <-ctx.Done():
				return ctx.Err()
			}
			if next.err != nil && !errors.Is(next.err, io.EOF) {
				return next.err
			}
			if len(bytes.TrimSpace(next.line)) > 0 {
				out, err := answer(next.line)
				if err != nil {
					return usage("line %d: %v", number, err)
				}
				a.Out.JSON(out)
			}
			if next.err != nil {
				break
			}
		}
		return nil
	}
}

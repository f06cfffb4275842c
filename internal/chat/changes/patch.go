package changes

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const partSize = 2 << 20

// patch keeps a patch in a file from its first part to its last. A span always gives the same, so any part can be asked for again.
func (l look) patch(ctx context.Context, request *messages.ReadPatch) (*messages.Patch, error) {
	if err := l.checkIssued(request.Span); err != nil {
		return nil, err
	}
	path, format := l.pathFor(request.Span, ".patch"), "--binary"
	if request.TextOnly {
		path, format = l.pathFor(request.Span, ".diff"), "--patch"
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = l.printTo(ctx, path, diffTree(request.Span, []string{format}))
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if request.Offset > size {
		return nil, rpcerr.Params("invalid_params", "offset %d is past the end of the patch, which has %d bytes", request.Offset, size)
	}
	part := make([]byte, min(partSize, size-request.Offset))
	if _, err := file.ReadAt(part, request.Offset); err != nil {
		return nil, err
	}
	next := request.Offset + int64(len(part))
	if next == size {
		next, _ = 0, os.Remove(path) // another reader may have done so
	}
	return &messages.Patch{Data: base64.StdEncoding.EncodeToString(part), Next: next}, nil
}

// printTo returns a file with all of git's output. It appears at path only once it is whole.
func (l look) printTo(ctx context.Context, path string, args []string) (*os.File, error) {
	file, err := os.CreateTemp(l.chat.Aside, "draft-")
	if err != nil {
		return nil, err
	}
	err = l.repo.Stream(ctx, func(output io.Reader) error {
		_, err := io.Copy(file, output)
		return err
	}, args...)
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_, _ = file.Close(), os.Remove(file.Name()) // the first error is the cause
		return nil, err
	}
	return file, nil
}

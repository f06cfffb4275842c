package machine

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// The functions and methods of this file are as in os.

// File is an open file or folder.
type File struct {
	node   *node
	path   string
	owner  *Process
	offset int64
	flags  int
	closed bool
}

// OpenFile opens a file, or makes it.
func OpenFile(path string, flags int, mode fs.FileMode) (*File, error) {
	n, err := lookUp("open", path)
	if flags&os.O_CREATE != 0 && (err != nil || flags&os.O_EXCL != 0) {
		if n, err = create("open", path, &node{mode: mode}); errors.Is(err, fs.ErrExist) && flags&os.O_EXCL == 0 {
			n, err = lookUp("open", path)
		}
	}
	if err != nil {
		return nil, err
	}
	if flags&os.O_TRUNC != 0 {
		n.change(edit{resize: true})
	}
	f := &File{node: n, path: path, owner: Current(), flags: flags}
	f.owner.hold(f)
	return f, nil
}

// Open opens a file for reading.
func Open(path string) (*File, error) { return OpenFile(path, os.O_RDONLY, 0) }

// CreateTemp makes a file with a new name.
func CreateTemp(dir, prefix string) (*File, error) {
	return OpenFile(filepath.Join(dir, prefix+strconv.FormatUint(rand.Uint64(), 36)), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// NewFile stands for an inherited descriptor, which only [FileConn] can use.
func NewFile(_ uintptr, name string) *File { return &File{path: name, closed: true} }

// ReadFile reads a whole file.
func ReadFile(path string) ([]byte, error) {
	n, err := lookUp("open", path)
	if err != nil {
		return nil, err
	}
	return slices.Clone(n.cached.data), nil
}

// WriteFile writes a whole file.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	f, err := OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// Truncate sets the size of a file.
func Truncate(path string, size int64) error {
	f, err := OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Truncate(size), f.Close())
}

func (f *File) usable() error {
	if f == nil || f.closed {
		return fs.ErrClosed
	}
	return nil
}

// Name is the path by which it was opened.
func (f *File) Name() string { return f.path }

// Stat describes it.
func (f *File) Stat() (fs.FileInfo, error) { return f.node.info(f.path), f.usable() }

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(into []byte, at int64) (int, error) {
	if err := f.usable(); err != nil {
		return 0, err
	}
	data := f.node.cached.data
	n := copy(into, data[min(int(at), len(data)):])
	if n < len(into) {
		return n, io.EOF
	}
	return n, nil
}

// Read implements [io.Reader].
func (f *File) Read(into []byte) (int, error) {
	n, err := f.ReadAt(into, f.offset)
	f.offset += int64(n)
	if n > 0 {
		return n, nil
	}
	return 0, err
}

// WriteAt may be cut short by the death of its process, as it is by a failure.
func (f *File) WriteAt(data []byte, at int64) (written int, err error) {
	for written < len(data) && err == nil {
		if err := f.usable(); err != nil {
			return written, err
		}
		size := sometimesPart(len(data) - written)
		if err = attempt(Write, f.path); err != nil {
			size = rand.N(size)
		}
		f.node.change(edit{at: at + int64(written), data: slices.Clone(data[written : written+size])})
		written += size
	}
	return written, err
}

// Write implements [io.Writer].
func (f *File) Write(data []byte) (int, error) {
	if f.flags&os.O_APPEND != 0 {
		f.offset = int64(len(f.node.cached.data))
	}
	n, err := f.WriteAt(data, f.offset)
	f.offset += int64(n)
	return n, err
}

// WriteString implements [io.StringWriter].
func (f *File) WriteString(text string) (int, error) { return f.Write([]byte(text)) }

// Truncate sets its size.
func (f *File) Truncate(size int64) error {
	err := f.usable()
	if err == nil {
		err = attempt(Cut, f.path)
	}
	if err == nil {
		f.node.change(edit{at: size, resize: true})
	}
	return err
}

// Sync puts it on disk.
func (f *File) Sync() error {
	if err := f.usable(); err != nil {
		return err
	}
	return f.node.fsync(f.path)
}

// Close lets go of its lock too.
func (f *File) Close() error {
	if err := f.usable(); err != nil {
		return err
	}
	f.closed = true
	f.owner.release(f)
	f.unlock()
	return nil
}

// SetReadDeadline does nothing, since no read waits.
func (*File) SetReadDeadline(time.Time) error { return nil }

// SyscallConn fails, since there is no real descriptor.
func (*File) SyscallConn() (syscall.RawConn, error) { return nil, syscall.EBADF }

// Fd is good for one call of [Flock].
func (f *File) Fd() uintptr { return uintptr(slices.Index(f.owner.held, io.Closer(f))) }

// Flock is as in syscall. It never waits, and takes any lock for an exclusive one.
func Flock(fd, how int) error {
	switch f := Current().held[fd].(*File); {
	case how&syscall.LOCK_UN != 0:
		f.unlock()
	case f.node.locker != nil && f.node.locker != f:
		return syscall.EWOULDBLOCK
	default:
		f.node.locker = f
	}
	return nil
}

func (f *File) unlock() {
	if f.node.locker == f {
		f.node.locker = nil
	}
}

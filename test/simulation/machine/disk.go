package machine

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// Change is a kind of change to the disk, which may fail.
type Change string

// The changes.
const (
	Write Change = "writes"
	Cut   Change = "truncates"
	Fsync Change = "fsyncs"
	Name  Change = "names"
)

// fsyncTakes is the longest that an fsync usually does.
const fsyncTakes = 4 * time.Millisecond

// node is a file, a folder or a socket. It promises no more than POSIX does: an fsync of a file does not save its name.
type node struct {
	mode fs.FileMode
	// cached is what processes see. It is what the disk has, after the edits that no fsync has covered.
	cached, onDisk content
	unsynced       []edit
	// synced counts the edits before those.
	synced   int
	modified time.Time
	listener *UnixListener
	locker   *File
}

var root = &node{mode: fs.ModeDir | 0o755}

type content struct {
	data    []byte
	entries map[string]*node
}

// edit is one change to a node: data at an offset, a new size, or names.
type edit struct {
	at   int64
	data []byte
	// resize makes at the file's size.
	resize bool
	// A folder loses the name from, and has target under the name to.
	from, to string
	target   *node
}

func (c *content) apply(e edit) {
	if missing := int(e.at) + len(e.data) - len(c.data); missing > 0 {
		c.data = append(c.data, make([]byte, missing)...)
	}
	copy(c.data[e.at:], e.data)
	if e.resize {
		c.data = c.data[:e.at]
	}
	delete(c.entries, e.from)
	if e.target != nil {
		if c.entries == nil {
			c.entries = map[string]*node{}
		}
		c.entries[e.to] = e.target
	}
}

func (n *node) change(e edit) {
	n.cached.apply(e)
	n.unsynced, n.modified = append(n.unsynced, e), time.Now()
}

// save puts the edits on disk until so many are.
func (n *node) save(upTo int) {
	for ; n.synced < upTo; n.synced++ {
		n.onDisk.apply(n.unsynced[0])
		n.unsynced = n.unsynced[1:]
	}
}

// fsync takes time, and covers only what came before it.
func (n *node) fsync(path string) error {
	covered := n.synced + len(n.unsynced)
	Sleep(rand.N(fsyncTakes) + weather.Delay(LateFsync, path))
	if err := attempt(Fsync, path); err != nil {
		return err
	}
	n.save(covered)
	return nil
}

// losePower keeps none, some or all of the unsynced edits of each node. The first that is lost may be torn, and zeros may follow it.
func (n *node) losePower() {
	n.save(n.synced + []int{0, rand.N(len(n.unsynced) + 1), len(n.unsynced)}[rand.N(3)])
	if len(n.unsynced) > 0 && len(n.unsynced[0].data) > 0 && rand.N(2) == 0 {
		torn := n.unsynced[0]
		kept := rand.N(len(torn.data))
		torn.data = append(torn.data[:kept], make([]byte, rand.N(2)*(len(torn.data)-kept))...)
		n.onDisk.apply(torn)
	}
	n.cached, n.unsynced = content{slices.Clone(n.onDisk.data), maps.Clone(n.onDisk.entries)}, nil
	for _, child := range n.cached.entries {
		child.losePower()
	}
}

// SyncAll puts all that has been written on disk.
func SyncAll() { root.saveAll() }

func (n *node) saveAll() {
	n.save(n.synced + len(n.unsynced))
	for _, child := range n.cached.entries {
		child.saveAll()
	}
}

// attempt comes before each change to the disk.
func attempt(change Change, path string) error {
	Step(string(change), path)
	if err := weather.Fails(change, path); err != nil {
		return &fs.PathError{Op: string(change), Path: path, Err: err}
	}
	return nil
}

package home

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Ledger is the folder in which the launchers of a home note their processes.
func Ledger(dir string) string { return filepath.Join(dir, "run", "agents") }

// keeperStem begins the path of each keeper's socket. Its pid follows.
func keeperStem(dir string) (string, error) {
	const longestPID = 10
	if stem := filepath.Join(dir, "run", "keeper-"); len(stem)+longestPID <= maxSocketPath {
		return stem, nil
	}
	stem, err := elsewhere(dir)
	return stem + ".keeper-", err
}

// ListenAsKeeper is like [Listen]. That something listens there proves the keeper alive.
func ListenAsKeeper(dir string) (*Listener, error) {
	stem, err := keeperStem(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil { // it is not made anew
		return nil, err
	}
	return bind(dir, stem+strconv.Itoa(os.Getpid()))
}

// Keeper is a connection to one of a home's keepers.
type Keeper struct {
	net.Conn
	// PID is 0 for a process in another namespace.
	PID int
}

// DialKeepers connects to those that run, and clears away the sockets of the dead.
func DialKeepers(dir string) (keepers []Keeper) {
	stem, err := keeperStem(dir)
	if err != nil {
		return nil
	}
	folder, prefix := filepath.Split(stem)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		id, ok := strings.CutPrefix(entry.Name(), prefix)
		if !ok {
			continue
		}
		conn, err := net.Dial("unix", stem+id)
		if err != nil {
			if errors.Is(err, syscall.ECONNREFUSED) && !mayBeBinding(id) {
				_ = os.Remove(stem + id)
			}
			continue
		}
		if uid, pid, err := peerOf(conn); err == nil && uid == os.Geteuid() {
			keepers = append(keepers, Keeper{conn, pid})
		} else {
			_ = conn.Close()
		}
	}
	return keepers
}

// mayBeBinding covers the moment in which a socket has its name and does not listen yet.
func mayBeBinding(id string) bool {
	pid, err := strconv.Atoi(id)
	return err == nil && pid > 0 && syscall.Kill(pid, 0) == nil
}

// AwaitsDaemon reports whether a daemon holds the home, or agents wait there for one.
func AwaitsDaemon(dir string) bool {
	if InUse(dir) {
		return true
	}
	keepers := DialKeepers(dir)
	for _, keeper := range keepers {
		_ = keeper.Close()
	}
	return len(keepers) > 0
}

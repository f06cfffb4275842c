// Package fleet is the edge between a daemon and NATS: who this host is, the
// embedded server, the link to a server, and the frames that travel on it.
package fleet

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/config"
	"github.com/acpmux-actors/acpmux-actors/internal/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
)

const (
	formatVersion = 1
	invitePrefix  = "acpmux-fleet-"
)

// Membership is this host's place in a fleet that has an embedded server. It is replaced, never changed.
type Membership struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	Secret  string `json:"secret"`
	// Hub is the serving host, Address its server, and Pin the SHA-256 of that server's certificate.
	Hub     string `json:"hub"`
	Address string `json:"address"`
	Pin     string `json:"pin"`

	// The rest is the serving host's alone. Members maps names to the SHA-256 of their secrets.
	Certificate []byte            `json:"certificate,omitempty"`
	Key         []byte            `json:"key,omitempty"`
	Members     map[string]string `json:"members,omitempty"`
}

// Serves reports whether this is the serving host.
func (m *Membership) Serves() bool { return m != nil && m.Key != nil }

func digest(secret []byte) string {
	sum := sha256.Sum256(secret)
	return hex.EncodeToString(sum[:])
}

func pathIn(home string) string { return filepath.Join(home, "run", "fleet.json") }

// Load returns nil for a home that is in no fleet.
func Load(home string) (*Membership, error) {
	data, err := os.ReadFile(pathIn(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	m, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pathIn(home), err)
	}
	return m, nil
}

// decode never quotes its input, which holds a secret.
func decode(data []byte) (*Membership, error) {
	var m Membership
	switch err := jsonx.Unmarshal(data, &m); {
	case m.Version > formatVersion:
		return nil, errors.New("it was made by a newer acpmux-actors: upgrade this one")
	case err != nil || !config.ValidHost(m.Name) || !config.ValidHost(m.Hub) || m.Secret == "" || m.Pin == "" || !config.ValidAddress(m.Address):
		return nil, errors.New("it is damaged or incomplete")
	}
	return &m, nil
}

// Save waits for the disk, since a revocation that is lost lets a host back in.
func (m *Membership) Save(home string) error {
	path := pathIn(home)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = store.ReplaceFile(path, store.Durable, jsonx.Must(m))
	}
	if err != nil {
		return err
	}
	return store.SyncPaths([]string{filepath.Dir(path)})
}

// Forget removes what [Membership.Save] wrote.
func Forget(home string) error {
	if err := os.Remove(pathIn(home)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Invite returns the membership with one more member, and that member's join string.
func (m Membership) Invite(host, address string) (with *Membership, invite, reachedAt string) {
	if listen, port, _ := net.SplitHostPort(m.Address); listen == "" || net.ParseIP(listen).IsUnspecified() {
		machine, _ := os.Hostname()
		address = cmp.Or(address, net.JoinHostPort(machine, port))
	}
	guest := Membership{Version: formatVersion, Name: host, Secret: rand.Text(), Hub: m.Name, Address: cmp.Or(address, m.Address), Pin: m.Pin}
	m.Members = maps.Clone(m.Members)
	m.Members[host] = digest([]byte(guest.Secret))
	return &m, invitePrefix + base64.RawURLEncoding.EncodeToString(jsonx.Must(guest)), guest.Address
}

// Without returns the membership with one member less.
func (m Membership) Without(host string) *Membership {
	m.Members = maps.Clone(m.Members)
	delete(m.Members, host)
	return &m
}

// ParseInvite reads a join string, which a terminal or a mail may have wrapped.
func ParseInvite(invite string) (*Membership, error) {
	encoded, ok := strings.CutPrefix(strings.Join(strings.Fields(invite), ""), invitePrefix)
	if !ok {
		return nil, errors.New("it does not begin with " + invitePrefix)
	}
	data, _ := base64.RawURLEncoding.DecodeString(encoded) // what is cut short fails below
	m, err := decode(data)
	if err != nil {
		return nil, err
	}
	m.Certificate, m.Key, m.Members = nil, nil, nil
	return m, nil
}

// Package member is who a host is in a fleet with an embedded server: its credential, on disk and in an invite.
package member

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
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
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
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

// Digest is the form in which a secret or a certificate is compared.
func Digest(secret []byte) string {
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
	case err != nil || !fleet.ValidHost(m.Name) || !fleet.ValidHost(m.Hub) || m.Secret == "" || m.Pin == "" || !fleet.ValidAddress(m.Address):
		return nil, errors.New("it is damaged or incomplete")
	}
	return &m, nil
}

// Save waits for the disk, since a revocation that is lost lets a host back in.
func (m *Membership) Save(home string) error {
	path := pathIn(home)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = atomicfile.Replace(path, atomicfile.Durable, jsonx.Must(m))
	}
	if err != nil {
		return err
	}
	return atomicfile.SyncPaths([]string{filepath.Dir(path)})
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
	m.Members[host] = Digest([]byte(guest.Secret))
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

// Found makes the membership of a serving host, with a certificate of its own.
func Found(name, listen string) (*Membership, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	// Members pin the certificate itself, so its names and dates decide nothing.
	template := &x509.Certificate{DNSNames: []string{name}, NotBefore: time.Now(), NotAfter: time.Now().AddDate(100, 0, 0)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	secret := rand.Text()
	return &Membership{
		Version: formatVersion, Name: name, Secret: secret, Hub: name, Address: listen, Pin: Digest(certificate),
		Certificate: certificate, Key: private.Seed(), Members: map[string]string{name: Digest([]byte(secret))},
	}, nil
}

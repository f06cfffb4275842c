package nats

import (
	"crypto/ed25519"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet/member"
)

// Hub is the embedded NATS server.
type Hub struct {
	server *server.Server
	// members is read by the server's goroutines, and replaced as a whole.
	members atomic.Pointer[map[string]string]
}

// Serve starts the server.
func Serve(m *member.Membership) (*Hub, error) {
	if len(m.Key) != ed25519.SeedSize {
		return nil, errors.New("the fleet's key is damaged")
	}
	// The server reports a port that is taken only in its log, so the port is tried here first.
	trial, err := net.Listen("tcp", m.Address)
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(m.Address)
	_, chosen, _ := net.SplitHostPort(trial.Addr().String())
	port, _ := strconv.Atoi(chosen)
	_ = trial.Close()

	const patience = 5 * time.Second
	h := &Hub{}
	h.members.Store(&m.Members)
	h.server, err = server.NewServer(&server.Options{
		Host: host, Port: port, NoLog: true, NoSigs: true, NoSystemAccount: true, MaxSubs: 16, WriteDeadline: backlog,
		CustomClientAuthentication: h, AuthTimeout: patience.Seconds(), TLS: true, TLSTimeout: patience.Seconds(),
		TLSConfig: &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{
			{Certificate: [][]byte{m.Certificate}, PrivateKey: ed25519.NewKeyFromSeed(m.Key)},
		}},
	})
	if err != nil {
		return nil, err
	}
	h.server.Start()
	if !h.server.ReadyForConnections(patience) {
		h.Close()
		return nil, fmt.Errorf("the NATS server did not start on %s", m.Address)
	}
	return h, nil
}

// Address is the one that the server listens on, with the port that it got.
func (h *Hub) Address(asked string) string {
	host, _, _ := net.SplitHostPort(asked)
	_, port, _ := net.SplitHostPort(h.server.Addr().String())
	return net.JoinHostPort(host, port)
}

// Check implements [server.Authentication]. A host may speak and listen only as itself.
func (h *Hub) Check(client server.ClientAuthentication) bool {
	given := client.GetOpts()
	name := given.Username
	// The server lists a connection under its nkey if it names one, and [Hub.Admit] would then miss it.
	if given.Nkey != "" || subtle.ConstantTimeCompare([]byte(member.Digest([]byte(given.Password))), []byte((*h.members.Load())[name])) != 1 {
		return false
	}
	client.RegisterUser(&server.User{Username: name, Permissions: &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: []string{subject("*", name, "*")}},
		Subscribe: &server.SubjectPermission{Allow: []string{subject(name, "*", "*"), subject(everyone, "*", "*")}},
	}})
	return true
}

// Admit replaces the members, and cuts off those who are no longer among them.
func (h *Hub) Admit(members map[string]string) error {
	before := *h.members.Swap(&members)
	const all = 1 << 20
	open, err := h.server.Connz(&server.ConnzOptions{Username: true, Limit: all})
	if err != nil {
		return err
	}
	for _, connection := range open.Conns {
		if name := connection.AuthorizedUser; members[name] != before[name] {
			_ = h.server.DisconnectClientByID(connection.Cid) // it may have gone by itself
		}
	}
	return nil
}

// Close stops the server. It may be called on nil.
func (h *Hub) Close() {
	if h != nil {
		h.server.Shutdown()
		h.server.WaitForShutdown()
	}
}

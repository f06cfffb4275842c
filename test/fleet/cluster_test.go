package fleet

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// user is an entry of a server's config, as docs/fleet.md gives it.
const user = `{user: %[1]s, password: secret-%[1]s, permissions: {publish: "acpmux.*.%[1]s.*", subscribe: ["acpmux.%[1]s.*.*", "acpmux._all.*.*"]}}` + "\n"

func writeCertificate(t *testing.T, r *rig.Rig) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return r.Write(r.Path("cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))),
		r.Write(r.Path("key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

// startServer runs nats-server on a port, or with -1 on any.
func startServer(t *testing.T, config, port string) (address string, stop func()) {
	t.Helper()
	cmd := exec.Command(os.Getenv(envServer), "-c", config, "-a", "127.0.0.1", "-p", port)
	cmd.Env = []string{}
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(stop)
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); said = append(said, lines.Text()) {
		if _, address, ok := strings.Cut(lines.Text(), "Listening for client connections on "); ok {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return address, stop
		}
	}
	t.Fatalf("nats-server did not start: %q", said)
	return "", nil
}

func TestFleetOnASeparateServer(t *testing.T) {
	r := rig.Demo(t)
	certFile, keyFile := writeCertificate(t, r)
	config := fmt.Sprintf("tls {cert_file: %q, key_file: %q}\nauthorization {users: [\n", certFile, keyFile)
	for _, name := range []string{"a", "b", "c", "x"} {
		config += fmt.Sprintf(user, name)
	}
	path := r.Write(r.Path("nats.conf"), config+"]}\n")
	address, stop := startServer(t, path, "-1")
	member := func(name, password string) *host {
		h := &host{Rig: rig.Machine(t), t: t, name: name}
		h.Configure(jsonx.Object{"fleet": jsonx.Object{
			"name": name, "servers": []string{"tls://" + address}, "user": name, "password": password, "caFile": certFile,
		}})
		h.StartDaemon()
		return h
	}
	a, b, c, wrong := member("a", "secret-a"), member("b", "secret-b"), member("c", "secret-c"), member("x", "wrong")
	meet(a, b, c)
	wrong.until("it knows why", func(f messages.Fleet) bool { return !f.Connected && strings.Contains(f.Fault, "wrong or revoked") })
	assertConfined(t, a, "tls://"+address, nats.UserInfo("x", "secret-x"), nats.RootCAs(certFile))
	fails(t, a.Run("fleet", "leave"), 1, "config.json names this fleet")

	b.OK("new", "-d", "-m", "demo", "-n", "c/x")
	local, remote := c.Dial().Follow("x"), a.Dial().Follow("c/x")
	turn := remote.Send("SLOW 2")
	remote.Await("agent_message_chunk", "tick0")
	stop()
	local.Await("agent_message_chunk", "tick2")
	_, port, _ := net.SplitHostPort(address)
	startServer(t, path, port)
	assert.Equal(t, ticks(4), turn.Reply())
	assertWhole(t, remote, local)
	b.lists("c/x")
}

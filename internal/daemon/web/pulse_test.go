package web

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hijackable hands the daemon's end of a pipe to the WebSocket.
type hijackable struct {
	*httptest.ResponseRecorder
	end net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.end, bufio.NewReadWriter(bufio.NewReader(h.end), bufio.NewWriter(h.end)), nil
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// slowLine carries 4 KiB a second each way.
type slowLine struct {
	net.Conn
	over <-chan struct{}
}

const bytesPerSecond = 4 << 10

func (l slowLine) carry(bytes int) {
	select {
	case <-time.After(time.Duration(bytes) * time.Second / bytesPerSecond):
	case <-l.over:
	}
}

func (l slowLine) Read(buffer []byte) (int, error) {
	n, err := l.Conn.Read(buffer[:min(len(buffer), bytesPerSecond)])
	l.carry(n)
	return n, err
}

func (l slowLine) Write(data []byte) (int, error) {
	l.carry(len(data))
	return l.Conn.Write(data)
}

func connect(t *testing.T, protocol string) (daemon *stream, client *websocket.Conn) {
	near, far := net.Pipe()
	accept := roundTrip(func(r *http.Request) (*http.Response, error) {
		w := hijackable{httptest.NewRecorder(), near}
		socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{protocol}})
		require.NoError(t, err)
		daemon = newStream(t.Context(), socket, func(failure any) { t.Error(failure) })
		return &http.Response{StatusCode: w.Code, Header: w.Header(), Body: slowLine{far, t.Context().Done()}}, nil
	})
	options := &websocket.DialOptions{Subprotocols: []string{protocol}, HTTPClient: &http.Client{Transport: accept}}
	client, _, err := websocket.Dial(t.Context(), "ws://daemon", options) //nolint:bodyclose // the library closes it
	require.NoError(t, err)
	client.SetReadLimit(-1)
	t.Cleanup(func() { _, _ = daemon.Close(), client.CloseNow() })
	return daemon, client
}

// listen does what the page does, and gives the first long line.
func listen(ctx context.Context, client *websocket.Conn) <-chan string {
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		var line []byte
		for {
			patience, cancel := context.WithTimeout(ctx, silence)
			_, piece, err := client.Read(patience)
			cancel()
			if err != nil {
				return
			}
			go func() { _ = client.Write(ctx, websocket.MessageText, nil) }()
			if line = append(line, piece...); strings.HasSuffix(string(piece), "\n") {
				lines <- string(line)
			}
		}
	}()
	return lines
}

func TestASilentClientIsDroppedWithinTwentySeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		daemon, _ := connect(t, pulseProtocol)
		began := time.Now()
		_, err := io.ReadAll(daemon)
		require.Error(t, err)
		assert.LessOrEqual(t, time.Since(began), 20*time.Second)
	})
}

func TestAQuietClientIsKept(t *testing.T) {
	for _, protocol := range []string{pulseProtocol, subprotocol} {
		synctest.Test(t, func(t *testing.T) {
			daemon, client := connect(t, protocol)
			if protocol == pulseProtocol {
				listen(t.Context(), client)
			}
			time.AfterFunc(10*time.Minute, func() { _ = client.Write(t.Context(), websocket.MessageText, []byte("{}")) })
			line, err := bufio.NewReader(daemon).ReadString('\n')
			require.NoError(t, err, protocol)
			assert.Equal(t, "{}\n", line, protocol)
		})
	}
}

func TestLongMessagesCrossASlowLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		daemon, client := connect(t, pulseProtocol)
		lines, long := listen(t.Context(), client), strings.Repeat("é", 60*bytesPerSecond)
		go func() { _ = client.Write(t.Context(), websocket.MessageText, []byte(long)) }()
		uploaded, err := bufio.NewReaderSize(daemon, 1<<20).ReadString('\n')
		require.NoError(t, err)

		go func() { _, _ = io.Copy(io.Discard, daemon) }()
		_, err = io.WriteString(daemon, uploaded)
		require.NoError(t, err)
		assert.Equal(t, long+"\n", <-lines)
	})
}

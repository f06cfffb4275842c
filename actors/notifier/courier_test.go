package notifier

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

func TestAFailureHoldsNoSecretAndSaysWhetherToTryAgain(t *testing.T) {
	courier := newCourier(&mail.Setup{Home: t.TempDir(), Env: []string{"PATH=/usr/bin:/bin"}})
	defer courier.dismiss()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch what := strings.TrimPrefix(r.URL.Path, "/SECRET/"); what {
		case "hang":
			courier.end(errPatience)
			panic(http.ErrAbortHandler)
		case "garble":
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = conn.Write([]byte("SECRET\r\n\r\n"))
			_ = conn.Close()
		default:
			code, _ := strconv.Atoi(what)
			w.Header().Set("Location", "/SECRET/200")
			w.WriteHeader(code)
		}
	}))
	defer server.Close()
	gone := httptest.NewServer(nil)
	gone.Close()

	path := func(what string) config.Target { return config.Target{URL: server.URL + "/SECRET/" + what} }
	script := func(text string) config.Target {
		return config.Target{Command: []string{"sh", "-c", text, "key=SECRET"}}
	}
	for _, c := range []struct {
		to   config.Target
		want *failure
	}{
		{path("204"), nil},
		{path("307"), &failure{cause: "it answered 307 Temporary Redirect, and no redirect is followed"}},
		{path("500"), &failure{cause: "it answered 500 Internal Server Error"}},
		{path("429"), &failure{cause: "it answered 429 Too Many Requests", surelyLost: true}},
		{path("garble"), &failure{cause: "it took the connection, and gave no answer in HTTP"}},
		{config.Target{URL: gone.URL + "/SECRET"}, &failure{
			cause: fmt.Sprintf("it cannot be reached: dial tcp %s: connect: connection refused", gone.Listener.Addr()), surelyLost: true,
		}},
		{script("head -c 300000 /dev/zero; head -c 300000 /dev/zero >&2"), nil},
		{script(`printf '\033[31mno\n%s at https://a/SECRET' "$0" >&2; exit 3`), &failure{cause: "it exited with status 3", complaint: "no … at …"}},
		{config.Target{Command: []string{"tell SECRET"}}, &failure{
			cause: "it did not start", complaint: "there is no such program, by its path or on the daemon's PATH", surelyLost: true,
		}},
		{path("hang"), &failure{cause: errPatience.Error()}},
	} {
		require.NoError(t, courier.life.Err())
		assert.Equal(t, c.want, courier.carry(&c.to, alert.Trial(time.Now())))
	}
	stuck := script("sleep 600 & wait")
	assert.Equal(t, &failure{cause: errPatience.Error()}, courier.carry(&stuck, alert.Trial(time.Now())))
}

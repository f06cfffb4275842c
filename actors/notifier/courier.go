package notifier

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
)

const (
	// patience bounds one try of a target.
	patience = 10 * time.Second
	// complaintBytes is how much is read of what a command says, and complaintLength how much is shown, in characters.
	complaintBytes, complaintLength = 64 << 10, 200
)

var errPatience = fmt.Errorf("it did not finish within %s", patience)

// failure is why a target did not take a message.
type failure struct {
	// cause holds no secret, and nothing that the target has said.
	cause string
	// complaint is what a command has said, which may quote the message.
	complaint string
	// surelyLost is set if another try cannot make it arrive twice.
	surelyLost bool
}

// courier carries messages until it is dismissed. Its goroutines share it, so it is never changed.
type courier struct {
	setup *mail.Setup
	// launcher ends all that a command has started, even if the daemon is killed.
	launcher proc.Launcher
	life     context.Context //nolint:containedctx // it is the courier's own, and no request's
	end      context.CancelCauseFunc
}

func newCourier(setup *mail.Setup) *courier {
	life, end := context.WithCancelCause(context.Background())
	return &courier{setup, proc.NewLauncher(), life, end}
}

// dismiss ends every try at once, and returns when no process is left.
func (c *courier) dismiss() {
	c.end(errors.New("the daemon was about to stop"))
	c.launcher.Hurry()
	_ = c.launcher.Close()
}

// carry takes a message to a target, and returns nil if it arrived. It blocks, so it is for a goroutine.
func (c *courier) carry(to *config.Target, message *alert.Message) *failure {
	ctx, cancel := context.WithTimeoutCause(c.life, patience, errPatience)
	defer cancel()
	body := append(jsonx.Must(message), '\n')
	if to.URL != "" {
		return post(ctx, to, body)
	}
	return c.run(ctx, to.Command, body)
}

func (c *courier) run(ctx context.Context, command []string, body []byte) *failure {
	argv := slices.Concat([]string{config.ExpandHome(command[0], c.setup.Env)}, command[1:])
	process, err := c.launcher.Launch(proc.Spec{Argv: argv, Env: environ.Detached(c.setup.Env), Dir: c.setup.Home})
	if err != nil {
		return &failure{cause: "it did not start", complaint: whyNot(err), surelyLost: true}
	}
	defer process.Close()
	defer context.AfterFunc(ctx, process.Stop)()
	var said []byte
	routine.Wait(
		routine.Start(func() {
			_, _ = process.Stdin().Write(body) // it need not read
			if stdin, ok := process.Stdin().(io.Closer); ok {
				_ = stdin.Close()
			}
		}),
		routine.Start(func() { _, _ = io.Copy(io.Discard, process.Stdout()) }),
		routine.Start(func() {
			said, _ = io.ReadAll(io.LimitReader(process.Stderr(), complaintBytes))
			_, _ = io.Copy(io.Discard, process.Stderr())
		}),
	)
	exit, complaint := process.Wait(), tidy(string(said), command[1:])
	switch {
	case ctx.Err() != nil:
		return &failure{cause: context.Cause(ctx).Error(), complaint: complaint}
	case exit.Code == nil:
		return &failure{cause: "it was ended by " + exit.Signal, complaint: complaint}
	case *exit.Code != 0:
		return &failure{cause: fmt.Sprint("it exited with status ", *exit.Code), complaint: complaint}
	}
	return nil
}

// whyNot leaves out the program's name, which may be a whole command line.
func whyNot(err error) string {
	if errors.Is(err, exec.ErrNotFound) {
		return "there is no such program, by its path or on the daemon's PATH"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

var address = lazy.Regexp(`[a-z]+://\S+`)

// tidy makes one line of what a command has said, less the URLs and the longer arguments, which may be secrets.
func tidy(said string, args []string) string {
	const short = 8
	for _, arg := range args {
		if len(arg) > short {
			said = strings.ReplaceAll(said, arg, "…")
		}
	}
	return visible.Text(transcript.OneLine(address().ReplaceAllString(visible.Uncoloured(said), "…"), complaintLength))
}

func post(ctx context.Context, to *config.Target, body []byte) *failure {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return &failure{cause: "its URL cannot be used"}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "acpmux-actors/"+version.Number)
	for name, value := range to.Headers {
		request.Header.Set(name, value)
	}
	client := http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSHandshakeTimeout: patience},
		// A redirect would take the headers elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return unanswered(ctx, err, connected.Load())
	}
	_ = response.Body.Close()
	code := response.StatusCode
	cause := strings.TrimSpace(fmt.Sprint("it answered ", code, " ", http.StatusText(code)))
	switch {
	case code < http.StatusMultipleChoices:
		return nil
	case code < http.StatusBadRequest:
		return &failure{cause: cause + ", and no redirect is followed"}
	}
	return &failure{cause: cause, surelyLost: code == http.StatusTooManyRequests || code == http.StatusServiceUnavailable}
}

// unanswered leaves out the URL, and what a server that speaks no HTTP has said, which may be the request itself.
func unanswered(ctx context.Context, err error, connected bool) *failure {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err
	}
	switch {
	case ctx.Err() != nil:
		return &failure{cause: context.Cause(ctx).Error(), surelyLost: !connected}
	case connected:
		return &failure{cause: "it took the connection, and gave no answer in HTTP"}
	}
	return &failure{cause: "it cannot be reached: " + tidy(err.Error(), nil), surelyLost: true}
}

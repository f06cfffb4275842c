//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A host is an open connection to the thing being measured.
type host interface {
	newChat(context.Context) (chat, error)
	close()
}

// A chat sends the checker's prompt, feeds it the reply and returns when the turn ends.
type chat func(context.Context, *checker) error

// A target says how to reach a host and, if the driver starts it, with what command.
type target struct {
	kind, address string
	command       []string
}

func parseTarget(arg string) (target, error) {
	words := strings.Fields(arg)
	if len(words) == 0 {
		return target{}, errors.New("empty target")
	}
	t := target{command: words[1:]}
	t.kind, t.address, _ = strings.Cut(words[0], ":")
	ok := false
	switch t.kind {
	case "direct", "relay":
		ok = t.address == "" && len(t.command) == 0
	case "stdio", "cli":
		ok = t.address == "" && len(t.command) > 0
	case "unix":
		ok = t.address != ""
	}
	if !ok {
		return t, fmt.Errorf("bad target %q", arg)
	}
	return t, nil
}

// open starts the target if it has a command, and returns once it has answered.
func (t target) open(ctx context.Context, o *options) (host, error) {
	claude := filepath.Join(o.dir, "bin", "claude")
	switch t.kind {
	case "direct":
		return openFloor(ctx, func() (io.ReadWriteCloser, error) {
			return spawn(append([]string{claude}, claudeArgs...), o.stderr)
		})
	case "relay":
		t.address = filepath.Join(o.dir, "relay.sock")
		t.command = []string{o.self, "serve-relay", t.address, claude}
		os.Remove(t.address)
	case "cli":
		return cliHost{t.command, o.stderr}, nil
	}
	if len(t.command) > 0 {
		child, err := spawn(t.command, o.stderr)
		if err != nil {
			return nil, err
		}
		if t.kind == "stdio" {
			return openACP(ctx, child, o.cwd)
		}
		go func() { _, _ = io.Copy(io.Discard, child); child.Close() }()
	}
	if t.kind == "relay" {
		return openFloor(ctx, func() (io.ReadWriteCloser, error) { return t.dial(ctx, "unix", t.address) })
	}
	conn, err := t.dial(ctx, "unix", t.address)
	if err != nil {
		return nil, err
	}
	return openACP(ctx, conn, o.cwd)
}

// dial gives a server that the driver started some time to listen.
func (t target) dial(ctx context.Context, network, address string) (net.Conn, error) {
	for start := time.Now(); ; time.Sleep(200 * time.Microsecond) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil || len(t.command) == 0 || ctx.Err() != nil || time.Since(start) > 10*time.Second {
			return conn, err
		}
	}
}

// cliHost runs a command for each turn, with the prompt as its last argument
// and the reply on its stdout.
type cliHost struct {
	command []string
	stderr  *os.File
}

func (cliHost) close() {}

func (h cliHost) newChat(context.Context) (chat, error) {
	return func(ctx context.Context, c *checker) error {
		child, err := spawn(append(slices.Clone(h.command), c.String()), h.stderr)
		if err != nil {
			return err
		}
		defer child.Close()
		defer context.AfterFunc(ctx, func() { child.Close() })()
		child.w.Close()
		reply, err := io.ReadAll(child)
		c.feed(string(reply))
		return err
	}, nil
}

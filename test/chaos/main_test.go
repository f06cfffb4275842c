package chaos

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"sync"
	"syscall"
	"testing"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// The test binary is also the daemon and the agents, so the shipped one needs no way in for faults.
const (
	roleDaemon = "chaos-daemon"
	roleAgent  = "chaos-agent"
)

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == roleDaemon:
		if err := serve(os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case len(os.Args) > 2 && os.Args[1] == roleAgent:
		os.Exit(playAgent(os.Args[2], os.Args[3:]))
	default:
		os.Exit(rig.Main(m))
	}
}

// promptID is what each prompt's text starts with.
var promptID = regexp.MustCompile(`prompt-\d+-\d+-id`)

// playAgent runs the demo agent, and appends to a file the id of each prompt that it reads.
func playAgent(readsPath string, args []string) int {
	reads, err := os.OpenFile(readsPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		panic(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	type frame struct {
		UUID    string `json:"uuid"`
		Command string `json:"command_uuid"`
		State   string `json:"state"`
	}
	var prompts sync.Map
	heard := &lineTap{each: func(line []byte) {
		var f frame
		if ids := promptID.FindAll(line, -1); ids != nil && jsonx.Unmarshal(line, &f) == nil {
			prompts.Store(f.UUID, string(ids[len(ids)-1])) // a recap of earlier ones may come first
		}
	}}
	said := &lineTap{each: func(line []byte) {
		var f frame
		if bytes.Contains(line, []byte(`"command_uuid"`)) && jsonx.Unmarshal(line, &f) == nil && f.State == "started" {
			id, _ := prompts.Load(f.Command)
			fmt.Fprintln(reads, id)
		}
	}}
	return demo.Run(ctx, args, os.Getenv, io.TeeReader(bufio.NewReader(os.Stdin), heard), io.MultiWriter(said, os.Stdout), os.Stderr)
}

// lineTap shows each the whole lines that are written to it.
type lineTap struct {
	each func(line []byte)
	rest []byte
}

func (t *lineTap) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if t.rest = append(t.rest, piece...); piece[len(piece)-1] == '\n' {
			t.each(t.rest)
			t.rest = t.rest[:0]
		}
	}
	return len(data), nil
}

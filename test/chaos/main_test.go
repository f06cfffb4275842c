package chaos

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/acpmux-actors/acpmux-actors/internal/daemon"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// The test binary is also the daemon, the keeper and the agents, so the shipped one needs no way in for faults.
const (
	roleDaemon = "chaos-daemon"
	roleAgent  = "chaos-agent"
	roleACP    = "chaos-acp"
)

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == keeper.Command:
		os.Exit(keeper.Main(os.Args[2]))
	case len(os.Args) > 2 && os.Args[1] == roleDaemon:
		if err := serve(os.Args[2], slices.Contains(os.Args, "--"+daemon.CheckFlag)); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case len(os.Args) > 2 && os.Args[1] == roleAgent:
		os.Exit(playAgent(notes{os.Args[2]}, os.Args[3:]))
	case len(os.Args) > 2 && os.Args[1] == roleACP:
		playACP(notes{os.Args[2]})
	default:
		os.Exit(rig.Main(m))
	}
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

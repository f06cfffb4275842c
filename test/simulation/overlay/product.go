package overlay

import (
	"fmt"
	"regexp"
	"strings"
)

// onMachine are the packages that get the simulated machine in place of the operating system.
// Those that run git, serve the page, reach other hosts or read Claude Code's own files have no part in a simulation.
var onMachine = strings.Fields(`
	actors/keepers actors/ledger actors/notifier actors/planner actors/router actors/session actors/workflowindex client
	internal/agent/demo internal/agent/runner internal/agent/tools internal/base/atomicfile internal/chat/search internal/daemon
	internal/home internal/home/config internal/proc/keeper internal/store internal/store/eventlog supervision`)

// swaps are the names that package machine has in place of another package's. Any other name of that package stays as it is.
var swaps = []struct {
	of    string
	names string
	// keep is a value of the package, whose mention keeps its import in use.
	keep string
}{
	{"os", "Chmod CreateTemp File Getpid Getwd Link Lstat Mkdir MkdirAll NewFile Open OpenFile ReadDir ReadFile Remove RemoveAll Rename SameFile Stat Truncate WriteFile", "ErrClosed"},
	{"net", "Dial DialUnix Dialer FileConn FileListener ListenUnix", "ErrClosed"},
	{"syscall", "Flock Kill", "EIO"},
	{"signal", "Notify", "Stop"},
	{"debug", "SetCrashOutput", "Stack"},
	{"heap", "Tighten", "Tighten"},
	{"proc", "Detach Detached EndOrphans FindDetached Fingerprint Running TakeOver", "ErrClosed"},
}

// productEdits replace the few functions that are nothing but system calls.
var productEdits = []Edit{
	// A keeper takes no middleware, by which its messages would be steps.
	{"supervision/guard.go", "g.inner.Receive(ctx)", `if g.member == nil && !g.stopping { machine.Step("handles", ctx.Self().Id) }; g.inner.Receive(ctx)`},
	first("internal/daemon/successor.go", "func trySuccessor(setup *mail.Setup, webAddress string) error {", "return nil"),
	first("internal/daemon/successor.go", "func (r *Resources) handOver(report func(any), stops chan os.Signal) error {", "machine.Exec()"),
	first("internal/home/listen.go", "func peerOf(conn net.Conn) (uid, pid int, err error) {", "return os.Geteuid(), machine.Peer(conn), nil"),
	{"internal/home/watch.go", `if socket != "" {`, "if false {"},
	{"internal/proc/keeper/pace.go", "nap(napLength)", "<-time.After(napLength)"},
}

// swap puts a file on the machine. It adds no line but at the end, so that stack traces fit the source.
func swap(source string) string {
	for _, s := range swaps {
		uses := regexp.MustCompile(`\b` + s.of + `\.(` + strings.ReplaceAll(s.names, " ", "|") + `)\b`)
		imports := regexp.MustCompile(`(?m)^(\t|import )"(.*/)?` + s.of + `"$`)
		if imports.MatchString(source) && uses.MatchString(source) {
			source = uses.ReplaceAllString(source, "machine.$1") + fmt.Sprintf("var _ = %s.%s\n", s.of, s.keep)
		}
	}
	if !regexp.MustCompile(`\bmachine\.[A-Z]`).MatchString(source) {
		return source
	}
	clause := regexp.MustCompile(`(?m)^package \w+$`).FindStringIndex(source)
	return source[:clause[1]] + `; import "` + module + `/test/simulation/machine"` + source[clause[1]:] + "var _ = machine.Getpid\n"
}

package release

import (
	"strings"
	"testing"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// script runs on the released store, so that each command has something to say. What comes before a colon names it in the list.
// What the agent says in its own words is left out: its shape is the agent's.
const script = `
version: version
capabilities: capabilities
daemon start: daemon start
daemon harnesses: daemon harnesses
doctor: doctor
ls: ls
session info: session info held
history: history talk
history: history cut
history: history moved
last: last talk -n 99
show: show talk
find: find talk colour
session tail: session tail held -n 1
queue: queue held
queue edit: queue held edit 1 SAY edited
queue move: queue held move 1 2
queue rm: queue held rm 1
context: context talk
new: new -d -n a -m demo
new: new -d -n b -m demo SAY hi
ensure: ensure a
ensure with a prompt: ensure a SAY hi
run: run -m demo SAY hi
exec: exec -m demo SAY hi
send: send a --prompt-id twice SAY hi
send: send a --prompt-id twice SAY hi
mcp reconnect: mcp reconnect a tracker
mcp ls: mcp ls a
session set: session set a mode=default
send --no-wait: send a --no-wait ASK
wait: wait a --until permission
pending: pending
session allow: session allow a --answer 1
wait: wait a --until ready --print
send --no-wait: send a --no-wait BASH make
wait: wait a
send --no-wait: send a --no-wait SAY never
withdraw: withdraw a
send --no-wait: send a --no-wait --no-steer SAY later
queue interrupt: queue a interrupt 1
wait: wait a --until ready
send --no-wait: send a --no-wait BASH make
wait: wait a
session deny: session deny a
wait: wait a --until ready
send: send a --on-permission fail BASH make
wait: wait a --until running --timeout 0.01
send: send a EXIT 3
queue resume: queue held resume
session cancel: session cancel b
session set: session set b policy=approve-all
send: send b WORKFLOW audit secs=600
workflows: workflows
workflows stop: workflows stop b
session fork: session fork b c
session rename: session rename c d
session stop: session stop d --purge
session take-over: session take-over watched
adopt: adopt ` + adoptedID + `
web: web --no-open
fleet serve: fleet serve --name here --listen 127.0.0.1:0
fleet invite: fleet invite there
fleet ls: fleet ls
fleet revoke: fleet revoke there
fleet leave: fleet leave
error: session info nobody
error: session rename a .bad
daemon status: daemon status
daemon shutdown: daemon shutdown`

// varying are the fields that differ from run to run, or that an agent shapes.
var varying = []string{
	".msg.", ".rawInput.", ".content[]", ".configOptions[]", ".usage.", ".agentCapabilities.", "._meta.", ".markdown[]", ".answers.",
	".turn.", ".lastTurn.", ".heardAt", ".agentPid", ".action", ".agents", ".tokens", ".toolUses", ".elapsedMs", ".fault",
}

// addOutputs adds the exit code and the --json fields of each command of the script.
func (s surface) addOutputs(t *testing.T, r *rig.Rig) {
	printed := surface{}
	for line := range strings.Lines(strings.TrimSpace(script)) {
		name, command, _ := strings.Cut(strings.TrimSpace(line), ": ")
		result := r.Run(append(strings.Fields(command), "--json")...)
		s.add("exit %d %s", result.Code, command)
		for output := range strings.Lines(result.Stdout + result.Stderr) {
			printed.addFields("json "+name, "", rig.Decode[any](t, []byte(output)))
		}
	}
	for fact := range printed {
		if !varies(fact) {
			s[fact] = true
		}
	}
}

// varies spares history and last, whose turns are stored and so are always the same.
func varies(fact string) bool {
	for _, field := range varying {
		if strings.Contains(fact, field) && !strings.Contains(fact, ": .turns") {
			return true
		}
	}
	return false
}

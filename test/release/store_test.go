package release

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	storeFolder = "chats"
	shownFile   = "shown.json"
)

// shown is what the release printed of its own store, by command.
type shown struct {
	// StoredAt is when it was written. Later times are those of a recovery.
	StoredAt int64             `json:"storedAt"`
	Output   map[string]string `json:"output"`
}

func TestAReleasedStoreOpensWholeAndGoesOn(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		r := reopen(t, release)
		require.Empty(t, storeBreaks(t, release, r))
		c := r.Dial()

		talk := c.Find("talk")
		image := rig.Ask[messages.Blob](c, messages.GetBlob{SessionID: "fork", ID: rig.Payloads[rig.Value](t, talk.Log("user_message"))[0].Str("images.0.id")})
		assert.Equal(t, base64.StdEncoding.EncodeToString([]byte(picture)), image.Data)
		assert.True(t, talk.Submit(talk.Prompt("first", "SAY again")).Duplicate, "a prompt id runs once")
		assert.Equal(t, "mode=acceptEdits model=haiku", strings.TrimSpace(talk.Say("SETTINGS")))
		for _, name := range []string{"talk", "fork"} {
			assert.Contains(t, c.Find(name).Say("HISTORY"), "SAY Hello", "%s remembers", name)
		}

		assert.Equal(t, "outcome_unknown", c.Find("cut").Info().LastTurn.Detail)
		r.OK("queue", "held", "resume")
		r.OK("wait", "held", "--until", "ready")
		assert.Equal(t, "one\n\ntwo\n", r.OK("last", "held", "-n", "2"))
		r.OK("session", "take-over", "watched")
		for _, name := range chatNames {
			assert.Equal(t, "on\n", r.OK("send", name, "SAY on"), name)
		}

		_, stored, _ := strings.Cut(string(read(t, release, storeFolder, talk.ID, "events.ndjson")), "\n")
		header := fmt.Sprintf(`{"format":"acpmux-actors-log","version":%d}`+"\n", eventlog.Version)
		assert.Equal(t, header+stored, string(read(t, r.Home, storeFolder, talk.ID, "events.ndjson")[:len(header+stored)]), "only the version changes")
	})
}

// If this fails, the chat's state has changed its meaning, and checkpoints need their next version.
func TestReleasedCheckpointsAgreeWithTheirLogs(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		cached, replayed := reopen(t, release), reopen(t, release)
		checkpoints, _ := filepath.Glob(filepath.Join(replayed.Home, storeFolder, "*", "checkpoint.ndjson"))
		require.Len(t, checkpoints, len(chatNames))
		for _, path := range checkpoints {
			require.NoError(t, os.Remove(path))
		}
		storedAt := rig.Decode[shown](t, read(t, release, shownFile)).StoredAt
		for _, name := range chatNames {
			info := func(r *rig.Rig) jsonx.Object {
				detail := rig.Decode[jsonx.Object](t, []byte(timeless(r.OK("session", "info", name, "--json"), storedAt)))
				delete(detail, "unread") // only a checkpoint knows that a person looked
				return detail
			}
			assert.Equal(t, info(replayed), info(cached), name)
		}
	})
}

func TestTheStoreGuardSeesARecordThatIsNotRead(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		r := reopen(t, release)
		logs, _ := filepath.Glob(filepath.Join(r.Home, storeFolder, "*", "events.ndjson"))
		for _, path := range logs {
			write(t, bytes.ReplaceAll(read(t, path), []byte(`"kind":"steer_read"`), []byte(`"kind":"steer_seen"`)), path)
		}
		breaks := strings.Join(storeBreaks(t, release, r), "\n")
		assert.Contains(t, breaks, "history talk --json printed")
		assert.Contains(t, breaks, "lacks the record")
	})
}

// reopen makes a machine whose home is a copy of the release's. No daemon runs yet.
func reopen(t *testing.T, release string) *rig.Rig {
	t.Helper()
	r := machine(t)
	for _, folder := range []string{storeFolder, "demo"} {
		require.NoError(t, os.CopyFS(filepath.Join(r.Home, folder), os.DirFS(filepath.Join(release, folder))))
	}
	return r
}

// corrected mends what a release showed wrongly.
var corrected = strings.NewReplacer(
	// No agent runs in a stored chat, so none of its MCP servers does.
	`{"name":"docs","status":"connected"}`, `{"name":"docs","status":"stopped"}`,
	`{"name":"tracker","status":"failed"}`, `{"name":"tracker","status":"stopped"}`,
)

// storeBreaks says how this build differs from the release on the release's own store.
func storeBreaks(t *testing.T, release string, r *rig.Rig) (breaks []string) {
	then := rig.Decode[shown](t, read(t, release, shownFile))
	for command, want := range then.Output {
		if got := timeless(output(r, command), then.StoredAt); !extends(t, command, got, corrected.Replace(want)) {
			breaks = append(breaks, fmt.Sprintf("%s printed\n%s\nand the release\n%s", command, got, want))
		}
	}
	logs, _ := filepath.Glob(filepath.Join(release, storeFolder, "*", "events.ndjson"))
	require.Len(t, logs, len(chatNames))
	for _, path := range logs {
		served := strings.Split(r.OK("session", "tail", filepath.Base(filepath.Dir(path))), "\n")
		for i, stored := range strings.Split(strings.TrimSpace(string(read(t, path))), "\n")[1:] {
			if i >= len(served)-1 || !holds(t, served[i], stored) {
				breaks = append(breaks, fmt.Sprintf("%s lacks the record %s", path, stored))
			}
		}
	}
	return breaks
}

// output runs a command. One that follows a chat is left once it has shown the chat's past.
func output(r *rig.Rig, command string) string {
	args := strings.Fields(command)
	if args[0] != "attach" {
		return r.OK(args...)
	}
	attach := r.Start(args...)
	attach.AwaitStdout(lastWords)
	attach.Interrupt()
	return attach.Wait().Stdout
}

// extends reports whether got is want, with at most some fields or columns added.
func extends(t *testing.T, command, got, want string) bool {
	if strings.HasSuffix(command, "--json") {
		return holds(t, got, want)
	}
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i, line := range wantLines {
		if len(gotLines) != len(wantLines) || !strings.HasPrefix(gotLines[i]+"\t", line+"\t") {
			return false
		}
	}
	return true
}

func holds(t *testing.T, got, want string) bool {
	return rig.Decode[rig.Value](t, []byte(got)).Contains(rig.Decode[rig.Value](t, []byte(want)))
}

var (
	milliseconds = regexp.MustCompile(`:\d{13}\b`)
	timedID      = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21}`) // a UUID of version 7
	date         = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z`)
)

// timeless blanks what depends on when the store is opened: the times and ids of a recovery, and dates.
func timeless(text string, storedAt int64) string {
	text = milliseconds.ReplaceAllStringFunc(text, func(field string) string {
		if at, _ := strconv.ParseInt(field[1:], 10, 64); at > storedAt {
			return ":0"
		}
		return field
	})
	text = timedID.ReplaceAllStringFunc(text, func(id string) string {
		if at, _ := strconv.ParseInt(id[:8]+id[9:13], 16, 64); at > storedAt {
			return "ID"
		}
		return id
	})
	return date.ReplaceAllString(text, "DATE")
}

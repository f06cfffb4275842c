package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestAdoptFindsAConversationWithoutItsID(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"claude": jsonx.Object{"kind": messages.KindClaude, "argv": []string{"claude"}}}})
	r.StartDaemon()
	project := filepath.Join(r.UserHome, ".claude", "projects", "p")
	require.NoError(t, os.MkdirAll(project, 0o700))
	store := func(folder, id, cwd, words string, hours int) string {
		at := time.Now().Add(-time.Duration(hours) * time.Hour).Format(time.RFC3339)
		row := jsonx.Object{"type": "user", "uuid": id, "cwd": cwd, "timestamp": at, "message": jsonx.Object{"content": words}}
		return r.Write(filepath.Join(folder, id+".jsonl"), fmt.Sprintf("%s\n", jsonx.Must(row)))
	}
	refuses := func(cause string, args ...string) {
		result := r.Run(append([]string{"adopt"}, args...)...)
		assert.Equal(t, 2, result.Code, args)
		assert.Contains(t, result.Stderr, cause)
	}
	adopts := func(id string, args ...string) {
		assert.Equal(t, id, rig.JSON[messages.Summary](r, append([]string{"adopt"}, args...)...).AgentSessionID)
	}
	store(project, "cc-far", r.Dir, "mend \x1b]0;owned\a the roof", 1)
	store(project, "ab-old", r.Work, "paint\nthe fence", 50)
	store(project, "ab-new", r.Work, "mow the lawn", 3)
	assert.Regexp(t, "^ab-new\t3h ago\t-\t"+r.Work+"\tmow the lawn\nab-old\t.*\tpaint the fence\ncc-far\t.*\n$", r.OK("adopt"))
	refuses("ab-old  paint the fence", "ab")
	refuses("differs from", store(r.Work, "ab-old", r.Work, "other words", 1))
	refuses("holds no conversation", r.Write(filepath.Join(r.Work, "notes.jsonl"), "{}\n"))
	refuses("a copy would miss", "--watch", store(r.Work, "stray", r.Work, "hi", 1))

	tt := r.Terminal(80, 24, "adopt")
	tt.Shows("> mow the lawn", "3h ago · this folder", "mend ␛]0;owned␇ the roof")
	tt.Type(rig.Down, rig.Esc)
	tt.Exits(0)
	assert.Empty(t, r.OK("ls"))
	tt = r.Terminal(80, 24, "adopt", "-n", "picked")
	tt.Shows("3 of 3")
	tt.Type("FENCE")
	tt.Shows("1 of 3", "> paint the fence")
	tt.Type(rig.Enter)
	assert.Contains(t, tt.Exits(0).Text(), "picked")
	assert.Contains(t, strings.Split(r.OK("adopt"), "\n")[1], "\tchat picked\t")

	adopts("ab-new", "--last")
	adopts("cc-far", "c")
	adopts("ab-old", "../user/.claude/projects/p/ab-old.jsonl")
	adopts("cc-far", "--last", "--cwd", r.UserHome)

	// A copy under any name is its conversation, and Claude Code gets one that it lacks.
	backup := r.Write(filepath.Join(r.Work, "backup.jsonl"), `{"type":"user","sessionId":"dd","message":{"content":"from afar"}}`+"\n")
	adopts("dd", backup)
	adopts("dd", backup)
	assert.Regexp(t, "^dd\t.*\t"+r.Work+"\tfrom afar\n", r.OK("adopt"))

	r.Env = append(r.Env, "CLAUDE_CONFIG_DIR="+filepath.Join(r.Dir, "other"))
	require.NoError(t, os.MkdirAll(filepath.Join(r.Dir, "other", "projects"), 0o700))
	assert.Contains(t, r.Run("adopt").Stderr, "add --env CLAUDE_CONFIG_DIR")
}

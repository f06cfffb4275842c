package fleet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestAConversationOfAnotherHostIsListedAdoptedExportedAndHandedOff(t *testing.T) {
	t.Parallel()
	a := serve(t, "a")
	b := a.add("b")
	meet(a, b)
	b.Configure(jsonx.Object{"harnesses": jsonx.Object{"claude": jsonx.Object{"kind": messages.KindClaude, "argv": []string{"claude"}}}})
	project := filepath.Join(b.UserHome, ".claude", "projects", "p")
	require.NoError(t, os.MkdirAll(project, 0o700))
	b.Write(filepath.Join(project, "far.jsonl"), `{"type":"user","uuid":"u","cwd":"`+b.Work+`","message":{"content":"mow the lawn"}}`+"\n")

	assert.Equal(t, "b/lawn\n", a.OK("adopt", "--last", "-n", "b/lawn"))
	listed := rig.JSON[messages.ConversationList](a.Rig, "adopt", "--host", "b").Conversations
	require.Len(t, listed, 1)
	assert.Equal(t, "b/lawn", listed[0].Name)

	var document strings.Builder
	require.NoError(t, a.page(false).ExportTo(a.Context(), &document, messages.Export{SessionID: "b/lawn"}))
	assert.Contains(t, document.String(), "mow the lawn")
	assert.Equal(t, document.String(), a.OK("export", "b/lawn"))

	handed := a.Run("session", "handoff", "b/lawn")
	assert.Equal(t, "cd "+b.Work+" && claude --resume far\n", handed.Stdout)
	assert.Contains(t, handed.Stderr, "a shell on b")
}

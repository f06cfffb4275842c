package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeFullDiskRefusesPromptsUntilThereIsRoom(t *testing.T) {
	r := rig.Claude(t)
	disk := r.SmallDisk()
	c := r.Up()
	chat := c.Named("cramped")
	chat.Say("before")

	disk.Fill()
	prompt := chat.Prompt("p", "SAY fits now\n"+strings.Repeat("padding ", 2000))
	for _, refusal := range []*messages.Error{c.Refused(prompt), c.Refused(messages.NewChat{Cwd: r.Work})} {
		assert.Equal(t, "storage_failed", refusal.Reason())
		assert.Contains(t, refusal.Message, disk.Cause)
	}
	assert.Len(t, rig.Events[*messages.PromptAccepted](c), 1, "what is not on disk is not acknowledged")
	assert.False(t, r.Model.Saw("fits now"))
	assert.Equal(t, "Echo: before\n", r.OK("last", "cramped"))

	disk.Free()
	retry := chat.Submit(prompt)
	assert.False(t, retry.Duplicate, "a refused prompt is forgotten")
	assert.Equal(t, "fits now", retry.Reply())
	assert.Empty(t, chat.Info().Fault)

	r.Crash()
	chat = r.Up().Find("cramped")
	assertGapless(t, chat.Log())
	assert.Equal(t, []string{"completed", "completed"}, endings(t, chat))
}

func TestClaudeDiskFillingMidTurnEndsTheTurnWithTheCause(t *testing.T) {
	r := rig.Claude(t)
	disk := r.SmallDisk()
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "cramped", Policy: messages.PolicyApproveAll})
	sent := chat.Send("BASH until [ -e go ]; do sleep 0.05; done THEN SAY " + strings.Repeat("long ", 2000))
	r.AwaitProcess("sleep 0.05")

	disk.Fill()
	r.Write(r.Path("go"), "")
	assert.Contains(t, sent.Failure().Message, disk.Cause)

	disk.Free()
	assert.Equal(t, "again", chat.Say("SAY again"))
	seen := chat.Seen()

	r.Crash()
	chat = r.Up().Find("cramped")
	assertGapless(t, chat.Log())
	assert.Equal(t, seen.Text(), chat.Log().Text(), "what a client saw is on disk")
	assert.Len(t, chat.Log(record.KindTurnStarted), 2)
	assert.Equal(t, []string{"failed", "completed"}, endings(t, chat))
}

func TestAFullDiskRefusesARestartThatWouldLoseAnAgentUntilThereIsRoom(t *testing.T) {
	r := rig.Demo(t)
	disk := r.SmallDisk()
	s := newSurvivor(t, r, ways["crash"])
	bookmarks := filepath.Join(r.Home, "chats", s.chat.ID, "bookmarks.ndjson")
	marked := func() bool {
		_, err := os.Stat(bookmarks)
		return err == nil
	}
	require.NoError(t, os.Link(bookmarks, bookmarks+".held")) // so that removing them makes no room
	disk.Fill()
	for tries := 0; marked(); tries++ {
		require.Less(t, tries, 1000)
		s.c.Do(messages.Cancel{SessionID: "a"}) // it takes a bookmark, and no record
	}
	assert.Contains(t, r.Run("daemon", "restart").Stderr, "the chat a would lose its agent")

	disk.Free()
	require.Eventually(t, marked, rig.Patience, rig.Poll)
	s.outlive(func() {})
}

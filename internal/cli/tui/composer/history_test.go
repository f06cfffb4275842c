package composer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// chats makes a home with a folder for each chat, and returns a way to start a run in one.
func chats(t *testing.T, ids ...string) (attach func(id string) *Composer) {
	t.Helper()
	home := t.TempDir()
	for _, id := range ids {
		require.NoError(t, os.MkdirAll(folderOf(home, id).dir, 0o700))
	}
	return func(id string) *Composer { return New(Options{Home: home, SessionID: id}) }
}

// recalled is all that Up brings.
func recalled(c *Composer) (entries []string) {
	for last := c.Text(); ; last = c.Text() {
		if press(c, "ctrl+home up"); c.Text() == last {
			return entries
		}
		entries = append(entries, c.Text())
	}
}

func TestTheHistoryLastsAndGoesWithItsChat(t *testing.T) {
	attach := chats(t, "a", "b", "c")
	a, b := attach("a"), attach("b")
	for _, entry := range []string{"again", "two\n\tlines", " ", "again"} {
		a.Remember(entry)
	}
	b.Remember("secret")
	file := filepath.Join(a.folder.dir, historyFile)
	require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	assert.Equal(t, []string{"again", "two\n\tlines", "secret"}, recalled(attach("a")), "a chat's own come first")
	c := attach("c")
	assert.Equal(t, []string{"secret", "again", "two\n\tlines"}, recalled(c))
	press(c, "down down")
	assert.Equal(t, "from another chat", c.Notice())

	require.NoError(t, b.folder.store.Chat("b").Remove())
	b.Remember("too late")
	typeIn(b, "a draft")
	assert.False(t, b.Close())
	assert.NoDirExists(t, b.folder.dir)
	c.Set("")
	assert.Equal(t, []string{"again", "two\n\tlines"}, recalled(c))
}

func TestTheHistoryPassesOverWhatIsDamaged(t *testing.T) {
	attach := chats(t, "a")
	c := attach("a")
	require.NoError(t, os.WriteFile(filepath.Join(c.folder.dir, historyFile), []byte("\"whole\"\n\x00\x00\n{}\n\"tor"), 0o600))
	c.Remember("next")
	assert.Equal(t, []string{"next", "whole"}, recalled(attach("a")))
}

func TestWithNoFolderTheHistoryLastsForTheRun(t *testing.T) {
	c := chats(t)("a")
	c.Remember("words")
	assert.Equal(t, []string{"words"}, recalled(c))
}

func TestWhatIsTypedToAnotherHostLastsUntilItsChatGoesOrManyFollow(t *testing.T) {
	attach := chats(t)
	old, deleted := attach("far/../old"), attach("far/deleted")
	old.Remember("words")
	typeIn(old, "a draft")
	require.True(t, old.Close())
	again := attach("far/../old")
	assert.Equal(t, []string{"words"}, recalled(again))
	assert.Equal(t, "a draft", again.cleared.inherited)

	deleted.Remember("secret")
	deleted.Forget()
	deleted.Remember("too late")
	assert.Empty(t, recalled(attach("far/deleted")))

	require.NoError(t, os.Chtimes(old.folder.dir, time.Time{}, time.Now().Add(-time.Hour)))
	for i := range maxRemote - 1 {
		require.NoError(t, os.Mkdir(fmt.Sprint(old.folder.dir, i), 0o700))
	}
	attach("far/new").Remember("more")
	assert.Empty(t, recalled(attach("far/../old")))
	assert.Equal(t, []string{"more"}, recalled(attach("far/new")))
}

func TestSeveralRunsAtOnceLoseNoEntry(t *testing.T) {
	attach := chats(t, "a")
	var runs sync.WaitGroup
	for run := range 4 {
		runs.Go(func() {
			c := attach("a")
			for i := range 10 {
				c.Remember(fmt.Sprint(run, i))
			}
		})
	}
	runs.Wait()
	assert.Len(t, attach("a").entries(), 40)
}

func TestTheHistoryIsBounded(t *testing.T) {
	c := chats(t, "a")("a")
	for _, letter := range "abcde" {
		c.Remember(strings.Repeat(string(letter), maxKeptEntry))
	}
	c.Remember(strings.Repeat("f", maxKeptEntry+1))
	var kept string
	for _, entry := range c.folder.history() {
		kept += entry[:1]
	}
	assert.Equal(t, "edcb", kept)
	assert.Len(t, c.entries(), 6, "the run has them all")

	c = New(Options{})
	for i := range maxEntries + 1 {
		c.Remember(fmt.Sprint(i))
	}
	assert.Equal(t, "1", c.entries()[len(c.entries())-1])
}

func TestTheDraftSurvivesTheHistory(t *testing.T) {
	c := holding("mine|")
	c.Remember("old")
	c.Remember("new")
	press(c, "up")
	typeIn(c, "er")
	press(c, "up up down")
	assert.Equal(t, "newer", c.Text())
	press(c, "down")
	assert.Equal(t, "mine", c.Text())

	press(c, "up")
	c.Set("") // as when the entry is sent
	assert.Contains(t, c.Notice(), "Ctrl-Y")
	press(c, "ctrl+y up")
	c.Clear()
	press(c, "ctrl+y")
	assert.Equal(t, "mine", c.Text())
}

func TestADraftWaitsForTheNextRun(t *testing.T) {
	for name, leave := range map[string]func(*Composer){
		"in hand":        func(*Composer) {},
		"cleared":        (*Composer).Clear,
		"before /quit":   func(c *Composer) { c.Clear(); c.Remember("/quit") },
		"cut":            func(c *Composer) { press(c, "ctrl+u") },
		"in the history": func(c *Composer) { c.Remember("old"); press(c, "up") },
		"while an entry was sent in its place": func(c *Composer) {
			c.Remember("old")
			press(c, "up")
			c.Set("")
			c.Remember("old")
		},
	} {
		attach := chats(t, "a")
		c := attach("a")
		paste(c, "half\tdone")
		leave(c)
		require.True(t, c.Close(), name)
		assert.False(t, attach("a").Close(), "%s: a run that only looks leaves it there", name)

		c = attach("a")
		assert.True(t, c.Empty(), name)
		assert.Contains(t, c.Notice(), "Ctrl-Y", name)
		press(c, "ctrl+y")
		assert.Equal(t, "half\tdone", c.Text(), name)
		c.Set("")
		assert.False(t, c.Close(), name)
		assert.Empty(t, attach("a").Notice(), name)
	}
}

func TestOfTwoDraftsLeftAtOnceOneGoesToTheHistory(t *testing.T) {
	attach := chats(t, "a")
	first, second := attach("a"), attach("a")
	typeIn(first, "first")
	typeIn(second, "second")
	require.True(t, first.Close() && second.Close())
	c := attach("a")
	press(c, "ctrl+y")
	assert.Equal(t, "second", c.Text())
	assert.Equal(t, []string{"first"}, recalled(c))
}

func TestAClearedDraftIsNotKeptOnceAnotherPromptIsSent(t *testing.T) {
	c := chats(t, "a")("a")
	typeIn(c, "first try")
	c.Clear()
	c.Remember("second try")
	assert.False(t, c.Close())
}

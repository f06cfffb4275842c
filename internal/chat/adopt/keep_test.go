package adopt

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func keeperOf(t *testing.T, configDir string) (k Keeper, transcript string) {
	k = Keeper{ConfigDir: configDir, Dir: filepath.Join(t.TempDir(), "kept")}
	return k, write(t, filepath.Join(configDir, "projects", "p", "one.jsonl"), user(1, "one"))
}

func age(t *testing.T, path string) {
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -40)))
}

func TestOnlyWhatTheCleanUpTookIsPutBack(t *testing.T) {
	k, transcript := keeperOf(t, t.TempDir())
	require.NoError(t, k.Keep("one", false))
	require.NoError(t, os.RemoveAll(filepath.Dir(transcript)))
	require.NoError(t, k.Keep("one", true))
	require.NoError(t, k.Restore("one"))
	assert.NoFileExists(t, transcript, "it was new, so a person deleted it")

	age(t, counterpart(transcript, k.Dir))
	require.NoError(t, k.Restore("one"))
	info, err := os.Stat(transcript)
	require.NoError(t, err)
	assert.Less(t, time.Since(info.ModTime()), shortestCleanUp)
}

func TestOnlyTheLatestConversationIsKept(t *testing.T) {
	k, first := keeperOf(t, t.TempDir())
	second := write(t, filepath.Join(filepath.Dir(first), "two.jsonl"), user(2, "two"))
	require.NoError(t, k.Keep("one", false))
	require.NoError(t, k.Keep("two", false))
	assert.NoFileExists(t, counterpart(first, k.Dir))
	assert.FileExists(t, counterpart(second, k.Dir))
}

func TestACopyKeepsTheAgeOfItsTranscript(t *testing.T) {
	k, transcript := keeperOf(t, t.TempDir())
	age(t, transcript)
	require.NoError(t, copyFile(transcript, k.Dir))
	assert.True(t, same(transcript, k.Dir))
}

func TestOutsideTurnsAreFoundOnce(t *testing.T) {
	row := func(id, origin, text string, second int) string {
		return fmt.Sprintf(`{"type":"user","uuid":%q,"turnOrigin":%q,"timestamp":"1970-01-01T00:00:%02dZ","message":{"content":%q}}`, id, origin, second, text)
	}
	ours := uuid.NewSHA1(uuid.Nil, nil).String()
	rows := []string{row(uuid.NewString(), "human", "adopted", 1), row(uuid.NewString(), "human", "since", 9)}
	dir, lookout := t.TempDir(), Lookout{}
	look := func(more ...string) (found []string) {
		rows = append(rows, more...)
		write(t, filepath.Join(dir, "projects", "p", "one.jsonl"), strings.Join(rows, "\n")+"\n")
		lookout, found = lookout.Look(dir, "one", 5000)
		return found
	}
	assert.Equal(t, []string{"since"}, look())
	assert.Empty(t, look(row(ours, "human", "ours", 10), row(uuid.NewString(), "task_notification", "done", 11)))
	assert.Equal(t, []string{"beside"}, look(row(uuid.NewString(), "sdk", "beside", 2)))
	assert.Empty(t, look(row(ours, "sdk", "ours", 12)))
	lookout = Lookout{}
	assert.Empty(t, look(), "a chat that wakes reads it all again")
}

package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
)

func TestDamageToTheLedgerCostsOnlyItsLine(t *testing.T) {
	dir := t.TempDir()
	ledger := store.Ledger(filepath.Join(dir, "ledger"))
	draft, err := ledger.Draft([]spend.Line{{Chat: "a"}})
	require.NoError(t, err)
	require.NoError(t, ledger.Replace(draft, []spend.Line{{Chat: "b"}}))
	require.NoError(t, ledger.Append([]spend.Line{{Chat: "c"}}))
	whole, err := os.ReadFile(string(ledger))
	require.NoError(t, err)
	read := func(text string) (chats string, damaged int, err error) {
		require.NoError(t, os.WriteFile(string(ledger), []byte(text), 0o600))
		damaged, err = ledger.Read(func(line spend.Line) { chats += line.Chat })
		return chats, damaged, err
	}
	for text, want := range map[string]string{
		string(whole[:len(whole)-1]):                              "ab",
		strings.Replace(string(whole), `"b"`, "\x00", 1):          "ac",
		strings.Replace(string(whole), `{"format"`, `garbage`, 1): "abc",
		"": "",
	} {
		chats, damaged, err := read(text)
		require.NoError(t, err)
		assert.Equal(t, want, chats)
		assert.Equal(t, 1, damaged, text)
	}
	_, _, err = read(strings.Replace(string(whole), `"version":1`, `"version":2`, 1))
	require.ErrorIs(t, err, eventlog.ErrNewer)

	left, err := ledger.Draft(nil)
	require.NoError(t, err)
	ledger.Sweep()
	assert.NoFileExists(t, string(left))
	assert.FileExists(t, string(ledger))
}

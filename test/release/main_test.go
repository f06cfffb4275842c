// Package release holds the product to what it has released: the Go API, the surface of the CLI, the
// protocol and the config, and the files that it stored. Each folder of testdata is one release.
package release

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

var recordAs = flag.String("record", "", "record this checkout as the release of this `name`")

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// eachRelease gives test the folder of each release.
func eachRelease(t *testing.T, test func(t *testing.T, release string)) {
	t.Parallel()
	for _, release := range releases(t) {
		t.Run(filepath.Base(release), func(t *testing.T) { test(t, release) })
	}
}

func releases(t *testing.T) []string {
	t.Helper()
	if *recordAs != "" {
		return nil
	}
	folders, err := filepath.Glob("testdata/*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	return folders
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return data
}

func write(t *testing.T, data []byte, path ...string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(path...)), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(path...), data, 0o644))
}

// Without -record it records into a scratch folder, so that the recorder still works when the next release needs it.
func TestARecordingPassesItsOwnGuards(t *testing.T) {
	t.Parallel()
	release := t.TempDir()
	if *recordAs != "" {
		release = filepath.Join("testdata", *recordAs)
	}
	write(t, read(t, "every-key.json"), release, configFile)
	recordAPI(t, release)
	recordStore(t, release)
	recordSurface(t, release)

	require.Empty(t, apiBreaks(t, release, publicPackages(t)))
	require.Empty(t, storeBreaks(t, release, reopen(t, release)))
}

package release

import (
	"archive/zip"
	"bytes"
	"go/token"
	"go/types"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/acpmux-actors/acpmux-actors/test/internal/shipped"
)

const (
	module  = "github.com/acpmux-actors/acpmux-actors"
	apiFile = "api.zip"
)

func TestTheGoAPIIsKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		assert.Empty(t, apiBreaks(t, release, publicPackages(t)))
	})
}

func TestTheAPIGuardSeesARenamedField(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		path, err := filepath.Abs("../../messages/web.go")
		require.NoError(t, err)
		renamed := bytes.Replace(read(t, path), []byte("\tAppURL "), []byte("\tAppLink "), 1)
		breaks := apiBreaks(t, release, loadPackages(t, map[string][]byte{path: renamed}, "./messages"))
		assert.Contains(t, breaks, "./messages.WebAccess.AppURL: removed")
		assert.Contains(t, breaks, "package "+module+"/client: removed")
	})
}

// publicPackages are all that another module can import, less the tests' own.
func publicPackages(t *testing.T) []*types.Package {
	return loadPackages(t, nil, ".", "./client/...", "./messages/...", "./supervision/...", "./actors/...")
}

func loadPackages(t *testing.T, overlay map[string][]byte, patterns ...string) []*types.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: "../..", Env: shipped.Env(), Overlay: overlay}, patterns...)
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(loaded))
	var all []*types.Package
	for _, p := range loaded {
		all = append(all, p.Types)
	}
	return all
}

// recordAPI writes an archive with the export data of each package, under its import path.
func recordAPI(t *testing.T, release string) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, p := range publicPackages(t) {
		export, err := archive.Create(p.Path())
		require.NoError(t, err)
		// An empty file set keeps the paths of the source files out.
		require.NoError(t, gcexportdata.Write(export, token.NewFileSet(), p))
	}
	require.NoError(t, archive.Close())
	write(t, data.Bytes(), release, apiFile)
}

func apiBreaks(t *testing.T, release string, now []*types.Package) (breaks []string) {
	archive, err := zip.OpenReader(filepath.Join(release, apiFile))
	require.NoError(t, err)
	defer archive.Close()
	var then []*types.Package
	for _, file := range archive.File {
		export, err := file.Open()
		require.NoError(t, err)
		p, err := gcexportdata.Read(export, token.NewFileSet(), map[string]*types.Package{}, file.Name)
		require.NoError(t, err)
		then = append(then, p)
	}
	report := apidiff.ModuleChanges(&apidiff.Module{Path: module, Packages: then}, &apidiff.Module{Path: module, Packages: now})
	for _, change := range report.Changes {
		if !change.Compatible {
			breaks = append(breaks, change.Message)
		}
	}
	return breaks
}

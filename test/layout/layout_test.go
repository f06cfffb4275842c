// Package layout keeps the shape of the source: its folders, what each package may reach, and conditions that hide nothing.
package layout

import (
	"go/ast"
	"go/token"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/acpmux-actors/acpmux-actors"

const (
	nats   = "github.com/nats-io/"
	actors = "github.com/asynkron/protoactor-go/"
)

func load(t *testing.T, config packages.Config, patterns ...string) []*packages.Package {
	t.Helper()
	config.Dir, config.Mode = "../..", config.Mode|packages.NeedName|packages.NeedImports|packages.NeedDeps
	loaded, err := packages.Load(&config, patterns...)
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(loaded))
	require.NotEmpty(t, loaded)
	return loaded
}

func ours(path string) bool { return strings.HasPrefix(path+"/", module+"/") }

func TestInternalHasItsTwelveFolders(t *testing.T) {
	entries, err := os.ReadDir("../../internal")
	require.NoError(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	assert.Equal(t, strings.Fields("agent base chat cli daemon fleet home mail proc store transcript wire"), names,
		"a new package goes under the folder that it belongs to")
}

// chainTo returns the imports that lead from a package to one whose path begins with prefix, or nil.
func chainTo(p *packages.Package, prefix string, seen map[string]bool) []string {
	if strings.HasPrefix(p.PkgPath, prefix) {
		return []string{p.PkgPath}
	}
	if seen[p.PkgPath] {
		return nil
	}
	seen[p.PkgPath] = true
	for _, path := range slices.Sorted(maps.Keys(p.Imports)) {
		if chain := chainTo(p.Imports[path], prefix, seen); chain != nil {
			return append([]string{p.PkgPath}, chain...)
		}
	}
	return nil
}

func TestPackagesDoNotReach(t *testing.T) {
	for _, rule := range []struct {
		pattern, tags string
		never         []string
	}{
		{"./internal/cli/tui/...", "", []string{nats, actors}},
		{"./internal/cli/editor", "", []string{nats, actors}},
		{"./client", "", []string{nats, actors, module + "/internal/home/config", module + "/internal/chat"}},
		{"./internal/base/...", "", []string{actors, module + "/messages"}},
		{"./actors/router", "", []string{nats, module + "/internal/daemon"}},
		{"./actors/conn", "", []string{nats}},
		{".", "nofleet", []string{nats}},
		{"./cmd/...", "nofleet", []string{nats}},
	} {
		for _, p := range load(t, packages.Config{BuildFlags: []string{"-tags=" + rule.tags}}, rule.pattern) {
			for _, prefix := range rule.never {
				assert.Empty(t, chainTo(p, prefix, map[string]bool{}), "%s must not reach %s", rule.pattern, prefix)
			}
		}
	}
	assert.NotEmpty(t, chainTo(load(t, packages.Config{}, ".")[0], nats, map[string]bool{}), "a chain that exists is found")
}

func TestOnlyOnePackageImportsNATS(t *testing.T) {
	for _, p := range load(t, packages.Config{}, ".", "./actors/...", "./internal/...") {
		for path := range p.Imports {
			assert.False(t, strings.HasPrefix(path, nats) && p.PkgPath != module+"/internal/fleet/nats", "%s imports %s", p.PkgPath, path)
		}
	}
}

// pure are the packages that decide and translate. They and all of ours that they import do no I/O and read no clock.
var pure = []string{
	"./messages", "./internal/chat", "./internal/agent", "./internal/agent/claude", "./internal/agent/acp",
	"./internal/transcript/...", "./internal/store/record", "./internal/wire", "./internal/wire/rights", "./internal/fleet", "./internal/cli/ask",
	"./internal/chat/quota", "./internal/chat/alert", "./internal/chat/away", "./internal/store/spend", "./internal/chat/purse", "./internal/chat/team",
	"./internal/chat/forecast", "./internal/chat/sift",
}

// harmless lists what pure code may import: a whole package, or with a dot those of its names.
var harmless = strings.Fields(`
	bufio bytes cmp crypto/sha256 encoding/base64 encoding/binary encoding/hex encoding/json errors html iter maps math path
	reflect regexp slices strconv strings unicode unicode/utf8
	fmt.Appendf fmt.Errorf fmt.Sprint fmt.Sprintf
	net.SplitHostPort net/url.PathUnescape
	path/filepath.Base path/filepath.Clean path/filepath.IsAbs path/filepath.IsLocal path/filepath.Join path/filepath.Rel
	runtime/debug.ReadBuildInfo sync.OnceValue
	time.DateOnly time.Duration time.Hour time.Location time.Millisecond time.Minute time.Second time.Time time.UnixMilli
	github.com/aymanbagabas/go-udiff github.com/go-json-experiment/json github.com/go-json-experiment/json/jsontext
	github.com/google/uuid github.com/yuin/goldmark`)

func TestPurePackagesReachNoIO(t *testing.T) {
	assert.Empty(t, impurities(t, pure...))
	assert.Contains(t, impurities(t, "./internal/store"), module+"/internal/store/eventlog uses os.OpenFile", "it sees through an import")
}

func impurities(t *testing.T, patterns ...string) (found []string) {
	packages.Visit(load(t, packages.Config{Mode: packages.NeedFiles}, patterns...), nil, func(p *packages.Package) {
		if !ours(p.PkgPath) {
			return
		}
		for _, file := range parse(t, token.NewFileSet(), p.GoFiles...) {
			for _, use := range foreignUses(p, file) {
				allows := func(entry string) bool {
					return use == entry || strings.HasPrefix(use, entry+".") || strings.Contains(entry, "goldmark") && strings.HasPrefix(use, entry)
				}
				if !slices.ContainsFunc(harmless, allows) {
					found = append(found, p.PkgPath+" uses "+use)
				}
			}
		}
	})
	slices.Sort(found)
	return slices.Compact(found)
}

// foreignUses lists what a file names of packages that are not ours, each as its import path, a dot and the name.
func foreignUses(p *packages.Package, file *ast.File) (uses []string) {
	paths := map[string]string{}
	for _, spec := range file.Imports {
		path := strings.Trim(spec.Path.Value, `"`)
		name := p.Imports[path].Name
		if spec.Name != nil {
			name = spec.Name.Name
		}
		paths[name] = path
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && paths[name.Name] != "" && !ours(paths[name.Name]) {
				uses = append(uses, paths[name.Name]+"."+selector.Sel.Name)
			}
		}
	}
	return uses
}

func TestExamplesUseThePublicAPIAlone(t *testing.T) {
	for _, p := range load(t, packages.Config{Tests: true}, "./examples/...") {
		for path := range p.Imports {
			assert.NotRegexp(t, "^"+module+"/(internal|actors|test)/", path, p.PkgPath)
		}
	}
}

package release

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

const (
	surfaceFile = "surface.txt"
	configFile  = "config.json"
)

// surface is what a program can rely on, one fact a line.
type surface map[string]bool

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

func (s surface) lacks(released []byte) (lost []string) {
	for line := range strings.Lines(string(released)) {
		if fact := strings.TrimSpace(line); !s[fact] {
			lost = append(lost, fact)
		}
	}
	return lost
}

func TestTheSurfaceIsKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		now, released := surfaceNow(t, release), read(t, release, surfaceFile)
		assert.Empty(t, now.lacks(released))

		t.Run("and the guard sees each kind of loss", func(t *testing.T) {
			lost := []string{
				"command session fork", "config websocket.token", "exit 4 session info nobody", "flag send --prompt-id VALUE",
				"json ls: .sessions[].name string", "method _acpmux/rename", "params _acpmux/rename: .newName string",
			}
			for _, fact := range lost {
				delete(now, fact)
			}
			assert.Subset(t, now.lacks(released), lost)
		})
	})
}

func recordSurface(t *testing.T, release string) {
	facts := slices.Sorted(maps.Keys(surfaceNow(t, release)))
	write(t, []byte(strings.Join(facts, "\n")+"\n"), release, surfaceFile)
}

func surfaceNow(t *testing.T, release string) surface {
	s := surface{}
	s.addCommand(rig.Machine(t), nil)
	s.addOutputs(t, reopen(t, release))
	s.addProtocol()
	s.addConfigKeys(t, release)
	return s
}

var (
	listedCommand = regexp.MustCompile(`(?m)^([a-z][a-z-]*)\t`)
	listedAliases = regexp.MustCompile(`Aliases:\n  (.*)`)
	listedFlag    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)( \S+)?  `)
)

// addCommand reads a command's help, and goes on with the commands under it.
func (s surface) addCommand(r *rig.Rig, path []string) {
	name, help := strings.Join(path, " "), r.OK(append(path, "--help")...)
	if len(path) > 0 {
		s.add("command %s", name)
	}
	if aliases := listedAliases.FindStringSubmatch(help); aliases != nil {
		for _, alias := range strings.Split(aliases[1], ", ")[1:] {
			s.add("alias %s: %s", name, alias)
		}
	}
	for _, flag := range listedFlag.FindAllStringSubmatch(help, -1) {
		short, long, value := flag[1], flag[2], ""
		if flag[3] != "" {
			value = " VALUE"
		}
		s.add("flag %s%s", strings.TrimSpace(name+" "+long), value)
		if short != "" {
			s.add("flag %s is %s", strings.TrimSpace(name+" "+short), long)
		}
	}
	if name != "help" && strings.Contains(help, " [command]") {
		for _, sub := range listedCommand.FindAllStringSubmatch(r.OK(slices.Concat([]string{"__complete"}, path, []string{""})...), -1) {
			s.addCommand(r, slices.Concat(path, sub[1:]))
		}
	}
}

// addConfigKeys adds the keys of the release's config that are still taken.
func (s surface) addConfigKeys(t *testing.T, release string) {
	_, warnings, err := config.Source{Home: release}.Load()
	require.NoError(t, err)
	var visit func(path string, object jsonx.Object)
	visit = func(path string, object jsonx.Object) {
		for name, value := range object {
			if slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, " "+path+name+": ") }) {
				continue
			}
			s.add("config %s%s", path, name)
			inner, _ := value.(jsonx.Object)
			visit(path+name+".", inner)
		}
	}
	visit("", rig.Decode[jsonx.Object](t, read(t, release, configFile)))
}

// addFields adds the path and type of each value in some JSON.
func (s surface) addFields(prefix, path string, value any) {
	switch v := value.(type) {
	case jsonx.Object:
		for name, inner := range v {
			s.addFields(prefix, path+"."+name, inner)
		}
	case []any:
		s.add("%s: %s[]", prefix, path)
		for _, inner := range v {
			s.addFields(prefix, path+"[]", inner)
		}
	case string:
		s.add("%s: %s string", prefix, path)
	case float64:
		s.add("%s: %s number", prefix, path)
	case bool:
		s.add("%s: %s boolean", prefix, path)
	}
	if _, isObject := value.(jsonx.Object); path != "" && (isObject || value == nil) {
		s.add("%s: %s", prefix, path)
	}
}

package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
)

// SaveMCPServers keeps the chat's MCP servers apart from the log, since they may hold secrets.
// Unless there are none, it waits for the disk.
func (c Chat) SaveMCPServers(servers []jsonx.Raw) error {
	return c.saveSecret(mcpFile, servers, len(servers) == 0)
}

// LoadMCPServers returns what was saved, or nil.
func (c Chat) LoadMCPServers() ([]jsonx.Raw, error) {
	return loadSecret[[]jsonx.Raw](c.path(mcpFile), "a JSON array")
}

// SaveEnvironment is like [Chat.SaveMCPServers].
func (c Chat) SaveEnvironment(env environ.Own) error {
	return c.saveSecret(environmentFile, env, env.IsZero())
}

// LoadEnvironment returns what was saved, or the zero value.
func (c Chat) LoadEnvironment() (environ.Own, error) {
	return loadSecret[environ.Own](c.path(environmentFile), "an environment in JSON")
}

func (c Chat) saveSecret(name string, value any, empty bool) error {
	if empty {
		if err := os.Remove(c.path(name)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := jsonx.Marshal(value)
	if err != nil {
		return err
	}
	if err := atomicfile.Replace(c.path(name), atomicfile.Durable, data); err != nil {
		return err
	}
	return atomicfile.SyncPaths([]string{c.Dir()})
}

func loadSecret[T any](path, shape string) (value T, err error) {
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return value, nil
	case err == nil && jsonx.Unmarshal(data, &value) != nil: // the decoder's own error may quote a secret
		return *new(T), fmt.Errorf("%s is damaged: it is not %s", path, shape)
	}
	return value, err
}

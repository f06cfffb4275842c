package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Looking returns a Repo, at the top of the checkout, that only looks. It runs no hook, nor a filter or merge driver
// of the repository's own config, and the objects that it makes go to the folder aside, which is made in a folder that
// exists and is the caller's to remove.
// They can be read from any worktree of the repository, by a Repo that looks with the same folder.
func (r Repo) Looking(ctx context.Context, place Place, aside string) (Repo, error) {
	if err := os.Mkdir(aside, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return Repo{}, err
	}
	// The folder may lie in the checkout, where each snapshot would take in the one before.
	if err := os.WriteFile(filepath.Join(aside, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return Repo{}, err
	}
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(place.CommonDir, "objects")) + `"`
	r.aside = aside
	r = r.In(place.Top).Offline().
		WithEnv("GIT_OBJECT_DIRECTORY="+aside, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted).
		WithoutHooks().WithConfig("core.fsync=none", "core.looseCompression=1")
	return r.withoutDrivers(ctx)
}

// standIns replace the settings that name a program, by the last part of the key.
var standIns = map[string]string{"clean": "", "smudge": "", "process": "", "required": "false", "driver": "git merge-file -q %A %O %B"}

func (r Repo) withoutDrivers(ctx context.Context) (Repo, error) {
	found, err := r.List(ctx, "config", "-z", "--show-scope", "--name-only", "--get-regexp", `^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$`)
	if err != nil && !Exited(err, 1) {
		return Repo{}, err
	}
	for ; len(found) >= 2; found = found[2:] {
		scope, key := found[0], found[1]
		if scope == "local" || scope == "worktree" {
			dot := strings.LastIndexByte(key, '.') + 1
			r = r.withStandIn(key[:dot], key[dot:]).withStandIn(key[:dot], "required")
		}
	}
	return r, nil
}

// withStandIn goes by way of the environment, since -c cannot take a key with an equals sign.
func (r Repo) withStandIn(section, name string) Repo {
	r.options = append(slices.Clip(r.options), "--config-env="+section+name+"=ACPMUX_GIT_"+name)
	return r.WithEnv("ACPMUX_GIT_" + name + "=" + standIns[name])
}

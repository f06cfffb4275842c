// Package adopt finds, reads and follows the transcripts that Claude Code keeps. It never changes one, and
// only adds one that Claude Code has cleaned away from under a chat, or that a person adopts from elsewhere.
//
// Its functions wait on files, so actors call them from goroutines.
package adopt

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var validID = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$`)

// Find returns a conversation's transcript under Claude Code's config folder, and the folder that it began in.
func Find(configDir, id string) (path, cwd string, refusal *messages.Error) {
	if path, refusal = locate(configDir, id); refusal != nil {
		return "", "", refusal
	}
	cwd, err := recordedCwd(path)
	if err != nil {
		return "", "", unreadable(err)
	}
	return path, cwd, nil
}

func locate(configDir, id string) (path string, refusal *messages.Error) {
	if !validID().MatchString(id) {
		return "", rpcerr.Params("adopt.not_found", "%.200q is not the id of a Claude Code conversation", id)
	}
	root := filepath.Join(configDir, "projects")
	projects, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", unreadable(err)
	}
	var newest os.FileInfo
	for _, project := range projects {
		candidate := filepath.Join(root, project.Name(), id+".jsonl")
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() && (newest == nil || info.ModTime().After(newest.ModTime())) {
			path, newest = candidate, info
		}
	}
	if path == "" {
		return "", rpcerr.Params("adopt.not_found", "Claude Code has no conversation %s under %s", id, root)
	}
	return path, nil
}

func unreadable(err error) *messages.Error {
	return rpcerr.Refused("adopt.unreadable", "the conversation cannot be read: %v", err)
}

func recordedCwd(path string) (cwd string, err error) {
	file, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = eachLine(file, func(line []byte) bool {
		var row struct {
			Cwd string `json:"cwd"`
		}
		if jsonx.Unmarshal(line, &row) == nil {
			cwd = row.Cwd
		}
		return cwd == ""
	})
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return cwd, err
}

// openRegular refuses what could make an open or a read hang.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.Open(path)
}

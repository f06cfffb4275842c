package forecaster

import (
	"os"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/forecast"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

// placesOf finds the checkouts of folders, which are worktrees where the value says so.
func placesOf(dirs map[string]bool) map[string]git.Place {
	places := map[string]git.Place{}
	for dir, isWorktree := range dirs {
		places[dir] = git.Place{}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); isWorktree && err != nil {
			continue // what is left of it belongs to no repository above the home
		}
		if place, found := git.Guess(dir); found {
			places[dir] = place
		}
	}
	return places
}

// touchedSince reports whether the checkout has gone, or is newer than the time in its index, one of the paths or a folder above one.
func touchedSince(place git.Place, paths []string, since int64) bool {
	probes := map[string]bool{place.Top: true, filepath.Join(place.GitDir, "index"): true}
	for _, path := range paths {
		for above := range forecast.Upwards(path) {
			probes[filepath.Join(place.Top, above)] = true
		}
	}
	for path := range probes {
		info, err := os.Lstat(path)
		if err == nil && info.ModTime().UnixMilli() > since || err != nil && path == place.Top {
			return true
		}
	}
	return false
}

package home

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

func announcementPath(dir string) string { return filepath.Join(dir, "run", "socket") }

// announce notes in the home where its daemon listens.
func announce(dir, socket string) error {
	path := announcementPath(dir)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(identity(dir, socket)+"\n"+socket), 0o600)
}

// announced is the socket that the home's last daemon made, if that very file is still there.
func announced(dir string) string {
	data, _ := os.ReadFile(announcementPath(dir)) // no file reads as no announcement
	noted, socket, _ := strings.Cut(string(data), "\n")
	if noted == "" || noted != identity(dir, socket) {
		return ""
	}
	return socket
}

// identity changes when the home is a copy, or when another daemon has made a socket at the path.
func identity(dir, socket string) string {
	var home syscall.Stat_t
	info, err := os.Lstat(socket)
	if err != nil || syscall.Stat(dir, &home) != nil {
		return ""
	}
	file, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return ""
	}
	return fmt.Sprint(home.Dev, home.Ino, file.Ino, info.ModTime().UnixNano())
}

package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
)

const (
	listenerFile = "listener.token"
	appFile      = "localapp.token"
	portFile     = "port"
)

// tokens are replaced as a whole. Their connections end with valid.
type tokens struct {
	listener, app string
	valid         context.Context
	revoke        context.CancelFunc
}

func (s *Server) loadTokens() error {
	listener, err := s.read(listenerFile)
	if err != nil {
		return err
	}
	app, err := s.read(appFile)
	if err != nil {
		return err
	}
	return s.setTokens(cmp.Or(s.settings.Token, listener), app)
}

// setTokens makes and saves each token that is empty.
func (s *Server) setTokens(listener, app string) error {
	t := &tokens{listener: listener, app: app}
	for file, token := range map[string]*string{listenerFile: &t.listener, appFile: &t.app} {
		if *token != "" {
			continue
		}
		secret := make([]byte, 32)
		_, _ = rand.Read(secret)
		*token = hex.EncodeToString(secret)
		if err := s.write(file, *token); err != nil {
			return err
		}
	}
	t.valid, t.revoke = context.WithCancel(s.closed)
	if old := s.tokens.Swap(t); old != nil {
		old.revoke()
	}
	return nil
}

// read gives "" for a file that is missing.
func (s *Server) read(name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(s.folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(data)), err
}

func (s *Server) write(name, value string) error {
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return err
	}
	return atomicfile.Replace(filepath.Join(s.folder, name), atomicfile.Cached, []byte(value+"\n"))
}

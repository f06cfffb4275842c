package adopt

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Identify reads a transcript that may lie anywhere. It is stray if Claude Code does not have its conversation under configDir.
func Identify(configDir, path string) (c messages.Conversation, stray bool, refusal *messages.Error) {
	info, err := os.Stat(path)
	if err != nil {
		return c, false, rpcerr.Params("adopt.not_found", "there is no such transcript: %v", err)
	}
	said := false
	if info.Mode().IsRegular() {
		c, said = glance(stored{path, info})
	}
	c.AgentSessionID = strings.TrimSuffix(filepath.Base(path), ".jsonl")
	own, _ := locate(configDir, c.AgentSessionID)
	if said && own == "" && uuid.Validate(c.AgentSessionID) != nil { // a copy under another name
		c.AgentSessionID = cmp.Or(recordedID(path), c.AgentSessionID)
		own, _ = locate(configDir, c.AgentSessionID)
	}
	switch {
	case !said || !validID().MatchString(c.AgentSessionID):
		refusal = rpcerr.Params("adopt.not_found", "%s holds no conversation: it is empty, damaged, a subagent's or no transcript", path)
	case own != "" && !same(own, path) && !bytes.Equal(digest(own, info.Size()), digest(path, info.Size())):
		refusal = rpcerr.Params("adopt.ambiguous", "%s differs from %s, which is what Claude Code would resume; adopt that, or move it away", path, own)
	}
	return c, own == "", refusal
}

func recordedID(path string) (id string) {
	file, err := openRegular(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = eachLine(io.NewSectionReader(file, 0, headBytes), func(line []byte) bool { // what can be read has to do
		id = jsonx.Lenient[struct {
			ID string `json:"sessionId"`
		}](line).ID
		return id == ""
	})
	return id
}

// digest is that of a file's first bytes.
func digest(path string, size int64) []byte {
	sum := sha256.New()
	if file, err := openRegular(path); err == nil {
		_, _ = io.CopyN(sum, file, size) // a shorter one differs
		_ = file.Close()
	}
	return sum.Sum(nil)
}

// CopyIn puts a copy of a stray transcript where Claude Code resumes it, and returns its path.
func CopyIn(configDir string, c *messages.Conversation) (string, error) {
	folder := filepath.Join(configDir, "projects", projectOf(c.Cwd))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	draft, path := filepath.Join(folder, atomicfile.ScratchPrefix+rand.Text()), filepath.Join(folder, c.AgentSessionID+".jsonl")
	defer os.Remove(draft)
	if err := copyFile(c.Path, draft); err != nil {
		return "", err
	}
	if err := os.Chtimes(draft, time.Time{}, time.Now()); err != nil { // or the clean-up could take it at once
		return "", err
	}
	return path, os.Rename(draft, path)
}

// projectOf names the folder in which Claude Code keeps the transcripts of a working folder.
func projectOf(cwd string) string {
	const longest = 200
	return jsonx.Head(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, cwd), longest)
}

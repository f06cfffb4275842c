package adopt

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	usualListed, maxListed = 1000, 10_000
	// firstWordsLength is in characters.
	firstWordsLength = 200
	// headBytes bounds the search for the first words, which may come with pictures, and tailBytes that for the last row.
	headBytes = 8 << 20
	tailBytes = 32 << 10
	// maxCwd is longer than any path that can be opened.
	maxCwd = 4096
)

// stored is a transcript's file.
type stored struct {
	path string
	os.FileInfo
}

// List reads both ends of each transcript under Claude Code's config folder. It passes over those in which nothing was said.
// chats are newest first.
func List(configDir string, request *messages.ListConversations, chats []*messages.Summary) (messages.ConversationList, *messages.Error) {
	files, err := transcripts(configDir, request.Prefix)
	if err != nil {
		return messages.ConversationList{}, unreadable(err)
	}
	resolved := ""
	if request.Cwd != "" {
		resolved, _ = filepath.EvalSymlinks(request.Cwd) // Claude Code notes a folder without its links
	}
	live, owners := livePIDs(configDir), map[string]*messages.Summary{}
	for _, chat := range chats {
		owners[chat.AgentSessionID] = chat
	}
	all := []messages.Conversation{}
	for id, file := range files {
		c, said := glance(file)
		if !said {
			continue
		}
		c.AgentSessionID, c.LivePID = id, live[id]
		if c.Cwd == "" && resolved != "" && filepath.Base(filepath.Dir(c.Path)) == projectOf(resolved) {
			c.Cwd = resolved
		}
		c.Here = request.Cwd != "" && c.Cwd != "" && (c.Cwd == filepath.Clean(request.Cwd) || c.Cwd == resolved)
		if chat := owners[id]; chat != nil {
			c.SessionID, c.Name = chat.SessionID, chat.Name
		}
		all = append(all, c)
	}
	slices.SortFunc(all, func(a, b messages.Conversation) int {
		return cmp.Or(cmp.Compare(distance(&a), distance(&b)), cmp.Compare(b.UpdatedAt, a.UpdatedAt),
			files[b.AgentSessionID].ModTime().Compare(files[a.AgentSessionID].ModTime()), cmp.Compare(a.Path, b.Path))
	})
	limit := min(cmp.Or(request.Limit, usualListed), maxListed, len(all))
	return messages.ConversationList{Conversations: all[:limit], Total: len(all), ConfigDir: configDir}, nil
}

func distance(c *messages.Conversation) int {
	if c.Here {
		return 0
	}
	return 1
}

// transcripts has, by id, the files that [locate] would find.
func transcripts(configDir, prefix string) (map[string]stored, error) {
	root, files := filepath.Join(configDir, "projects"), map[string]stored{}
	projects, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, project := range projects {
		folder := filepath.Join(root, project.Name())
		entries, _ := os.ReadDir(folder) // one that cannot be read must not hide the rest
		for _, entry := range entries {
			id, isTranscript := strings.CutSuffix(entry.Name(), ".jsonl")
			if !isTranscript || !strings.HasPrefix(id, prefix) || strings.HasPrefix(id, "agent-") || !validID().MatchString(id) {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			info, err := os.Stat(path)
			if other, twice := files[id]; err == nil && info.Mode().IsRegular() && (!twice || info.ModTime().After(other.ModTime())) {
				files[id] = stored{path, info}
			}
		}
	}
	return files, nil
}

func glance(s stored) (c messages.Conversation, said bool) {
	file, err := os.Open(s.path)
	if err != nil {
		return c, false
	}
	defer file.Close()
	c.Path, c.UpdatedAt = s.path, s.ModTime().UnixMilli()
	c.FirstWords, c.Cwd, said = opening(file, s.Size())
	if at := lastSaid(file, s.Size()); at > 0 { // a file is also touched when it is only opened, renamed or copied
		c.UpdatedAt = min(c.UpdatedAt, at)
	}
	return c, said
}

// opening finds the person's first words. A command, or another's message, stands for them only if the model answered it.
func opening(file *os.File, size int64) (words, cwd string, said bool) {
	t := newTeller(file.Name(), record.Cursor{})
	_, _ = eachLine(io.NewSectionReader(file, 0, headBytes), func(line []byte) bool { // what can be read has to do
		t.read(line)
		for _, entry := range t.entries {
			if entry.Prompt != nil && !said {
				words = firstWords(entry.Prompt)
				said = entry.From == "" && !isCommand(words)
			}
		}
		t.entries, said = t.entries[:0], said || t.Mark != ""
		return !said
	})
	return words, jsonx.Head(t.cwd, maxCwd), said || size > headBytes
}

func firstWords(prompt []messages.Block) string {
	var texts, attached []string
	for i := range prompt {
		if b := &prompt[i]; b.Type == "text" {
			texts = append(texts, b.Text)
		} else {
			attached = append(attached, "["+cmp.Or(b.Name, b.Type)+"]")
		}
	}
	line := transcript.PromptLine(transcript.Prompt{Text: strings.Join(texts, "\n"), Client: transcript.ClientAdopt}, transcript.Context{})
	return transcript.OneLine(cmp.Or(line, strings.Join(attached, " ")), firstWordsLength)
}

// isCommand passes over a path, which has a second slash.
func isCommand(words string) bool {
	first, _, _ := strings.Cut(words, " ")
	return strings.HasPrefix(first, "!") || strings.LastIndexByte(first, '/') == 0
}

// lastSaid is the time of the last message, or 0 if the file's end does not tell.
func lastSaid(file *os.File, size int64) int64 {
	tail := make([]byte, min(size, tailBytes))
	n, _ := file.ReadAt(tail, size-int64(len(tail))) // it may have been cut meanwhile
	for _, line := range slices.Backward(bytes.Split(tail[:n], []byte("\n"))) {
		r := jsonx.Lenient[struct {
			Type      string `json:"type"`
			Timestamp string `json:"timestamp"`
		}](line)
		if at, err := time.Parse(time.RFC3339, r.Timestamp); err == nil && (r.Type == "user" || r.Type == "assistant") {
			return at.UnixMilli()
		}
	}
	return 0
}

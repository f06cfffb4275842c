package demo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// row is one message. Only a prompt that opened a turn has its text kept.
type row struct {
	UUID   string `json:"uuid"`
	Prompt string `json:"prompt,omitempty"`
	Model  string `json:"model,omitempty"`
}

// conversation is what a resume restores. Its file appears with the first prompt.
type conversation struct {
	id     string
	path   string // empty without a home, and then nothing is kept
	rows   []row
	onDisk bool // the file holds exactly rows
}

// notFoundError is the id of a conversation that cannot be resumed.
type notFoundError string

func (e notFoundError) Error() string { return "No conversation found with session ID: " + string(e) }

func openConversation(o options) (*conversation, error) {
	c := &conversation{id: cmp.Or(o.sessionID, newID())}
	if !validID(c.id) {
		return nil, fmt.Errorf("--session-id %q is not a UUID", c.id)
	}
	if o.resume != "" {
		var err error
		if c.rows, err = loadRows(o); err != nil {
			return nil, err
		}
		if !o.fork {
			if o.sessionID != "" {
				return nil, errors.New("--session-id can only be used with --resume if --fork-session is also specified")
			}
			c.id = o.resume
		}
	}
	c.path = conversationPath(o.home, c.id)
	if _, err := os.Stat(c.path); err == nil && o.sessionID != "" {
		return nil, fmt.Errorf("Error: Session ID %s is already in use.", c.id) //nolint:revive,staticcheck // Claude Code's words
	}
	return c, nil
}

func loadRows(o options) ([]row, error) {
	if !validID(o.resume) {
		return nil, notFoundError(o.resume)
	}
	data, err := os.ReadFile(conversationPath(o.home, o.resume))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFoundError(o.resume)
	} else if err != nil {
		return nil, err
	}
	var rows []row
	for line := range bytes.Lines(data) {
		var r row
		if jsonx.Unmarshal(line, &r) == nil {
			rows = append(rows, r)
		}
	}
	if o.resumeAt == "" {
		return rows, nil
	}
	last := slices.IndexFunc(rows, func(r row) bool { return r.UUID == o.resumeAt })
	if last < 0 {
		return nil, fmt.Errorf("No message found with message.uuid of: %s", o.resumeAt) //nolint:staticcheck // Claude Code's words
	}
	return rows[:last+1], nil
}

func (c *conversation) add(r row) (err error) {
	c.rows = append(c.rows, r)
	switch {
	case c.path == "":
	case c.onDisk:
		err = appendFile(c.path, encodeRows(r))
	default:
		err = replaceFile(c.path, encodeRows(c.rows...))
	}
	c.onDisk = err == nil
	return err
}

// rewind drops a message and all after it, and reports whether there is one.
func (c *conversation) rewind(id string) bool {
	i := slices.IndexFunc(c.rows, func(r row) bool { return r.UUID == id })
	if i >= 0 {
		c.rows, c.onDisk = c.rows[:i], false
	}
	return i >= 0
}

func (c *conversation) prompts() (prompts []string) {
	for _, r := range c.rows {
		if r.Prompt != "" {
			prompts = append(prompts, r.Prompt)
		}
	}
	return prompts
}

// model is the model that answered last.
func (c *conversation) model() (model string) {
	for _, r := range c.rows {
		model = cmp.Or(r.Model, model)
	}
	return model
}

func (a *agent) remember(r row) {
	if err := a.conversation.add(r); err != nil {
		a.warn("cannot save the conversation: %v", err)
	}
}

func encodeRows(rows ...row) (data []byte) {
	for _, r := range rows {
		data = append(append(data, jsonx.Must(r)...), '\n')
	}
	return data
}

func appendFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Replace(path, atomicfile.Cached, data)
}

func conversationPath(home, id string) string {
	if home == "" {
		return ""
	}
	return filepath.Join(home, "demo", id+".jsonl")
}

func newID() string { return uuid.NewString() }

// validID accepts only the plain form of a UUID, which is safe as a file name.
func validID(id string) bool { return len(id) == 36 && uuid.Validate(id) == nil }

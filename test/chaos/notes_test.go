package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// The files in which a host's agents take notes, one a line.
const (
	readsFile = "reads"
	toolsFile = "tools"
	heardFile = "heard"
)

// speechName is that of a process's file, from its id and its start. A line is a quoted delta, its cost so far, or the id of a prompt whose turn ends.
const speechName = "speech-%d-%d"

// notes are an agent's, in its host's folder.
type notes struct {
	dir    string
	speech *os.File
}

func openNotes(dir string) notes {
	speech, err := os.Create(filepath.Join(dir, fmt.Sprintf(speechName, os.Getpid(), time.Now().UnixMilli())))
	if err != nil {
		panic(err)
	}
	return notes{dir, speech}
}

func (n notes) Read(prompt string)         { n.add(readsFile, prompt) }
func (n notes) Called(prompt, tool string) { n.add(toolsFile, prompt+" "+tool) }
func (n notes) Heard(answer string)        { n.add(heardFile, answer) }
func (n notes) Says(text string)           { fmt.Fprintf(n.speech, "%q\n", text) }
func (n notes) Spent(usd float64)          { fmt.Fprintln(n.speech, usd) }
func (n notes) Ends(prompt string)         { fmt.Fprintln(n.speech, prompt) }

func (n notes) add(name, line string) {
	file, err := os.OpenFile(filepath.Join(n.dir, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		panic(err)
	}
	defer file.Close()
	fmt.Fprintln(file, line)
}

func (h *host) readSpeeches() (speeches []Speech) {
	files, err := os.ReadDir(h.Dir)
	require.NoError(h.t, err)
	for _, file := range files {
		speech := Speech{Ends: map[string]int{}, SpentBy: map[string]float64{}}
		if _, err := fmt.Sscanf(file.Name(), speechName, &speech.PID, &speech.Began); err != nil {
			continue
		}
		var text strings.Builder
		for line := range strings.SplitSeq(h.Read(filepath.Join(h.Dir, file.Name())), "\n") {
			if delta, err := strconv.Unquote(line); err == nil {
				text.WriteString(Unbroken(delta))
			} else if usd, err := strconv.ParseFloat(line, 64); err == nil {
				speech.SpentUSD = usd
			} else if line != "" {
				speech.Ends[line], speech.SpentBy[line] = text.Len(), speech.SpentUSD
			}
		}
		speech.Text = text.String()
		speeches = append(speeches, speech)
	}
	return speeches
}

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

// speechName is that of a process's file, from its id and its start. A line is a quoted delta, its cost so far, or the id of a prompt whose turn ends.
const speechName = "speech-%d-%d"

// speaker notes what an agent is about to stream.
type speaker struct{ file *os.File }

func (n notes) beginSpeech() speaker {
	file, err := os.Create(filepath.Join(n.dir, fmt.Sprintf(speechName, os.Getpid(), time.Now().UnixMilli())))
	if err != nil {
		panic(err)
	}
	return speaker{file}
}

func (s speaker) say(text string) { fmt.Fprintf(s.file, "%q\n", text) }

func (s speaker) spent(usd float64) { fmt.Fprintln(s.file, usd) }

func (s speaker) end(prompt string) { fmt.Fprintln(s.file, prompt) }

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

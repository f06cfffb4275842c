package transcript_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
)

// The expected values in testdata are model-labelled: a language model wrote them from the reading rules.
func TestLabelledCases(t *testing.T) {
	for file, read := range map[string]func([]byte) ([]byte, error){
		"testdata/prompts.jsonl":      transcript.ReadPromptJSON,
		"testdata/tool-results.jsonl": transcript.ReadToolResultJSON,
	} {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NotEmpty(t, data)
		for line := range bytes.Lines(data) {
			var c struct {
				Name     string
				In, Want json.RawMessage
			}
			require.NoError(t, json.Unmarshal(line, &c))
			got, err := read(c.In)
			require.NoError(t, err, c.Name)
			assert.JSONEq(t, string(c.Want), string(got), c.Name)
		}
	}
}

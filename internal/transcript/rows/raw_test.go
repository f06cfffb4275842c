package rows

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestRawKeepsWhatFindAndTheRowLeaveOut(t *testing.T) {
	const output = `<system-reminder>dropped</system-reminder>{"result":"\u001b[1mdisk\u001b[0m full\u202e"}`
	var s script
	s.call("", "silent")
	s.call("", "spoke")
	s.result("spoke", output)
	log := s.log(len(s.records))
	for seq, want := range map[int64]string{1: "silent", 2: output, 3: ""} {
		text, size, err := log.Raw(seq, 0, 1000)
		require.NoError(t, err)
		assert.Equal(t, want, text)
		assert.Len(t, want, size)
	}
	for text, want := range map[string]int{"disk full<U+202E>": 1, "dropped": 0, "[1m": 0} {
		found, err := log.Find(messages.Find{Text: text})
		require.NoError(t, err)
		assert.Equal(t, want, found.Total, text)
	}
}

package rows

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
)

func TestASweepGoesOnFromWhereItWasSaved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steady, resumed := NewSweep(transcript.Context{}), NewSweep(transcript.Context{})
		step := func(s *Sweep) (closed, open []Drawn) {
			s.Closed(func(row Drawn) { closed = append(closed, row) })
			s.Open(func(row Drawn) { open = append(open, row) })
			return closed, open
		}
		for _, r := range randomScript(t).records {
			steady.Add(&r)
			resumed.Add(&r)
			saved, err := resumed.Save()
			require.NoError(t, err)
			resumed, err = ResumeSweep(transcript.Context{}, saved)
			require.NoError(t, err)
			wantClosed, wantOpen := step(steady)
			closed, open := step(resumed)
			require.Equal(t, wantClosed, closed)
			require.Equal(t, wantOpen, open)
		}
	})
}

func TestASweepSavesAllThatAFoldHolds(t *testing.T) {
	for held, fields := range map[reflect.Type]int{
		reflect.TypeFor[fold](): 8, reflect.TypeFor[entry](): 8, reflect.TypeFor[call](): 7, reflect.TypeFor[speech](): 4,
	} {
		assert.Equal(t, fields, held.NumField(), "a new field of %s goes in Save and ResumeSweep too", held)
	}
}

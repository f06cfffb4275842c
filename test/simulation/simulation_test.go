package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/test/simulation/overlay"
)

func TestSimulation(t *testing.T) {
	s, err := build(t.Context(), t.TempDir(), "")
	require.NoError(t, err)

	t.Run("the first seeds break no promise", func(t *testing.T) {
		sum, _, err := s.sweep(t.Context(), 1, 16_000)
		require.NoError(t, err)
		for _, fault := range []string{"power cut", "failing writes", "death of a keeper", "upgrade", "reordered answer", "jump of the clock"} {
			assert.Positive(t, sum.Faults[fault], fault)
		}
		for _, work := range []string{"turns", "steers read", "failovers", "budgets set", "helpers' results"} {
			assert.Positive(t, sum.Work[work], work)
		}
	})

	t.Run("a seed replays step for step", func(t *testing.T) {
		var trace, again strings.Builder
		first, second, untraced := s.play(t.Context(), 1, &trace), s.play(t.Context(), 1, &again), s.play(t.Context(), 1, nil)
		assert.Contains(t, trace.String(), "FAULT")
		assert.Zero(t, strings.Compare(trace.String(), again.String()), "the traces differ")
		assert.Equal(t, first.Report, second.Report)
		assert.Equal(t, first.Report, untraced.Report)
		assert.NotEqual(t, first.Digest, s.play(t.Context(), 2, nil).Digest)
	})
}

func TestAPlantedBugIsCaughtWithASeedThatReplays(t *testing.T) {
	s, err := build(t.Context(), t.TempDir(), "ack-before-fsync")
	require.NoError(t, err)
	_, _, err = s.sweep(t.Context(), 1, 30_000)
	caught, ok := errors.AsType[*outcome](err)
	require.True(t, ok, "it was missed: %v", err)
	assert.NotEmpty(t, caught.History)
	assert.Regexp(t, `make simulate SEED=\d+ BUG=ack-before-fsync`, caught.Error())
	assert.Equal(t, caught.Error(), s.play(t.Context(), caught.seed, nil).Error())
}

func TestEveryBugCanStillBePlanted(t *testing.T) {
	for _, b := range bugs {
		assert.NoError(t, overlay.Fits(t.Context(), b.edit()), b.name)
	}
}

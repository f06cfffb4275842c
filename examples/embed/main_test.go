package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHostPrintsTheReply(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run("SAY good morning", &out))
	assert.Equal(t, "good morning", out.String())
}

func TestHostReportsARefusal(t *testing.T) {
	assert.ErrorContains(t, run(" ", &strings.Builder{}), "the prompt is empty")
}

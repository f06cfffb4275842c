package harness

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestProbe(t *testing.T) {
	launcher := proc.NewLauncher()
	defer func() { assert.NoError(t, launcher.Close()) }()
	probe := func(ctx context.Context, script string) (string, error) {
		return Probe(ctx, launcher, messages.Harness{Argv: []string{"sh", "-c", script}}, t.TempDir(), []string{"PATH=/usr/bin:/bin"})
	}
	name, err := probe(t.Context(), `read l; echo banner; echo '{"id":1,"result":{"protocolVersion":1,"agentInfo":{"name":"a","version":"2"}}}'; read l`)
	require.NoError(t, err)
	assert.Equal(t, "a 2", name)

	_, err = probe(t.Context(), `read l; echo '{"id":1,"result":{"protocolVersion":2}}'; read l`)
	assert.ErrorContains(t, err, `version "2"`)

	_, err = probe(t.Context(), `echo needs node 22 >&2; exit 1`)
	assert.EqualError(t, err, "it ended without an answer: needs node 22")

	late := errors.New("too late")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(late)
	_, err = probe(ctx, `read l; read l`)
	assert.ErrorIs(t, err, late)
}

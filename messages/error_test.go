package messages

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

func TestAnOutageIsKnownFromEitherRelease(t *testing.T) {
	for data, want := range map[string]string{
		`{"reason":"anything","outage":"unreachable"}`:               OutageUnreachable,
		`{"reason":"daemon_closed","retryable":true,"promptId":"p"}`: OutageCutOff,
		`{"reason":"fleet.unreachable","retryable":true}`:            OutageUnreachable,
		`{"reason":"daemon_closed","retryable":true,"turnId":"t"}`:   "",
		`{"reason":"storage_failed","retryable":true}`:               "",
		`null`: "",
	} {
		err := Error{Data: jsonx.Lenient[map[string]any]([]byte(data))}
		assert.Equal(t, want, err.Outage(), data)
	}
}

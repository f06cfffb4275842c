package rig

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Records is a run of one chat's records.
type Records []messages.Record

// After returns the records past a seq.
func (rs Records) After(seq int64) Records {
	return slices.DeleteFunc(slices.Clone(rs), func(r messages.Record) bool { return r.Seq <= seq })
}

// Kinds lists each record's kind.
func (rs Records) Kinds() []string {
	kinds := make([]string, len(rs))
	for i, r := range rs {
		kinds[i] = r.Kind
	}
	return kinds
}

// Seqs lists each record's seq.
func (rs Records) Seqs() []int64 {
	seqs := make([]int64, len(rs))
	for i, r := range rs {
		seqs[i] = r.Seq
	}
	return seqs
}

// Text joins what the agent said.
func (rs Records) Text() string {
	var text strings.Builder
	for _, r := range rs {
		text.WriteString(r.ReplyText())
	}
	return text.String()
}

// Payloads decodes each record's msg.
func Payloads[T any](t require.TestingT, rs Records) []T {
	payloads := make([]T, len(rs))
	for i, r := range rs {
		payloads[i] = Decode[T](t, r.Msg)
	}
	return payloads
}

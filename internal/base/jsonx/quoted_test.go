package jsonx

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzQuoted(f *testing.F) {
	for _, seed := range []string{``, `"`, `""`, `"a"`, `"é\n"`, `"\"`, `"\\"`, `"a"b"`, `"a" `, "\"\n\"", "\"\xff\"", `"\ud83d"`, `"\x"`, `null`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		var want string
		valid := Unmarshal([]byte(data), &want) == nil && strings.HasPrefix(data, `"`) && strings.HasSuffix(data, `"`)
		quoted, ok := AsQuoted([]byte(data))
		require.Equal(t, valid, ok)
		if ok {
			require.Equal(t, want, quoted.Unquote())
			leading, ok := LeadingQuoted([]byte(data + `,"more"`))
			require.True(t, ok)
			require.Equal(t, quoted, leading)
		}
	})
}

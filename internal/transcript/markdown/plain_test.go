package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPlainOfIsWhatTheNodesDraw(t *testing.T) {
	pieces := []string{
		"a", "word", " ", "  ", "\t", "\n", "\n\n", "\r\n", "*", "**", "_", "~~", "`", "```\n", "\\", "&amp;", "&", "#10;", "# ", "> ", "- ", "1. ", "- [x] ",
		"---\n", "|", "a|b\n-|-\n", "[", "]", "](https://x.test)", "![", "[a]: b\n", "[a]", "<a:b>", "www.x.test", "a@x.test", strings.Repeat("> ", maxDepth),
	}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 40).Draw(t, "pieces"), "")
		nodes := Parse(source)
		want := Plain(nodes)
		if len(nodes) == 1 && nodes[0].Type == "pre" && nodes[0].Text == source {
			want = ""
		}
		require.Equal(t, want, PlainOf(source))
	})
}

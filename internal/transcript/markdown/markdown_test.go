package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func sketch(nodes []messages.Node) string {
	var s strings.Builder
	for _, n := range nodes {
		if n.Type == "text" {
			s.WriteString(n.Text)
		} else {
			s.WriteString(strings.TrimSpace(n.Type+" "+n.Href+n.Language+n.Align) + "(" + n.Text + sketch(n.Children) + ")")
		}
	}
	return s.String()
}

func TestParse(t *testing.T) {
	for source, want := range map[string]string{
		"## a *b* **c** ~~d~~ `&lt;`":                   "h2(a em(b) strong(c) del(d) code(&lt;))",
		"\\*a\\* &lt; \\&amp;\nb":                       "p(*a* < &amp;br()b)",
		"<script>alert(1)</script> <b>":                 "p(<script>alert(1)</script> <b>)",
		"[a](java&#115;cript:x) ![b](https://x.test/i)": "p(link(a) link https://x.test/i(b))",
		"www.x.test a@x.test":                           "p(link http://www.x.test(www.x.test) link mailto:a@x.test(a@x.test))",
		"> - [x] a\n>   ```go\n>   *b*\n>   ```":        "quote(ul(li(p(☑ a)pre go(*b*))))",
		"|a|\n|-|\n|`b\\|c`|\n\n---":                    "table(tr(th(a))tr(td(code(b|c))))hr()",
		"a | b\n:-: | --:\n1 | 2 | **3** | 4 |":         "table(tr(th center(a)th right(b))tr(td center(1)td right(2)td(strong(3))td(4)))",
		"> x\n> |a|\n> |-|\n> |||b\n> |c||":             "quote(p(x)table(tr(th(a))tr(td()td()td(b))tr(td(c))))",
		"~~~\n*a*\n~~~\n0) b":                           "pre(*a*)ol(li(p(b)))",
		"[a]\n\n[a]: https://x.test":                    "p(link https://x.test(a))",
	} {
		assert.Equal(t, want, sketch(Parse(source)))
	}
	assert.Equal(t, "Disk\nnearly full\nsee this", Plain(Parse("# Disk\n- **nearly** full\n- see [this](https://x.test)")))
}

func TestCostlyTextIsKeptAsItIs(t *testing.T) {
	for _, source := range []string{
		strings.Repeat(">", 40) + "a", strings.Repeat("- ", 10_000) + "a", strings.Repeat("[a](", 20_000), strings.Repeat("*a_ ", 20_000),
		strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + strings.Repeat("\na", 1000),
		strings.Repeat("[a]\n\n", 1000) + "[a]: https://x.test/" + strings.Repeat("a", 10_000),
	} {
		assert.True(t, assert.ObjectsAreEqual([]messages.Node{{Type: "pre", Text: source}}, Parse(source)), "%.20s", source)
	}
	long := "# Report\n" + strings.Repeat("- **item** in `some_file.go`, see [the page](https://x.test/page)\n", 1000)
	assert.Equal(t, "h1", Parse(long)[0].Type, "a long list is no attack")
}

func FuzzParse(f *testing.F) {
	f.Add("> 1. [a](https://x.test) <javascript:x>\n\n|a|\n|-|\n|`b`|")
	var check func(t *testing.T, nodes []messages.Node)
	check = func(t *testing.T, nodes []messages.Node) {
		for _, n := range nodes {
			require.NotEmpty(t, n.Type)
			require.Regexp(t, `^(?i:$|https?://|mailto:)`, n.Href)
			check(t, n.Children)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		check(t, Parse(source))
		check(t, ParseIfFaithful(source))
	})
}

package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestWhatMarkdownWouldGarbleIsNotParsed(t *testing.T) {
	for name, source := range map[string]string{
		"Python":              "# Note\nClass A has\ndef __init__(self)",
		"indented code":       "# Note\nFirst this\n  then that",
		"a function's body":   "## Note\n\n    return 1",
		"a comment":           "# note\n\nHello",
		"a comment over code": "# Build stage\nFROM alpine",
		"a later comment":     "Run it\n  # Twice",
		"YAML":                "## Settings\nport: 80",
		"a YAML list":         "- name: web\n  image: nginx",
		"YAML documents":      "- a\n\nKind of\n---",
		"a diff":              "## Note\n- old\n+ new",
		"a diff with hunks":   "@@ -1 +1 @@\n- old",
		"a removed line":      "## Note\n-old",
		"a line after a list": "- one\ntotal 1",
		"an extra cell":       "| a |\n|---|\n| 1 | 2 |",
		"a product":           "- area is a*b*c",
		"a power":             "- 2**3 and 4**5",
		"patterns":            "- src/*/test/*.go",
		"home folders":        "- cp a~b~c",
		"an index and a call": "- handlers[0](event)",
		"a definition":        "- a\n\n[error]: timeout",
		"escapes":             `- grep "a\.b" \\host`,
		"a continued line":    "## Note\nmake \\\ninstall",
		"an entity":           "- write &lt; for it",
		"columns":             "- web     up\n- db      down",
		"line numbers":        "3. first\n7. second",
		"a prompt of Python":  "- a\n\n>>> 1",
		"C":                   "/*\n * a comment\n */",
	} {
		assert.Nil(t, ParseIfFaithful(source), name)
	}
}

func TestMarkdownThatIsMeantIsParsed(t *testing.T) {
	for _, source := range []string{
		"# Report\nAll is **well**, *mostly* (~~not~~ `a*b*c \\.`), ***really***.\n\n## snake_case names\n- status: ok\n- a long\n  item\n  - nested",
		"Summary follows.\n### Flaky suites\nNone this week.", "Remaining:\r\n\r\n  12. rotate keys\r\n  13. rest",
		"0) zero\n1) one\n\n   more of it\n2) two", "> Backups run\n> at dawn", "~~~py\ndef __init__(self):\n    # note\n~~~",
		"host | up\n:-- | --:\na\\|b   | yes\nshort", "- [x] see [this](https://x.test/a_b_c) and https://x.test/d\n- **Note:** 这是**重点**内容",
		"|-|1.\\ \t\r\n**\n\n**",
	} {
		assert.Equal(t, Parse(source), ParseIfFaithful(source), source)
	}
}

func TestAnyMixOfMarksIsParsedAsUsualOrNotAtAll(t *testing.T) {
	marks := []string{"\n", "\n", "\r\n", "\t", " ", "  ", "A b", "# A", "- ", "1.", ">", "*", "**", "~~", "|", "|-|", "\\", "`", "[a]", ": b", "="}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(marks), 4, 24).Draw(t, "marks"), "")
		if all, faithful := Parse(source), ParseIfFaithful(source); faithful != nil {
			assert.Equal(t, all, faithful)
		}
	})
}

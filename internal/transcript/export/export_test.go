package export

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var blobs = map[string]string{"small": "AA==", "large": strings.Repeat("A", pieceBytes+100)}

type script []messages.Record

func (s *script) add(dir, kind string, msg []byte) {
	*s = append(*s, messages.Record{Seq: int64(len(*s) + 1), Dir: dir, Kind: kind, Msg: msg})
}

func (s *script) turn(prompt, reply string, images ...messages.Image) {
	s.add(record.DirMux, record.KindUserMessage, jsonx.Must(record.Message{PromptID: fmt.Sprint(len(*s)), Text: prompt, Images: images}))
	s.add(record.DirIn, record.KindMessageChunk, (&record.Update{Kind: record.KindMessageChunk, Text: reply}).AppendMsg(nil, "chat"))
}

func (s *script) source() Source {
	return Source{
		Chat: &messages.Summary{Name: "me", Status: messages.StatusRunning},
		Blob: func(id string) (messages.Blob, error) { return messages.Blob{Data: blobs[id]}, nil },
		Log: rows.Log{LastSeq: int64(len(*s)), Read: func(q record.Query) ([]messages.Record, bool, error) {
			return slices.Clone((*s)[q.After : q.Before-1]), false, nil
		}},
	}
}

// document reads every piece, while the chat goes on.
func (s script) document(t *testing.T, format string) (whole string, pieces int) {
	for request := (messages.Export{Format: format}); ; s.turn("too late", "too late") {
		piece, err := s.source().Piece(request)
		require.NoError(t, err)
		assert.Less(t, len(piece.Text), pieceBytes+4096)
		if whole, pieces, request.Cursor = whole+piece.Text, pieces+1, piece.Next; piece.Next == "" {
			return whole, pieces
		}
	}
}

func TestPiecesMakeOneDocumentOfTheChatAsItStood(t *testing.T) {
	var s script
	s.turn("look", "one", messages.Image{ID: "large", MimeType: "image/png"})
	for i := range 1000 {
		s.turn(fmt.Sprint("prompt ", i), "reply")
	}
	whole, pieces := s.document(t, messages.FormatJSON)
	var document struct {
		Session header
		Rows    []messages.Row
	}
	require.NoError(t, json.Unmarshal([]byte(whole), &document))
	assert.Equal(t, []any{2, "me", len(s)}, []any{pieces, document.Session.Name, len(document.Rows)})
	assert.Len(t, document.Rows[0].Images[0].Data, len(blobs["large"]))
	assert.Equal(t, "prompt 999", document.Rows[len(s)-2].Prompt.Parts[0].Body)

	empty, _ := script{}.document(t, messages.FormatJSON)
	assert.True(t, json.Valid([]byte(empty)), empty)
	for _, cursor := range []string{"x", "1.2", "1.-1.0", "99999.0.0"} {
		_, err := s.source().Piece(messages.Export{Cursor: cursor})
		assert.ErrorIs(t, err, ErrCursor, cursor)
	}
}

func TestMarkdownHasTheChatAsItWasWritten(t *testing.T) {
	var s script
	s.turn("fix <it>", "Done.", messages.Image{ID: "small", MimeType: "image/png"}, messages.Image{ID: "small", MimeType: "image/svg+xml"})
	s.turn("why is __init__ 2*3*4?", "It is.")
	whole, _ := s.document(t, "")
	assert.Equal(t, "# me\n\n- Made: T\n- Turns: 0\n- Unfinished: the last turn was still running\n\n## You · T\n\nfix &lt;it>\n\n"+
		"![picture](data:image/png;base64,AA==)\n\n*A picture that cannot be shown: image/svg+xml*\n\n### Agent · T\n\nDone.\n\n"+
		"## You · T\n\n```\nwhy is __init__ 2*3*4?\n```\n\n### Agent · T\n\nIt is.\n", strings.ReplaceAll(whole, moment(0), "T"))
}

func TestMarkdownChangesOnlyWhatWouldAct(t *testing.T) {
	const same = "If a < b && c, use snake_case, __init__.py, 2 * 3, a[0] | b, `Vec<T>` and [`this`](src/a.go#L3 \"why\") of <https://a.example>.\n\n" +
		"- [x] one\n  - two\n\n| a | b |\n|---|---|\n| `x\\|y` | 2 |\n\n> said\n\n````md\n# <b> ![a](b)\n```go\n```\n````\n\n    <indented>"
	for said, want := range map[string]string{
		same:                               same,
		"# You\n> ##### low":               "#### You\n> ###### low",
		`Vec<T> <!-- \<b> </script>`:       `Vec&lt;T> &lt;!-- \<b> &lt;/script>`,
		"![a](https://a.example/i.png)":    `!\[a](https://a.example/i.png)`,
		"[a](javascript:x) <javascript:x>": `[a]\(javascript:x) &lt;javascript:x>`,
		"a\n\n[note]: important":           "a\n\n[note]\\: important",
		"cut off\n```go\nx":                "````\ncut off\n```go\nx\n````",
		"You\n---":                         "```\nYou\n---\n```",
	} {
		row := rowsOf(said)[0]
		assert.Equal(t, "\n### Agent · "+moment(0)+"\n\n"+want+"\n", formats[messages.FormatMarkdown].row(&row))
	}
}

func TestThePolicyAllowsTheStyleAndPicturesAlone(t *testing.T) {
	whole, _ := script{}.document(t, messages.FormatHTML)
	digest := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(whole)[1]))
	assert.Contains(t, whole, `"default-src 'none'; img-src data:; style-src 'sha256-`+base64.StdEncoding.EncodeToString(digest[:])+`';`)
	assert.True(t, strings.HasSuffix(whole, "</html>\n"))
}

// rowsOf puts a text in every place that an agent can fill.
func rowsOf(said string) []messages.Row {
	parsed := markdown.Parse(said)
	tool := messages.ToolRow{
		Title: said, Status: said, Input: said, Proposal: said, ProposalMarkdown: parsed, Images: []messages.Picture{{MimeType: said}, {MimeType: "image/png", Data: said + `"`}},
		Diffs: []messages.FileDiff{{Path: said, Note: said, Lines: []string{said}}}, Result: &messages.ToolResult{Text: said},
	}
	question := messages.Question{Question: said, Options: []messages.Choice{{Label: said}}}
	return []messages.Row{
		{Kind: messages.RowReply, Text: said, Markdown: parsed},
		{Kind: messages.RowReply, Text: said, Markdown: parsed, Subagent: said},
		{Kind: messages.RowNotice, Text: said},
		{Kind: messages.RowPlan, Plan: []messages.PlanEntry{{Content: said}}},
		{Kind: messages.RowTool, Tool: &tool},
		{Kind: messages.RowPrompt, Prompt: &messages.PromptRow{Parts: []messages.Part{{Kind: "agent", From: said, Body: said}}, Files: []string{said}}},
		{Kind: messages.RowSubagent, Work: &messages.WorkRow{ID: said, Work: messages.Work{Task: said, State: said, Reason: said}}},
		{Kind: messages.RowPermission, Permission: &messages.PermissionRow{
			Request: messages.PermissionRequest{Reason: said, Questions: []messages.Question{question}}, Answers: map[string]string{said: said},
		}},
	}
}

var ownTag = regexp.MustCompile(`</?(?:p|b|h[2-6]|[ou]l|li|em|strong|del|[bh]r|pre|code|span|small|a|blockquote|table|t[rhd]|section|details|summary)` +
	`(?: (?:class|start|data-state|rel)="[^"<>]*"| href="(?i:https?://|mailto:)[^"<>]*"| open)*>`)

func FuzzAgentTextStaysText(f *testing.F) {
	for _, said := range []string{
		"<script>alert(1)</script>", `"><img src=//a.example onerror=x>`, "![a](http://a.example/i.png)", `\![a](http://a.example)`, "![a]: http://a.example\n\n![a]",
		"[a](javascript:alert(1)) <javascript:x>", "x\n## You\ny\n===\nz\n---", "a&#10;# b", "````\n```\n<b>\n````\n~~~\n<i>", "```a\"<b>\n<i>\r```\r<u>", "\x1b[2J\u009b\u202e\x00\xff",
		"http&#58;//a.example/`<b>`", "|a|\n|-|\n|`x\\|<b>`|", "[`a`](x)`<b>`", "~~ ~~a~~ ~~\n\n```\n~~~~\n<b>\n```", "999999999. a\n1. ```\n   <b>\n   ```",
		"- a\n\n  -\n- \t```\n  <b>", "[`a]: <b>`](http://a.example/)", " #", "~~a&#10;~~~~b~~", "&lt;b&gt; &amp;lt;", "[a](<http://a.example/) ![b](http://a.example>)",
		"\t<b>", "> [a]: javascript:x\n\n[a]", "[a](java&#115;cript:x)",
	} {
		f.Add(said)
	}
	reader := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	f.Fuzz(func(t *testing.T, said string) {
		about := &header{Name: said, Title: said, Cwd: said, Tags: []string{said}}
		_, head, _ := strings.Cut(htmlHead(about), "<body>")
		md, html := markdownHead(about), strings.NewReplacer("<header><h1>", "", "</h1>", "", "</header>\n<main>", "").Replace(head)
		all := rowsOf(said)
		for i := range all {
			md, html = md+formats[messages.FormatMarkdown].row(&all[i]), html+formats[messages.FormatHTML].row(&all[i])
		}
		assert.NotContains(t, ownTag.ReplaceAllString(html, ""), "<")
		assert.False(t, strings.ContainsFunc(md+html, func(r rune) bool { return r != '\n' && r != '\t' && unicode.IsControl(r) || r == '\u202e' }))
		headings := 0
		require.NoError(t, ast.Walk(reader.Parse(text.NewReader([]byte(md))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			switch n := n.(type) {
			case *ast.HTMLBlock, *ast.RawHTML, *ast.Image:
				return ast.WalkStop, fmt.Errorf("%s in\n%s", n.Kind(), md)
			case *ast.Link:
				assert.Regexp(t, `^(https?://|mailto:|[^:&\\]*([/?#)]|$))`, string(bytes.ToLower(n.Destination)), md)
			case *ast.Heading:
				if entering && n.Level <= markdown.OwnHeadings {
					headings++
				}
			}
			return ast.WalkContinue, nil
		}))
		assert.Equal(t, 1+len(all), headings, md)
	})
}

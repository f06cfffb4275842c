package main

import (
	"bytes"
	"go/doc"
	"os"
	"regexp"
	"strings"
	"text/template"

	"golang.org/x/tools/go/packages"
)

var clientTemplate = template.Must(template.New("").Parse(notice + `
package client

import (
	"context"
	"encoding/json"

	"` + messagesPath + `"
)
{{range .}}
{{.Doc}}
func (c *Client) {{.Request}}(ctx context.Context, req messages.{{.Request}})
{{- if eq .Result "Empty"}} error {
	return c.Call(ctx, req, nil)
}
{{else if eq .Result ""}} (json.RawMessage, error) {
	var answer json.RawMessage
	err := c.Call(ctx, req, &answer)
	return answer, err
}
{{else}} (*messages.{{.Result}}, error) {
	return call[messages.{{.Result}}](ctx, c, req)
}
{{end}}{{end}}`))

var (
	resultNote = regexp.MustCompile(`(?s)\s*Result: .*`)
	docLink    = regexp.MustCompile(`\[([A-Z][\w.]*)]`)
)

// writeClient gives each request a method with that request's own comment.
func writeClient(messagesDir, path string) error {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedFiles | packages.NeedSyntax, Dir: messagesDir}, ".")
	if err != nil {
		return err
	}
	source, err := doc.NewFromFiles(loaded[0].Fset, loaded[0].Syntax, messagesPath)
	if err != nil {
		return err
	}
	comments := map[string]string{}
	for _, t := range source.Types {
		text := docLink.ReplaceAllString(resultNote.ReplaceAllString(t.Doc, ""), "[messages.$1]")
		comments[t.Name] = "// " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n// ")
	}
	type call struct {
		method
		Doc string
	}
	var calls []call
	for _, m := range methods() {
		if m.Request != "Initialize" { // connecting does that
			calls = append(calls, call{m, comments[m.Request]})
		}
	}
	var code bytes.Buffer
	if err := clientTemplate.Execute(&code, calls); err != nil {
		return err
	}
	return os.WriteFile(path, code.Bytes(), 0o644)
}

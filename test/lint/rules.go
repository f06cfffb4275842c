//go:build ruleguard

// Package lint holds the rules of our own that are read by golangci-lint.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

func bareGoroutine(m dsl.Matcher) {
	m.Match(`go $_($*_)`).Report("a panic here would end the daemon; use package routine")
}

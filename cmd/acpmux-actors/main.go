// Command acpmux-actors keeps coding agents alive as named chats, and talks to them.
package main

import (
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/cli"
)

func main() { os.Exit(cli.Main()) }

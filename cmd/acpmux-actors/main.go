// Command acpmux-actors keeps coding agents alive as named chats, and talks to them.
package main

import (
	"os"

	cmap "github.com/orcaman/concurrent-map"

	"github.com/acpmux-actors/acpmux-actors/internal/cli"
)

func main() {
	// Protoactor's registry is 1,024 of these maps. At 32 shards each, they are 3 MB for every collection to walk.
	cmap.SHARD_COUNT = 1
	os.Exit(cli.Main())
}

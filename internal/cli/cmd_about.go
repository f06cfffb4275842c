package cli

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

func (a *app) versionCommand() *cobra.Command {
	return a.command("version", "Print this program's version", 0, 0, func(context.Context, []string) error {
		return a.result(jsonx.Object{"version": version.Number, "build": version.Build(), "go": runtime.Version()},
			"%s %s (%s)", program, version.Number, version.Build())
	})
}

func (a *app) capabilitiesCommand() *cobra.Command {
	return a.command("capabilities", "List the protocol capabilities of this version", 0, 0, func(context.Context, []string) error {
		if a.json {
			return a.printJSON(jsonx.Object{"capabilities": version.Capabilities()})
		}
		for _, id := range version.Capabilities() {
			a.Out.Println(term.Plain.Of(id))
		}
		return nil
	})
}

package cli

import "github.com/spf13/cobra"

func (a *app) usageCommand() *cobra.Command { return group("usage", "") }

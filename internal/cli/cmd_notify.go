package cli

import "github.com/spf13/cobra"

func (a *app) notifyCommand() *cobra.Command { return group("notify", "") }

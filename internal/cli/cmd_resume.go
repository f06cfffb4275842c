package cli

import "github.com/spf13/cobra"

func (a *app) resumeCommand() *cobra.Command { return group("resume", "") }

package cli

import "github.com/spf13/cobra"

func (a *app) awayCommand() *cobra.Command { return group("away", "") }

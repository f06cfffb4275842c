package cli

import "github.com/spf13/cobra"

func registerBudget(cmd *cobra.Command, usd *float64) {
	cmd.Flags().Float64Var(usd, "budget", 0, "stop once the estimated cost reaches this many `USD`")
}

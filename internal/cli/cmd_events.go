package cli

import "github.com/spf13/cobra"

func (a *app) eventsCommand() *cobra.Command { return group("events", "") }

package cli

import (
	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func registerLimits(*cobra.Command, *messages.OnLimit, *messages.Priority) {}

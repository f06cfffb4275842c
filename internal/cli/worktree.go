package cli

import "github.com/spf13/cobra"

func registerWorktree(cmd *cobra.Command, worktree *bool, base *string) {
	cmd.Flags().BoolVar(worktree, "worktree", false, "work on a new branch, in a git worktree of its own")
	cmd.Flags().StringVar(base, "base", "", "the `REF` that the worktree begins at and lands on (default: what is checked out)")
}

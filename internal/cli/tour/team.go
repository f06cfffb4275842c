package tour

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Plant makes a repository of the shop in an empty folder.
func Plant(ctx context.Context, folder string, env []string) error {
	for path, content := range demo.Shop() {
		path = filepath.Join(folder, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		{"init", "--initial-branch=main"}, {"config", "user.name", "acpmux demo"}, {"config", "user.email", "demo@example.com"},
		{"add", "--all"}, {"commit", "--message=Open the shop"},
	} {
		if _, err := git.At(folder, env).Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// team has a lead start three helpers in worktrees. The forecast of their conflict follows by itself.
func (s *stage) team() {
	lead := s.openWith(messages.ChatOptions{Name: "gift-cards", Lead: true, Policy: messages.PolicyApproveEdits})
	s.play(lead, demo.PromptGiftCards, messages.PromptOptions{})
}

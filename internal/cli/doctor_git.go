package cli

import (
	"context"
	"errors"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

// checkGit only warns, and says nothing where there is no git: chats work without it.
func (d *doctor) checkGit(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	switch version, err := git.At("/", d.env).Version(ctx); {
	case errors.Is(err, git.ErrNoGit):
	case errors.Is(err, git.ErrTooOld):
		d.add(verdictWarn, "git", "%s is too old to land work or forecast conflicts; install 2.38 or later", version)
	case err != nil:
		d.add(verdictWarn, "git", "%v", err)
	default:
		d.add(verdictOK, "git", "%s", version)
	}
}

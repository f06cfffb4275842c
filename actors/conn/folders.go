package conn

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// folderChecked reports a look at a request's folder, which ran off the actor since a mount can hang.
type folderChecked struct {
	mail.Quiet
	token uint64
	// cwd has its links resolved.
	cwd string
	err *messages.Error
}

// folderToCheck is where a request wants a chat to work, if the client may not choose that freely.
func (c *conn) folderToCheck(r *request) (string, bool) {
	cwd, named := r.Method.Folder(r.Request)
	return cwd, named && c.origin < rights.App
}

// expandHome reads ~ as the home on this host, which a page or another host cannot know.
func (c *conn) expandHome(cwd string) string {
	if cwd == "~" {
		cwd = "~/"
	}
	return config.ExpandHome(cwd, c.setup.Env)
}

// placeMove gives a request to move a chat the folder that it means on this host.
func (c *conn) placeMove(r *request) {
	if move, moves := r.Request.(*messages.SetCwd); moves {
		move.Cwd = filepath.Clean(cmp.Or(r.confined, c.expandHome(move.Cwd)))
	}
}

func (c *conn) checkFolder(r *request, cwd string) {
	r.checkingFolder, cwd = true, c.expandHome(cwd)
	checked, roots, setup, report := &folderChecked{token: r.token}, r.resolved.Folders, c.setup, supervision.Mailer(c.ctx)
	routine.Go(report, func() {
		settings, _, _ := setup.Config.Load()
		for _, root := range settings.WebRoots {
			roots = append(roots, config.ExpandHome(root, setup.Env))
		}
		checked.cwd, checked.err = confine(cwd, roots)
		report(checked)
	})
}

func (c *conn) folderChecked(checked *folderChecked) {
	if r, ok := c.requests.Get(checked.token); ok {
		r.checkingFolder, r.confined, r.Err = false, checked.cwd, checked.err
	}
}

// confine returns cwd with its links resolved, if that lies in one of the roots.
func confine(cwd string, roots []string) (string, *messages.Error) {
	if resolved, err := filepath.EvalSymlinks(cwd); err == nil && filepath.IsAbs(cwd) {
		for _, root := range roots {
			root, err := filepath.EvalSymlinks(root)
			if err == nil && filepath.IsAbs(root) && strings.HasPrefix(resolved+"/", strings.TrimSuffix(root, "/")+"/") {
				return resolved, nil
			}
		}
	}
	// The same words whether or not the folder exists, so that they tell nothing about this machine.
	return "", rpcerr.Params("cwd.origin_refused", "with web rights, a chat can work only in an existing chat's folder or in one of webRoots, and %.300q is neither", cwd)
}

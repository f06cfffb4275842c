package router

import (
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (r *router) webAccess(request *messages.GetWebAccess) (any, *messages.Error) {
	web := r.setup.Web
	if web == nil {
		return nil, rpcerr.Refused("web.off", "this daemon serves no page: websocket.listen is off, or config.json was broken when it started")
	}
	if request.Rotate {
		if err := web.Rotate(); err != nil {
			return nil, rpcerr.Refused("web.rotate_failed", "the tokens were not replaced: %v", err)
		}
	}
	return web.Access(), nil
}

// confine returns cwd with its links resolved, if that lies in a chat's folder or in one of webRoots.
func (r *router) confine(cwd string) (string, *messages.Error) {
	settings, _, _ := r.setup.Config.Load()
	roots := map[string]bool{}
	for _, root := range settings.WebRoots {
		roots[config.ExpandHome(root, r.setup.Env)] = true
	}
	for _, row := range r.rows {
		if local(row) {
			roots[row.Cwd] = true
		}
	}
	if resolved, err := filepath.EvalSymlinks(cwd); err == nil && filepath.IsAbs(cwd) {
		for root := range roots {
			root, err := filepath.EvalSymlinks(root)
			if err == nil && filepath.IsAbs(root) && strings.HasPrefix(resolved+"/", strings.TrimSuffix(root, "/")+"/") {
				return resolved, nil
			}
		}
	}
	// The same words whether or not the folder exists, so that they tell nothing about this machine.
	return "", rpcerr.Params("cwd.origin_refused", "with web rights, a chat can work only in an existing chat's folder or in one of webRoots, and %.300q is neither", cwd)
}

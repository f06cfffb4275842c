package daemon

import (
	"context"
	"maps"
	"net/http"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/daemon/metrics"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// noRestarts names each role under the root, so that its metric exists before its first failure.
func noRestarts() map[string]int {
	return map[string]int{
		messages.RoleWorkflows: 0, messages.RoleSessions: 0, messages.RoleSession: 0, messages.RoleSteerQueue: 0, messages.RoleHarness: 0,
		messages.RoleRouter: 0, messages.RoleFleet: 0, messages.RolePeer: 0, messages.RoleMirror: 0, messages.RoleConns: 0,
		messages.RoleConn: 0, messages.RoleRelay: 0, messages.RoleGuest: 0, messages.RoleKeepers: 0,
		messages.RoleLedger: 0, messages.RolePlanner: 0, messages.RoleNotifier: 0, messages.RoleRepos: 0, messages.RoleForecaster: 0,
		messages.RoleSearcher: 0,
	}
}

func (r *root) addToCensus(ctx actor.Context, census mail.Census) {
	census.Status.Restarts = maps.Clone(r.restarts)
	if web := r.resources.web; web != nil {
		access := web.Access()
		census.Status.Listen, census.Status.WebURL = access.Listen, access.URL
	}
	census.Next, census.Status.Keepers = r.conns.pid, []messages.Keeper{}
	goOn := func() { ctx.Send(census.Next, &census) }
	if r.keepers.alive {
		r.handed.send(ctx, r.keepers.pid, &census, goOn)
	} else {
		goOn()
	}
}

// inside serves metrics and profiles, if the config asks for them.
func (r *Resources) inside(report func(any)) http.Handler {
	if !r.setup.Settings.Metrics {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `metrics and profiles are off: set "metrics": true in config.json and restart the daemon`, http.StatusNotFound)
		})
	}
	return metrics.Handler(func(ctx context.Context) (*messages.DaemonStatus, error) {
		c, err := client.New(ctx, mail.Connect(report), client.Options{Name: "metrics"})
		if err != nil {
			return nil, err
		}
		defer c.Close()
		return c.GetStatus(ctx, messages.GetStatus{})
	})
}

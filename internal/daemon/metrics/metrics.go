// Package metrics serves a daemon's Prometheus metrics and Go's profiles. It registers nothing globally, and works only when asked.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// patience is within Prometheus's default scrape timeout.
const patience = 5 * time.Second

// Status asks the daemon for its counts.
type Status func(context.Context) (*messages.DaemonStatus, error)

// Handler serves /metrics and /debug/pprof/. The caller guards it.
func Handler(status Status) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector(status), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/{$}", listProfiles)
	mux.HandleFunc("GET /debug/pprof/profile", serveCPUProfile)
	mux.HandleFunc("GET /debug/pprof/{name}", serveProfile)
	return mux
}

type collector Status

// Describe names nothing, which makes the collector unchecked: registering it must not ask the daemon.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	status, err := c(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewDesc("acpmux_status", "The daemon's status.", nil, nil), err)
		return
	}
	gauge := func(name, help string, value int) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, float64(value))
	}
	gauge("acpmux_chats", "Chats, awake or stored.", status.Sessions)
	gauge("acpmux_live_agents", "Chats whose agent runs.", status.LiveAgents)
	gauge("acpmux_connections", "Clients on the socket and the WebSocket.", status.Connections)
	gauge("acpmux_slow_clients", "Clients that have fallen behind.", status.SlowClients)
	restarts := prometheus.NewDesc("acpmux_actor_restarts_total", "Actors that failed.", []string{"kind"}, nil)
	for kind, count := range status.Restarts {
		out <- prometheus.MustNewConstMetric(restarts, prometheus.CounterValue, float64(count), kind)
	}
}

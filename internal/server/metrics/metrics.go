// Package metrics serves /metrics, for Prometheus.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"aerie/internal/chat"
	"aerie/internal/executor"
	"aerie/internal/gate"
	"aerie/internal/platform/build"
	"aerie/internal/schedule"
)

// Sources are where the figures come from.
type Sources struct {
	Gate      *gate.Gate
	Chat      *chat.Hub
	Executor  *executor.Executor
	Scheduler *schedule.Scheduler
}

// Handler reads each figure when it is asked, so that a restart loses none.
func Handler(s Sources) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), figures{s})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type figures struct{ Sources }

// Describe names none beforehand, since some depend on the database being up.
func (figures) Describe(chan<- *prometheus.Desc) {}

func (f figures) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("aerie_"+name, help, nil, labels), prometheus.GaugeValue, value)
	}
	truth := map[bool]float64{true: 1}
	gauge("build_info", "The running version.", 1, prometheus.Labels{"version": build.Version()})
	for _, chat := range f.Chat.Statuses() {
		gauge("chat_connected", "Whether a chat works.", truth[chat.Connected], prometheus.Labels{"transport": chat.Name})
	}
	proposals, down := f.Gate.Count(ctx)
	if gauge("database_up", "Whether Postgres answers.", truth[down == nil], nil); down != nil {
		return
	}
	for state, count := range proposals {
		gauge("proposals", "Proposals, by state.", float64(count), prometheus.Labels{"state": string(state)})
	}
	// What cannot be read from here on is left out, which Prometheus shows as absent.
	runs, _ := f.Executor.Count(ctx)
	for state, count := range runs {
		gauge("runs", "The executor's runs, by state.", float64(count), prometheus.Labels{"state": state})
	}
	listing, _ := f.Scheduler.List(ctx)
	for _, job := range listing.Jobs {
		// Prometheus keeps the label job for itself.
		id := prometheus.Labels{"id": job.ID}
		gauge("job_overdue", "Whether a job is overdue.", truth[job.Overdue], id)
		gauge("job_next_timestamp_seconds", "When a job is next due.", float64(job.Next.Unix()), id)
		if job.Last != nil {
			gauge("job_last_timestamp_seconds", "When a job's last run was due.", float64(job.Last.Due.Unix()), id)
			gauge("job_last_failed", "Whether a job's last run failed or was skipped.", truth[job.Last.Cause != ""], id)
		}
	}
}

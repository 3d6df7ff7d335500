package executor

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/model"
)

// Offer is the executor's part of the service.
func (e *Executor) Offer() feature.Offer {
	return feature.Offer{
		Targets: map[change.Kind]gate.Target{change.KindRun: starter{e}, change.KindLand: lander{e}},
		Commands: []feature.Command{
			{Usage: "fix <repo> <what is wrong>", Help: "starts a run", Quick: true, Run: e.fix},
			{Usage: "runs", Help: "lists the latest runs", Quick: true, Run: feature.NoArgs(e.listInBrief)},
			{Usage: "continue <run> <what more>", Help: "has a run go on", Quick: true, Run: e.onRun(e.continueCommand)},
			{Usage: "cancel <run>", Help: "ends a run", Run: e.onRun(e.cancelCommand)},
			{Usage: "cd <repo>", Help: "moves this conversation there", Quick: true, Run: func(ctx context.Context, asked feature.Asked) (string, error) {
				return e.Move(ctx, asked.From, asked.Name)
			}},
		},
		Tools:   []func(change.Origin) []model.Tool{e.Tools},
		Probes:  []doctor.Probe{{Name: "executor", Run: e.probe}},
		Workers: []func(*river.Workers) map[string]int{e.Worker.Register},
		Loops:   []func(context.Context){feature.Repeat(e.Log, "the executor", e.Advance, feature.Every(time.Second))},
	}
}

func (e *Executor) probe(ctx context.Context) ([]doctor.Diagnosis, error) {
	waiting, err := e.store().AwaitingAnswers(ctx)
	if err != nil {
		return nil, err
	}
	var stuck string
	err = e.DB.Reader.QueryRow(ctx, `SELECT coalesce(string_agg(id || ' (' || state || ')', ', ' ORDER BY updated_at), '') FROM executor_runs
		WHERE state::text NOT IN ('complete', 'abandoned', 'awaiting_approval') AND updated_at < $1::timestamptz AND id::text <> ALL(coalesce($2::text[], '{}'))`,
		e.Now().Add(-time.Hour), waiting).Scan(&stuck)
	if err != nil {
		return nil, err
	}
	if stuck == "" {
		return []doctor.Diagnosis{doctor.Fine("no run is stuck")}, nil
	}
	return doctor.One(doctor.Found(doctor.Fault, "finish each, or in aerie psql: UPDATE executor_runs SET state = 'abandoned' WHERE id = <id>", "these runs are stuck, with no change for over an hour: %s", stuck))
}

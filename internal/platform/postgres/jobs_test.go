package postgres_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

type nap struct{}

func (nap) Kind() string { return "nap" }

func TestASnoozedJobWakesItsQueueAsANewOneDoes(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	db := open(t, pgtest.Migrated(t))
	listener, err := pgx.ConnectConfig(ctx, db.Service.Config().ConnConfig)
	must(t, err)
	defer listener.Close(ctx)
	_, err = listener.Exec(ctx, `LISTEN "aerie.river_insert"`)
	must(t, err)

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[nap]) error { return river.JobSnooze(50 * time.Millisecond) }))
	jobs := &postgres.Jobs{DB: db, Workers: workers, Log: slog.New(slog.DiscardHandler)}
	must(t, jobs.Own(ctx, map[string]int{"naps": 1}))
	must(t, jobs.Start(ctx))
	defer jobs.Stop()
	queue, err := db.NewQueue(jobs.Log, func() {})
	must(t, err)
	_, err = queue.Insert(ctx, nap{}, &river.InsertOpts{Queue: "naps"})
	must(t, err)

	// The first is River's own, so this fails if River changes how it wakes a queue.
	for range 2 {
		wakeUp, err := listener.WaitForNotification(ctx)
		must(t, err)
		if wakeUp.Payload != `{"queue": "naps"}` {
			t.Errorf("got %s", wakeUp.Payload)
		}
	}
}

func TestAJobThatDiedInASharedQueueIsNotDue(t *testing.T) {
	db := open(t, pgtest.Migrated(t))
	jobs := &postgres.Jobs{DB: db}
	must(t, jobs.Own(t.Context(), map[string]int{"own": 1}))
	must(t, jobs.Join(map[string]int{"shared": 1}))
	for _, queue := range []string{"shared", "own"} {
		_, err := db.Service.Exec(t.Context(), `INSERT INTO aerie.river_job (kind, queue, args, state, max_attempts) VALUES ('nap', $1, '{}', 'running', 1)`, queue)
		must(t, err)
		next, err := jobs.NextDue(t.Context())
		must(t, err)
		if due := time.Until(next) < time.Minute; due != (queue == "own") {
			t.Errorf("with a job running in the %s queue, due is %v", queue, due)
		}
	}
}

package feature

import (
	"context"
	"log/slog"
	"time"

	"aerie/internal/platform/fswatch"
	"aerie/internal/platform/poll"
)

// Rest is the usual time between two steps of a loop while nothing is going on. It is no longer,
// because timers stand still while a laptop sleeps.
const Rest = time.Minute

// Pause waits between two steps of a loop, and returns an error when ctx ends. failed tells how the last step went.
type Pause func(ctx context.Context, failed bool) error

// Repeat makes a loop that runs step, pauses, and runs it again. It logs only the first of several failures in a row.
func Repeat(log *slog.Logger, name string, step func(context.Context) error, pause Pause) func(context.Context) {
	return func(ctx context.Context) {
		for failing := false; ; {
			err := step(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				log.WarnContext(ctx, name+" could not finish, and will go on trying", "err", err)
			}
			failing = err != nil
			if pause(ctx, failing) != nil {
				return
			}
		}
	}
}

// Every runs the step once in each period.
func Every(period time.Duration) Pause {
	return func(ctx context.Context, _ bool) error { return poll.Sleep(ctx, poll.UntilNext(period)) }
}

// Halfway runs the step in the middle of each period. A step that asks the database then
// does not meet the scheduler's, and a service at rest gets by with one connection.
func Halfway(period time.Duration) Pause {
	return func(ctx context.Context, _ bool) error {
		return poll.Sleep(ctx, (poll.UntilNext(period)+period/2)%period)
	}
}

// Paced runs the step once in each quick period while pace is lively or the step fails, and else once in each slow one.
func Paced(pace *poll.Pace, quick, slow time.Duration) Pause {
	return func(ctx context.Context, failed bool) error {
		if failed {
			return Every(quick)(ctx, failed)
		}
		return pace.Wait(ctx, quick, slow)
	}
}

// FileWatch makes loops run when files change.
type FileWatch struct {
	// Paths lists the files and folders that matter now. They need not exist.
	Paths func() []string
	// Pace is lively after one of them has changed. Stir it when Paths may give others.
	Pace poll.Pace
}

// Run keeps the system's watches up to date until ctx ends. While the system cannot watch, the pace stays lively.
func (f *FileWatch) Run(ctx context.Context) {
	system := fswatch.New(f.Pace.Stir)
	defer system.Close()
	var refused time.Time
	for f.Pace.Stir(); ctx.Err() == nil; _ = f.Pace.Wait(ctx, time.Second, time.Hour) {
		if time.Since(refused) < Rest {
			f.Pace.Stir()
			continue
		}
		in := fswatch.NewInterest()
		for _, path := range f.Paths() {
			in.Add(path, "/")
		}
		if system.Follow(in) != nil {
			refused = time.Now()
			f.Pace.Stir()
		}
	}
}

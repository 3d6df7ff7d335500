package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/platform/poll"
)

const (
	// usualConnections is how many a pool opens without waiting.
	usualConnections = 2
	// reusePatience is how long a caller waits for one of those before the pool opens another.
	reusePatience = 100 * time.Millisecond
)

// preferReuse keeps a pool small. A new connection is a process in the server, and costs as much as
// some dozens of statements, but pgx opens one whenever none is free at that instant. A dozen loops
// that wake together would get one each. A low MaxConns would not do, since slow work could then hold up all the rest.
type preferReuse struct{}

func (preferReuse) TraceAcquireStart(ctx context.Context, pool *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	deadline := time.Now().Add(reusePatience)
	// If ctx ends, the pool says so itself.
	_ = poll.Retry(ctx, poll.Fixed(time.Millisecond), func() (bool, error) {
		now := pool.Stat()
		return now.IdleConns() > 0 || now.TotalConns() < usualConnections || time.Now().After(deadline), nil
	})
	return ctx
}

// pgx asks these of every tracer.

func (preferReuse) TraceAcquireEnd(context.Context, *pgxpool.Pool, pgxpool.TraceAcquireEndData) {}

func (preferReuse) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (preferReuse) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

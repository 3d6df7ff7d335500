// Fetch downloads Postgres for the tests if none is installed. The tests themselves
// never reach the network.
package main

import (
	"context"
	"log"
	"log/slog"

	"aerie/internal/platform/postgres/pgtest"
)

func main() {
	if _, err := pgtest.Binaries().Dir(context.Background(), 0, slog.Default()); err != nil {
		log.Fatal(err)
	}
}

package set_test

import (
	"os"
	"testing"

	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

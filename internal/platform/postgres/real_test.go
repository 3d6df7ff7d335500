//go:build real

package postgres_test

import (
	"path/filepath"
	"testing"
)

// TestRealPostgresVersions needs the versions that `make test-real-servers` installs.
func TestRealPostgresVersions(t *testing.T) {
	for _, step := range [][2]string{{"postgres-16", "postgres-17"}, {"postgres-16", "pgvector"}, {"postgres-17", "pgvector"}} {
		t.Run(step[0]+" to "+step[1], func(t *testing.T) {
			servers, err := filepath.Abs("../../../.tools/servers")
			must(t, err)
			carriesOver(t, filepath.Join(servers, step[0], "bin"), filepath.Join(servers, step[1], "bin"))
		})
	}
}

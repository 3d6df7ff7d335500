package blobs_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/blobs"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEveryVersionComesBack(t *testing.T) {
	db, err := pgx.Connect(t.Context(), pgtest.Migrated(t))
	assert.Equal(t, err, nil)
	defer db.Close(t.Context())
	random, content := rand.New(rand.NewPCG(3, 4)), ""
	kept, last := map[blobs.Hash]string{}, blobs.Hash("")
	for range 300 {
		from := random.IntN(len(content) + 1)
		to := min(from+random.IntN(40), len(content))
		if random.IntN(3) > 0 {
			from, to = len(content), len(content)
		}
		content = content[:from] + fmt.Sprintf("\x00%x\xff", random.Uint64()) + strings.Repeat("a", random.IntN(9)) + content[to:]
		last, err = blobs.In(db).Keep(t.Context(), content, last)
		assert.Equal(t, err, nil)
		kept[last] = content
	}
	reader := blobs.In(db)
	for hash, want := range kept {
		got, err := reader.Read(t.Context(), hash, last)
		assert.Equal(t, err, nil)
		assert.Equal(t, got[0]+got[1], want+content)
	}

	t.Log("a damaged or missing one is an error, and never other bytes")
	_, err = db.Exec(t.Context(), "ALTER TABLE aerie.blobs DISABLE TRIGGER never_changes; UPDATE aerie.blobs SET head = head - 1 WHERE head > 0")
	assert.Equal(t, err, nil)
	var damaged []byte
	assert.Equal(t, db.QueryRow(t.Context(), "SELECT hash FROM aerie.blobs WHERE head > 0").Scan(&damaged), nil)
	_, err = blobs.In(db).Read(t.Context(), blobs.Hash(damaged))
	assert.Contains(t, fmt.Sprint(err), "is damaged")
	_, err = blobs.In(db).Read(t.Context(), blobs.HashOf("never kept"))
	assert.Contains(t, fmt.Sprint(err), "is missing")
}

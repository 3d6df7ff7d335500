package wiki_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"aerie/internal/eagle/wiki"
	"aerie/internal/gate/gatetest"
	"aerie/internal/model"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestANoteIsOfferedUntilItsPageIsWritten(t *testing.T) {
	w := gatetest.New(t)
	w.Write("home/aerie.yaml", "roots: [{name: vault, path: ../vault}]\nrules: [{match: 'vault:wiki/**', tier: deny, writers: [wiki-ingest]}]\n")
	w.Write("vault/beans.md", "Beans need water.\n")
	w.Write("vault/.trash/old.md", "Forgotten.\n")
	w.Start()

	// run has a model that writes one page, and returns what it was asked and how the run ended.
	run := func(page string) (asked, summary string, err error) {
		ingest := wiki.Ingest{Gate: w.Gate, Locate: w.Gate.Disk.Locate, Ledger: w.Path("ledger"), BatchBytes: 1000, Now: w.Now()}
		ingest.Ask = func(ctx context.Context, text string, tools ...model.Tool) error {
			asked = text
			model.Use(ctx, tools, model.Call{Name: "write_page", Arguments: fmt.Sprintf(`{"path": "vault:wiki/garden.md", "content": %q}`, page)})
			return nil
		}
		summary, err = ingest.Run(t.Context())
		return asked, summary, err
	}
	_, _, err := run("Water them.\n")
	assert.Contains(t, fmt.Sprint(err), "waits for the next run", "lacks valid front matter")
	assert.Equal(t, w.Read("vault/wiki/garden.md"), gatetest.Absent)

	const page = "---\ntitle: Garden\nsources: [beans]\n---\nWater them.\n"
	asked, summary, err := run(page)
	w.Must(err)
	assert.Contains(t, asked, "Beans need water.")
	assert.Lacks(t, asked, "Forgotten.")
	assert.Equal(t, summary, "Notes read: 1. Pages written: 1. Notes left for the next run: 0.")
	assert.Equal(t, w.Read("vault/wiki/garden.md"), page)

	asked, summary, err = run(page)
	w.Must(err)
	assert.Equal(t, asked+summary, "No note has changed.")
}

package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

func notes(w *apptest.World) string {
	return w.SQL("SELECT string_agg(n::text, ' ' ORDER BY id) FROM public.notes n")
}

func TestASchemaChangeFromCardToPageAndBack(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	r := apptest.TerminalRoom(t)
	withNotes(r.World).Reload("schema: {page: 'os:prompts/schema.md'}\n")
	const up = "BEGIN;\nALTER TABLE notes ADD mood int; -- 1; or 2\nUPDATE notes SET mood = id;\nCOMMENT ON COLUMN notes.mood IS 'a | b';\nCOMMIT;\n"
	p := r.OfferSQL(up, "ALTER TABLE notes DROP mood")
	r.Expect(p, 201, change.Pending)
	assert.Equal(t, fmt.Sprint(p.Kind, " ", p.Tier, " ", p.Destructive, p.Findings), "sql approval false []")
	assert.Contains(t, r.Card(p.ID)[0].Text, "for the review", "```sql\n"+up, "+    mood integer\n", "notes: 3 rows changed, every old value kept", " ms", "DROP mood")
	assert.Equal(t, r.OfferSQL(up, "ALTER TABLE notes DROP mood").ID, p.ID)
	assert.Equal(t, notes(r.World)+copies(r.World), "(1,a) (2,b) (3,c)0")

	r.Owner.Say("", "go")
	assert.Equal(t, notes(r.World), "(1,a,1) (2,b,2) (3,c,3)")
	migrations, _ := filepath.Glob(r.Path("os/migrations/2*-track-mood-café.sql"))
	assert.Equal(t, r.Read(strings.TrimPrefix(migrations[0], r.Dir)), up)
	assert.Contains(t, r.Read("os/prompts/schema.md"), "---\ntitle:", "## notes", `| mood | integer | yes |  | a \| b |`, "notes_pkey", "## corrections_log")
	assert.Equal(t, r.Git("log", "--format=%(trailers:key=Approved-by,separator=)", "-2")+r.Git("status", "--porcelain"), "Approved-by: owner\nApproved-by: owner")

	t.Log("an unchanged page makes no commit, and a change from outside is posted once")
	head := r.Git("rev-parse", "HEAD")
	out, err := r.CLI("", "schema-page")
	r.Must(err)
	assert.Contains(t, out, "up to date")
	assert.Equal(t, r.Git("rev-parse", "HEAD"), head)
	r.Reload("  - {match: 'os:prompts/schema.md', writers: [schema-page]}\nschema: {page: 'os:prompts/schema.md', migrations: 'nowhere:m'}\n")
	r.AsSQLRole("CREATE INDEX by_hand ON notes (body)")
	for range 2 {
		_, err = r.CLI("", "schema-page")
		r.Must(err)
	}
	assert.Equal(t, len(r.Heard("changed outside Aerie", "+- CREATE INDEX by_hand")), 1)
	assert.Contains(t, r.Git("show", "HEAD"), "by_hand")

	t.Log("undo proposes the down script, which destroys data and so needs its number")
	undo := r.Decide("undo", p.ID)
	assert.Equal(t, fmt.Sprint(undo.State, " ", undo.Destructive), "pending true")
	r.Card(undo.ID)
	r.Owner.Say("", "go")
	r.Hears("destroys data, so it needs a typed go with its number")
	r.Owner.Say("", fmt.Sprint("go ", undo.ID))
	assert.Equal(t, notes(r.World), "(1,a) (2,b) (3,c)")
	assert.Equal(t, r.Git("ls-files", "migrations"), r.Git("ls-tree", "--name-only", head, "migrations/"))

	t.Log("what was destroyed comes back as the outcome says")
	_, command, _ := strings.Cut(r.Hears("were saved first").Text, "run: aerie ")
	command, _, _ = strings.Cut(strings.ReplaceAll(command, "'", ""), "\n")
	r.AsSQLRole("INSERT INTO notes (body) VALUES ('later')")
	if out, err = r.CLI("", strings.Fields(command)...); err != nil {
		t.Fatal(out, err)
	}
	assert.Equal(t, r.SQL(fmt.Sprintf("SELECT string_agg(n::text, ' ' ORDER BY id) FROM public.notes_saved_%d n", undo.ID)), "(1,a,1) (2,b,2) (3,c,3)")
	assert.Equal(t, notes(r.World), "(1,a) (2,b) (3,c) (4,later)")
}

func TestAMissingColumnComesAsAProposal(t *testing.T) {
	w := apptest.Started(t, "")
	w.AsSQLRole("ALTER TABLE task_annotations DROP snoozed_until")
	w.Stop()
	w.Start()
	assert.Eventually(t, "the proposal", func() bool { return w.State(1) == change.Pending })
	assert.Equal(t, w.Get(1).Destructive, false)
	w.Expect(w.Decide("approve", 1), 200, change.Applied)
	assert.Equal(t, w.SQL("SELECT count(snoozed_until) FROM public.task_annotations"), "0")
}

func TestADroppedColumnComesBackByTheCommandsShown(t *testing.T) {
	assert.Slow(t)
	w := withNotes(apptest.Started(t, ""))
	p := w.OfferSQL("ALTER TABLE notes DROP body", "")
	applied, err := w.Service.Gate.Approve(t.Context(), p.ID, change.Decision{By: change.Actor{ID: "owner", Owner: true, Approver: true}, Go: true, Named: true})
	w.Must(err)
	assert.Equal(t, notes(w), "(1) (2) (3)")
	// The shell has no AERIE_HOME, so each command has to name the home itself.
	aerie := w.Script("bin/aerie", fmt.Sprintf(`BE_AERIE=1 exec '%s' "$@"`, thisProgram(w)))
	shell := func(command string) string {
		return w.Run("sh", "-c", `PATH="`+strings.TrimSuffix(aerie, "/aerie")+`:$PATH"; `+command)
	}
	for _, command := range regexp.MustCompile(`(?m)run: (.*)$`).FindAllStringSubmatch(applied.Outcome, -1) {
		shell(command[1])
	}
	assert.Equal(t, notes(w), "(1,a) (2,b) (3,c)")
	for _, start := range []string{"aerie --home ../home psql", "aerie --home=../home psql", "aerie psql --home ../home"} {
		assert.Equal(t, shell(start+" -Atc 'SELECT count(*) FROM notes'"), "3")
	}
}

func thisProgram(w *apptest.World) string {
	path, err := os.Executable()
	w.Must(err)
	return path
}

func TestAScriptThatOnlyChangesRowsIsNotCommitted(t *testing.T) {
	w := withNotes(apptest.Started(t, ""))
	w.Expect(w.Decide("approve", w.OfferSQL("UPDATE notes SET body = 'private' WHERE id = 1", "").ID), 200, change.Applied)
	assert.Contains(t, notes(w), "(1,private)")
	assert.Equal(t, w.Git("ls-files", "migrations"), "")
}

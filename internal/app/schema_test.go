package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

// asSQLRole runs statements as the owner would in `aerie psql`.
func (w *world) asSQLRole(statements ...string) {
	w.t.Helper()
	pgtest.Exec(w.t, w.database, append([]string{"SET ROLE " + w.sql("SELECT current_database()") + "_sql"}, statements...)...)
}

func (w *world) withNotes() *world {
	w.asSQLRole("CREATE TABLE notes (id serial PRIMARY KEY, body text)", "INSERT INTO notes (body) VALUES ('a'), ('b'), ('c')")
	return w
}

func (w *world) offerSQL(up, down string) reply {
	w.t.Helper()
	return w.submit(api.NewProposal{Title: "Track mood, café!", Reason: "for the review", SQL: up, Down: down})
}

func (w *world) notes() string {
	return w.sql("SELECT string_agg(n::text, ' ' ORDER BY id) FROM public.notes n")
}

// copies counts what rehearsals of this world's have left on the server.
func (w *world) copies() string {
	return w.sql(`SELECT (SELECT count(*) FROM pg_database WHERE starts_with(datname, prefix)) + (SELECT count(*) FROM pg_roles WHERE starts_with(rolname, prefix))
		FROM (SELECT 'aerie_rehearsal_' || oid || '_' AS prefix FROM pg_database WHERE datname = current_database()) own`)
}

func TestASchemaChangeFromCardToPageAndBack(t *testing.T) {
	t.Parallel()
	r := terminalRoom(t)
	r.withNotes().reload("schema: {page: 'os:prompts/schema.md'}\n")
	const up = "BEGIN;\nALTER TABLE notes ADD mood int; -- 1; or 2\nUPDATE notes SET mood = id;\nCOMMENT ON COLUMN notes.mood IS 'a | b';\nCOMMIT;\n"
	p := r.offerSQL(up, "ALTER TABLE notes DROP mood")
	r.expect(p, 201, change.Pending)
	equal(t, fmt.Sprint(p.Kind, " ", p.Tier, " ", p.Destructive, p.Findings), "sql approval false []")
	contains(t, r.card(p.ID)[0].Text, "for the review", "```sql\n"+up, "+    mood integer\n", "notes: 3 rows changed, every old value kept", " ms", "DROP mood")
	equal(t, r.offerSQL(up, "ALTER TABLE notes DROP mood").ID, p.ID)
	equal(t, r.notes()+r.copies(), "(1,a) (2,b) (3,c)0")

	r.owner.Say("", "go")
	equal(t, r.notes(), "(1,a,1) (2,b,2) (3,c,3)")
	migrations, _ := filepath.Glob(r.path("os/migrations/2*-track-mood-café.sql"))
	equal(t, r.read(strings.TrimPrefix(migrations[0], r.dir)), up)
	contains(t, r.read("os/prompts/schema.md"), "---\ntitle:", "## notes", `| mood | integer | yes |  | a \| b |`, "notes_pkey", "## corrections_log")
	equal(t, r.git("log", "--format=%(trailers:key=Approved-by,separator=)", "-2")+r.git("status", "--porcelain"), "Approved-by: owner\nApproved-by: owner")

	t.Log("an unchanged page makes no commit, and a change from outside is posted once")
	head := r.git("rev-parse", "HEAD")
	out, err := r.cli("", "schema-page")
	r.must(err)
	contains(t, out, "up to date")
	equal(t, r.git("rev-parse", "HEAD"), head)
	r.reload("  - {match: 'os:prompts/schema.md', writers: [schema-page]}\nschema: {page: 'os:prompts/schema.md', migrations: 'nowhere:m'}\n")
	r.asSQLRole("CREATE INDEX by_hand ON notes (body)")
	for range 2 {
		_, err = r.cli("", "schema-page")
		r.must(err)
	}
	equal(t, len(r.heard("changed outside Aerie", "+- CREATE INDEX by_hand")), 1)
	contains(t, r.git("show", "HEAD"), "by_hand")

	t.Log("undo proposes the down script, which destroys data and so needs its number")
	undo := r.decide("undo", p.ID)
	equal(t, fmt.Sprint(undo.State, " ", undo.Destructive), "pending true")
	r.card(undo.ID)
	r.owner.Say("", "go")
	r.hears("destroys data, so it needs a typed go with its number")
	r.owner.Say("", fmt.Sprint("go ", undo.ID))
	equal(t, r.notes(), "(1,a) (2,b) (3,c)")
	equal(t, r.git("ls-files", "migrations"), r.git("ls-tree", "--name-only", head, "migrations/"))

	t.Log("what was destroyed comes back as the outcome says")
	_, command, _ := strings.Cut(r.hears("were saved first").Text, "run: aerie ")
	command, _, _ = strings.Cut(strings.ReplaceAll(command, "'", ""), "\n")
	r.asSQLRole("INSERT INTO notes (body) VALUES ('later')")
	if out, err = r.cli("", strings.Fields(command)...); err != nil {
		t.Fatal(out, err)
	}
	equal(t, r.sql(fmt.Sprintf("SELECT string_agg(n::text, ' ' ORDER BY id) FROM public.notes_saved_%d n", undo.ID)), "(1,a,1) (2,b,2) (3,c,3)")
	equal(t, r.notes(), "(1,a) (2,b) (3,c) (4,later)")
}

func TestAScriptThatFailsNeverReachesACard(t *testing.T) {
	w := started(t, "").withNotes()
	w.expect(w.offerSQL("SELECT 1;\nALTER TABLE notes ADD é int,\n  ADD x nosuchtype;", ""), 422, change.Refused, `line 3, column 9: type "nosuchtype" does not exist`)
	w.expect(w.offerSQL("SELECT 'é';\n SELEC 1", ""), 422, change.Refused, `line 2, column 2: syntax error at or near "SELEC"`)
	w.expect(w.offerSQL("SELECT 1", "DROP TABLE missing"), 422, change.Refused, "down script", `"missing" does not exist`)
	w.expect(w.submit(api.NewProposal{Title: "x", Down: "SELECT 1"}), 422, "", "either files, or sql")
	equal(t, w.copies(), "0")
}

func TestConsequencesAreShownAgainWhenTheyChange(t *testing.T) {
	w := started(t, "").withNotes()
	same, more, broken := w.offerSQL("ALTER TABLE notes ADD a int", ""), w.offerSQL("DELETE FROM notes WHERE body = 'z'", ""), w.offerSQL("CREATE TABLE other (a text)", "")
	equal(t, more.Destructive, false)
	w.asSQLRole("CREATE TABLE other (b int)", "INSERT INTO notes (body) VALUES ('z')")
	equal(t, w.offerSQL("ALTER TABLE notes ADD a int", "").ID, same.ID)
	w.expect(w.decide("approve", broken.ID), 409, change.Stale, "already exists")
	r := w.decide("approve", more.ID)
	w.expect(r, 409, change.Superseded, "so did the consequences")
	equal(t, w.get(r.SupersededBy).Destructive, true)
	w.expect(w.decide("approve", same.ID), 200, change.Applied)
	w.expect(w.decide("undo", same.ID), 409, change.Applied, "down script")
	equal(t, w.notes(), "(1,a,) (2,b,) (3,c,) (4,z,)")
}

func TestAScriptIsHeldToItsCardAndToTheLockTimeout(t *testing.T) {
	w := started(t, "").withNotes()
	sly := w.offerSQL("DO $$BEGIN IF current_database() NOT LIKE '%rehearsal%' THEN DELETE FROM notes; END IF; END$$", "")
	w.expect(w.decide("approve", sly.ID), 409, change.Failed, "more than its card showed", "notes")
	sly = w.offerSQL("DO $$BEGIN IF current_database() NOT LIKE '%rehearsal%' THEN ALTER TABLE notes RENAME body TO x; END IF; END$$", "")
	w.expect(w.decide("approve", sly.ID), 409, change.Failed, "more than its card showed", "column notes.x")

	p := w.offerSQL("ALTER TABLE notes ADD a int", "")
	conn, err := pgx.Connect(t.Context(), w.database)
	w.must(err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "BEGIN; SELECT FROM public.notes")
	w.must(err)
	w.expect(w.decide("approve", p.ID), 409, change.Failed, "lock timeout", "aerie retry")
	equal(t, w.notes(), "(1,a) (2,b) (3,c)")
}

// Each step is caught by making it wait for a lock, which the test holds in the live database.
func TestAKillAtEachStepOfAMigration(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	process, wait := w.spawn(os.Args[0])
	w.withNotes().asSQLRole(
		"CREATE FUNCTION hold(step text) RETURNS int LANGUAGE sql IMMUTABLE AS $$SELECT pg_advisory_xact_lock_shared(hashtext(step)); SELECT 1$$",
		"CREATE FUNCTION late() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM public.hold(TG_ARGV[0]); RETURN NEW; END$$",
		"CREATE TABLE runs (step text)")
	pgtest.Exec(t, w.database,
		"CREATE TRIGGER a BEFORE INSERT ON aerie.sql_attempts FOR EACH ROW EXECUTE FUNCTION public.late('storing its id')",
		"CREATE TRIGGER a BEFORE INSERT ON aerie.schema_seen FOR EACH ROW EXECUTE FUNCTION public.late('after its commit')",
		"CREATE TRIGGER a BEFORE INSERT ON aerie.follow_ups FOR EACH ROW EXECUTE FUNCTION public.late('recording its end')",
		"CREATE TRIGGER b BEFORE DELETE ON aerie.follow_ups EXECUTE FUNCTION public.late('filing a follow-up')")
	applied := 0
	for _, c := range []struct {
		step string
		want change.State
	}{
		{"storing its id", change.Failed}, {"in the script", change.Failed}, {"building an index", change.Failed},
		{"after its commit", change.Applied}, {"recording its end", change.Applied}, {"filing a follow-up", change.Applied},
	} {
		script := fmt.Sprintf("INSERT INTO runs VALUES ('%s'); SELECT hold('in the script')", c.step)
		if c.step == "building an index" {
			script = "CREATE INDEX CONCURRENTLY slow ON notes (public.hold('building an index' || left(body, 0)))"
		}
		p := w.offerSQL(script, "")
		conn, err := pgx.Connect(t.Context(), w.database)
		w.must(err)
		_, err = conn.Exec(t.Context(), "SELECT pg_advisory_lock(hashtext($1))", c.step)
		w.must(err)
		cutOff := make(chan error)
		go func() {
			_, err := w.request("owner", "POST", fmt.Sprint("/v1/proposals/", p.ID, "/approve"), "")
			cutOff <- err
		}()
		await(t, c.step, func() bool {
			return w.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()") == "1"
		})
		w.must(process.Kill())
		wait()
		equal(t, <-cutOff != nil, true)
		if c.step != "building an index" { // that one is still running when the service comes back
			w.must(conn.Close(t.Context()))
		}
		process, wait = w.spawn(os.Args[0])
		_ = conn.Close(t.Context())

		equal(t, w.decide("approve", p.ID).State, c.want)
		runs := map[change.State]int{change.Applied: 1}[c.want]
		applied += runs
		equal(t, w.sql(fmt.Sprintf("SELECT count(*) FROM public.runs WHERE step = '%s'", c.step)), fmt.Sprint(runs))
		equal(t, strings.Count(w.git("ls-files"), "migrations/"), applied)
		equal(t, w.sql("SELECT to_regclass('public.slow')"), "")
	}

	t.Log("a copy that a kill leaves behind is removed")
	cutOff := make(chan error)
	go func() {
		_, err := w.request("agent", "POST", "/v1/proposals", `{"title":"x","sql":"SELECT pg_sleep(50)"}`)
		cutOff <- err
	}()
	await(t, "the rehearsal", func() bool {
		return w.sql("SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(50)'") == "1"
	})
	w.must(process.Kill())
	wait()
	equal(t, <-cutOff != nil, true)
	equal(t, w.copies(), "2")
	w.spawn(os.Args[0])
	equal(t, w.copies(), "0")
}

func TestAMissingColumnComesAsAProposal(t *testing.T) {
	w := started(t, "")
	w.asSQLRole("ALTER TABLE task_annotations DROP snoozed_until")
	w.stop()
	w.start()
	await(t, "the proposal", func() bool { return w.state(1) == change.Pending })
	equal(t, w.get(1).Destructive, false)
	w.expect(w.decide("approve", 1), 200, change.Applied)
	equal(t, w.sql("SELECT count(snoozed_until) FROM public.task_annotations"), "0")
}

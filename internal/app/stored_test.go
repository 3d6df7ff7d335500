package app_test

import (
	"encoding/hex"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/schedule"
)

var storeAs = flag.String("store-home", "", "first store a home made by this build, under this `name` in testdata/homes")

// A stored home has these in place of the folder and the database that it was made in.
const (
	storedDir      = "/stored-world"
	storedDatabase = "stored_database"
)

const storedSettings = `schedule: {file: 'hermes:config.yaml'}
memory: {backend: local}
model: {provider: command, command: [sh, -c, 'cat >/dev/null; echo The owner keeps bees.']}
`

// TestStoredHomesOpen holds every later release to the homes that earlier ones made. A stored
// home is never edited: if this fails, a migration or a reader of old data is missing.
func TestStoredHomesOpen(t *testing.T) {
	t.Parallel()
	if *storeAs != "" {
		livedIn(t).store(filepath.Join("testdata/homes", *storeAs))
	}
	homes, _ := filepath.Glob("testdata/homes/*")
	if len(homes) == 0 {
		t.Fatal("no home is stored")
	}
	for _, dir := range homes {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			w := openStored(t, dir)
			w.holdsItsPast()
			w.goesOn()
		})
	}
}

// livedIn makes the home that holdsItsPast describes.
func livedIn(t *testing.T) *world {
	w := newWorld(t)
	w.makeRepo("app")
	w.write("hermes/config.yaml", morning)
	w.write("home/aerie.yaml", "listen: 127.0.0.1:0\ntimezone: UTC\ndatabase: {url: 'file:database.url'}\n"+
		"roots: [{name: os, path: ../os}, {name: hermes, path: ../hermes}]\nrules:"+usualRules+storedSettings+executing("", ""))
	w.write("home/database.url", w.database)
	w.setClock("04 09:00")
	w.start()

	w.apply(add(briefPath, "Mention the café.\n"))
	w.call("owner", "POST", fmt.Sprintf("/v1/proposals/%d/reject", w.propose(add("hermes:SOUL.md", "Be loud.\n")).ID), `{"reason": "too loud"}`)
	w.offer(put("os:wiki/page.md", "mine\n"))
	w.decide("withdraw", w.propose(remove("os:sync.js")).ID)
	w.decide("approve", w.offerSQL("CREATE TABLE moods (word text); INSERT INTO moods VALUES ('calm');", "DROP TABLE moods;").ID)
	w.propose(swap("hermes:SOUL.md", "brief", "kind"))
	w.offerSQL("ALTER TABLE moods ADD COLUMN score int;", "ALTER TABLE moods DROP COLUMN score;")
	run := w.startRun("app", "echo fixed >> a.txt; echo the fix is in")
	w.decide("approve", w.reaches(run, executor.AwaitingApproval).Proposal)
	w.reaches(run, executor.Complete)

	owner := &room{world: w, owner: &terminalUser{w: w}}
	owner.owner.Say("", "I keep bees.")
	owner.hears("The owner keeps bees.")
	w.tickAt("04 09:30")
	w.pass(31 * time.Minute)
	await(t, "the summary and the correction", func() bool {
		w.must(w.service.TendMemory(t.Context()))
		return w.read("home/memory/owner/memory_summary.md") != absent && w.sql("SELECT count(*) FROM corrections_log") == "1"
	})
	w.stop()
	w.write("hermes/config.yaml", strings.Replace(morning, "30 9", "0 3", 1)) // never approved
	return w
}

func (w *world) holdsItsPast() {
	t := w.t
	audit, err := w.service.Gate.Verify(t.Context())
	if w.must(err); !audit.OK || len(audit.Notes) > 0 || audit.Events < 18 {
		t.Fatalf("the record: %+v", audit)
	}
	for i, want := range []struct {
		kind  change.Kind
		state change.State
		diff  string
	}{
		{change.KindFiles, change.Applied, "+Mention the café.\n"},
		{change.KindFiles, change.Rejected, "+Be loud.\n"},
		{change.KindFiles, change.Refused, ""},
		{change.KindFiles, change.Withdrawn, "-sync()\n"},
		{change.KindSQL, change.Applied, "+CREATE TABLE public.moods"},
		{change.KindFiles, change.Applied, "CREATE TABLE moods"}, // its migration file
		{change.KindFiles, change.Pending, "-Be brief.\n+Be kind.\n"},
		{change.KindSQL, change.Pending, "+    score integer"},
		{change.KindLand, change.Applied, "+fixed\n"},
	} {
		got := w.get(int64(i + 1))
		w.expect(got, http.StatusOK, want.state)
		equal(t, got.Kind, want.kind)
		contains(t, got.Diff, want.diff)
	}
	equal(t, w.sql("SELECT word FROM moods"), "calm")
	contains(t, w.sql("SELECT correction FROM corrections_log"), "too loud")
	equal(t, w.reaches(1, executor.Complete).Proposal, 9)

	// The schedule is that of the approved bytes, and not of those on disk.
	job := decode[schedule.Listing](w, "/v1/cron").Jobs[0]
	equal(t, job.Schedule, "30 9 * * *")
	contains(t, encode(job.Last), "2027-01-04T09:30:00Z", "delivered")
	contains(t, w.sql("SELECT output FROM aerie.cron_runs"), "The owner keeps bees.")
	contains(t, w.call("owner", "GET", "/v1/memory", "").Body, "The owner keeps bees.")
	contains(t, w.sql("SELECT text FROM aerie.memory_summaries"), "bees")
}

// goesOn decides what was waiting, and undoes what an earlier release applied.
func (w *world) goesOn() {
	w.expect(w.decide("approve", 7), http.StatusOK, change.Applied)
	equal(w.t, w.read("hermes/SOUL.md"), "Be kind.\n")
	script := w.decide("approve", 8)
	if script.State == change.Superseded { // another release, or another Postgres, has moved the schema
		script = w.decide("approve", script.SupersededBy)
	}
	w.expect(script, http.StatusOK, change.Applied)
	equal(w.t, w.sql("SELECT count(*) FROM moods WHERE score IS NULL"), "1")
	w.expect(w.decide("undo", 1), http.StatusOK, change.Applied)
	equal(w.t, w.read(briefFile), briefText)
	equal(w.t, decode[change.Audit](w, "/v1/audit").OK, true)
}

// rename replaces a name in a dump, whose bytea values are in hex.
func rename(dump, from, to string) string {
	return strings.NewReplacer(from, to, hex.EncodeToString([]byte(from)), hex.EncodeToString([]byte(to))).Replace(dump)
}

// dumpChatter is pg_dump's comments, its lines for psql, and a setting that Postgres 15 lacks.
var dumpChatter = regexp.MustCompile(`(?m)^--\n(--.*\n)+\n*|^\\(un)?restrict .*\n|^SET transaction_timeout .*\n`)

// store leaves out passwords, tokens, the machine's name and git's own files.
func (w *world) store(dir string) {
	pgtest.Exec(w.t, w.database, "UPDATE aerie.runs SET machine = 'laptop', claim = ''", "TRUNCATE aerie.logins, aerie.river_job, aerie.river_leader")
	dump := dumpChatter.ReplaceAllString(w.run("pg_dump", "--inserts", w.database)+"\n", "")
	dump = strings.ReplaceAll(rename(dump, w.dir, storedDir), w.sql("SELECT current_database()"), storedDatabase)
	files := &txtar.Archive{}
	for name := range strings.Lines(w.run("sh", "-c", "cd .. && find home/aerie.yaml home/audit.head home/memory os hermes app -name .git -prune -o -type f -print | sort")) {
		name = strings.TrimSpace(name)
		files.Files = append(files.Files, txtar.File{Name: name, Data: []byte(w.read(name))})
	}
	w.must(os.MkdirAll(filepath.Dir(dir), 0o755))
	w.must(os.Mkdir(dir, 0o755))
	w.must(os.WriteFile(filepath.Join(dir, "database.sql"), []byte(dump), 0o644))
	w.must(os.WriteFile(filepath.Join(dir, "files.txtar"), txtar.Format(files), 0o644))
}

func openStored(t *testing.T, dir string) *world {
	w := newWorld(t)
	w.makeRepo("app")
	files, err := txtar.ParseFile(filepath.Join(dir, "files.txtar"))
	w.must(err)
	for _, f := range files.Files {
		w.write(f.Name, string(f.Data))
	}
	w.write("home/database.url", w.database)
	w.git("add", ".")
	w.git("commit", "-qm", "as it was stored")

	dump, err := os.ReadFile(filepath.Join(dir, "database.sql"))
	w.must(err)
	name := w.sql("SELECT current_database()")
	pgtest.Exec(t, w.database, "CREATE ROLE "+name+"_sql", "CREATE ROLE "+name+"_read")
	w.write("database.sql", strings.ReplaceAll(rename(string(dump), storedDir, w.dir), storedDatabase, name))
	w.run("psql", "--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", "--file", w.path("database.sql"), w.database)
	w.setClock("04 12:00")
	w.start()
	return w
}

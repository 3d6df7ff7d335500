package app_test

import (
	"encoding/hex"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/install/backup"
	"aerie/internal/platform/assert"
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
	assert.Slow(t)
	t.Parallel()
	if *storeAs != "" {
		store(livedIn(t), filepath.Join("testdata/homes", *storeAs))
	}
	homes, _ := filepath.Glob("testdata/homes/*")
	if len(homes) == 0 {
		t.Fatal("no home is stored")
	}
	for _, dir := range homes {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			w := openStored(t, dir)
			before, _ := filepath.Glob(w.Home.Path("backups", "*.backup"))
			assert.Equal(t, len(before), 1) // It was made before the migration.
			holdsItsPast(w)
			goesOn(w)
		})
		if filepath.Base(dir) == "0.1" { // That release could not write a backup.
			continue
		}
		t.Run(filepath.Base(dir)+" from its backup", func(t *testing.T) {
			t.Parallel()
			w := restoreStored(t, dir)
			holdsItsPast(w)
			goesOn(w)
		})
	}
}

// livedIn makes the home that holdsItsPast describes.
func livedIn(t *testing.T) *apptest.World {
	w := apptest.New(t)
	w.MakeRepo("app")
	w.Write("hermes/config.yaml", apptest.Morning)
	w.Write("home/aerie.yaml", "listen: 127.0.0.1:0\ntimezone: UTC\ndatabase: {url: 'file:database.url'}\n"+
		"roots: [{name: os, path: ../os}, {name: hermes, path: ../hermes}]\nrules:"+gatetest.UsualRules+storedSettings+apptest.Executing("", ""))
	w.Write("home/database.url", w.Database)
	w.SetClock("04 09:00")
	w.Start()

	w.Apply(gatetest.Append(gatetest.BriefPath, "Mention the café.\n"))
	w.Call("owner", "POST", fmt.Sprintf("/v1/proposals/%d/reject", w.Propose(gatetest.Append("hermes:SOUL.md", "Be loud.\n")).ID), `{"reason": "too loud"}`)
	w.Offer(gatetest.Put("os:wiki/page.md", "mine\n"))
	w.Decide("withdraw", w.Propose(gatetest.Delete("os:sync.js")).ID)
	w.Decide("approve", w.OfferSQL("CREATE TABLE moods (word text); INSERT INTO moods VALUES ('calm');", "DROP TABLE moods;").ID)
	w.Propose(gatetest.Replace("hermes:SOUL.md", "brief", "kind"))
	w.OfferSQL("ALTER TABLE moods ADD COLUMN score int;", "ALTER TABLE moods DROP COLUMN score;")
	run := w.StartRun("app", "echo fixed >> a.txt; echo the fix is in")
	w.Decide("approve", w.Reaches(run, executor.AwaitingApproval).Proposal)
	w.Reaches(run, executor.Complete)

	owner := &apptest.Room{World: w, Owner: w.Terminal()}
	owner.Owner.Say("", "I keep bees.")
	owner.Hears("The owner keeps bees.")
	w.TickAt("04 09:30")
	w.Pass(31 * time.Minute)
	assert.Eventually(t, "the summary and the correction", func() bool {
		w.Must(w.MaintainMemory())
		return w.Read("home/memory/owner/memory_summary.md") != gatetest.Absent && w.SQL("SELECT count(*) FROM corrections_log") == "1"
	})
	w.Stop()
	w.Write("hermes/config.yaml", strings.Replace(apptest.Morning, "30 9", "0 3", 1)) // never approved
	return w
}

func holdsItsPast(w *apptest.World) {
	t := w.T
	audit, err := w.Service.Gate.Verify(t.Context())
	if w.Must(err); !audit.OK || len(audit.Notes) > 0 || audit.Events < 18 {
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
		got := w.Get(int64(i + 1))
		w.Expect(got, http.StatusOK, want.state)
		assert.Equal(t, got.Kind, want.kind)
		assert.Contains(t, got.Diff, want.diff)
	}
	assert.Equal(t, w.SQL("SELECT word FROM moods"), "calm")
	assert.Contains(t, w.SQL("SELECT correction FROM corrections_log"), "too loud")
	assert.Equal(t, w.Reaches(1, executor.Complete).Proposal, 9)

	// The schedule is that of the approved bytes, and not of those on disk.
	job := apptest.Decode[schedule.Listing](w, "/v1/cron").Jobs[0]
	assert.Equal(t, job.Schedule, "30 9 * * *")
	assert.Contains(t, apptest.Encode(job.Last), "2027-01-04T09:30:00Z", "delivered")
	assert.Contains(t, w.SQL("SELECT output FROM aerie.cron_runs"), "The owner keeps bees.")
	assert.Contains(t, w.Call("owner", "GET", "/v1/memory", "").Body, "The owner keeps bees.")
	assert.Contains(t, w.SQL("SELECT text FROM aerie.memory_summaries"), "bees")
}

// goesOn decides what was waiting, and undoes what an earlier release applied.
func goesOn(w *apptest.World) {
	w.Expect(w.Decide("approve", 7), http.StatusOK, change.Applied)
	assert.Equal(w.T, w.Read("hermes/SOUL.md"), "Be kind.\n")
	script := w.Decide("approve", 8)
	if script.State == change.Superseded { // another release, or another Postgres, has moved the schema
		script = w.Decide("approve", script.SupersededBy)
	}
	w.Expect(script, http.StatusOK, change.Applied)
	assert.Equal(w.T, w.SQL("SELECT count(*) FROM moods WHERE score IS NULL"), "1")
	w.Expect(w.Decide("undo", 1), http.StatusOK, change.Applied)
	assert.Equal(w.T, w.Read(gatetest.BriefFile), gatetest.BriefText)
	assert.Equal(w.T, apptest.Decode[change.Audit](w, "/v1/audit").OK, true)
}

// rename replaces a name in a dump, whose bytea values are in hex.
func rename(dump, from, to string) string {
	return strings.NewReplacer(from, to, hex.EncodeToString([]byte(from)), hex.EncodeToString([]byte(to))).Replace(dump)
}

// dumpChatter is pg_dump's comments, its lines for psql, and a setting that Postgres 15 lacks.
var dumpChatter = regexp.MustCompile(`(?m)^--\n(--.*\n)+\n*|^\\(un)?restrict .*\n|^SET transaction_timeout .*\n`)

// store leaves out passwords, tokens, the machine's name and git's own files.
func store(w *apptest.World, dir string) {
	pgtest.Exec(w.T, w.Database, "UPDATE aerie.runs SET machine = 'laptop', claim = ''", "TRUNCATE aerie.logins, aerie.river_job, aerie.river_leader")
	dump := dumpChatter.ReplaceAllString(w.Run("pg_dump", "--inserts", w.Database)+"\n", "")
	dump = strings.ReplaceAll(rename(dump, w.Dir, storedDir), w.SQL("SELECT current_database()"), storedDatabase)
	files := &txtar.Archive{}
	for name := range strings.Lines(w.Run("sh", "-c", "cd .. && find home/aerie.yaml home/audit.head home/memory os hermes app -name .git -prune -o -type f -print | sort")) {
		name = strings.TrimSpace(name)
		files.Files = append(files.Files, txtar.File{Name: name, Data: []byte(w.Read(name))})
	}
	w.Must(os.MkdirAll(filepath.Dir(dir), 0o755))
	w.Must(os.Mkdir(dir, 0o755))
	w.Must(os.WriteFile(filepath.Join(dir, "database.sql"), []byte(dump), 0o644))
	w.Must(os.WriteFile(filepath.Join(dir, "files.txtar"), txtar.Format(files), 0o644))
	for _, secret := range []string{"database.url", "owner.token", "agent.token"} {
		w.Must(os.Remove(w.Home.Path(secret)))
	}
	_, err := backup.Write(w.T.Context(), backupOptions(w), filepath.Join(dir, "aerie.backup"), false)
	w.Must(err)
}

func backupOptions(w *apptest.World) backup.Options {
	return backup.Options{Home: w.Home, Environ: []string{"AERIE_DATABASE__URL=" + w.Database}, Log: slog.New(slog.DiscardHandler)}
}

// restoreStored is openStored from the backup that the release wrote of the same home.
func restoreStored(t *testing.T, dir string) *apptest.World {
	w := withStoredFiles(t, dir)
	w.Must(os.RemoveAll(w.Path("home")))
	_, err := backup.Restore(t.Context(), backupOptions(w), filepath.Join(dir, "aerie.backup"))
	w.Must(err)
	w.Write("home/database.url", w.Database)
	w.SetClock("04 12:00")
	w.Start()
	return w
}

// withStoredFiles returns a world with the stored files and an empty database.
func withStoredFiles(t *testing.T, dir string) *apptest.World {
	w := apptest.New(t)
	w.Database = pgtest.Database(t)
	w.MakeRepo("app")
	files, err := txtar.ParseFile(filepath.Join(dir, "files.txtar"))
	w.Must(err)
	for _, f := range files.Files {
		w.Write(f.Name, string(f.Data))
	}
	w.Write("home/database.url", w.Database)
	w.Git("add", ".")
	w.Git("commit", "-qm", "as it was stored")
	return w
}

// openStored starts on a stored home, once the steps have added what its archive cannot hold.
func openStored(t *testing.T, dir string, steps ...func(*apptest.World)) *apptest.World {
	w := withStoredFiles(t, dir)
	for _, step := range steps {
		step(w)
	}
	dump, err := os.ReadFile(filepath.Join(dir, "database.sql"))
	w.Must(err)
	name := w.SQL("SELECT current_database()")
	pgtest.Exec(t, w.Database, "CREATE ROLE "+name+"_sql", "CREATE ROLE "+name+"_read")
	w.Write("database.sql", strings.ReplaceAll(rename(string(dump), storedDir, w.Dir), storedDatabase, name))
	w.Run("psql", "--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", "--file", w.Path("database.sql"), w.Database)
	w.SetClock("04 12:00")
	w.Start()
	return w
}

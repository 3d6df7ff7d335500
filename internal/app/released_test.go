package app_test

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/gate/gatetest"
	"aerie/internal/install/backup"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

// TestABackupOfFormat1OpensElsewhere restores what the first release wrote in /home/owner. The
// backup is never edited: if this fails, a migration or a reader of old data is missing.
func TestABackupOfFormat1OpensElsewhere(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	w := apptest.New(t)
	for _, dir := range []string{"os", "home"} {
		w.Must(os.RemoveAll(w.Path(dir)))
	}
	for _, repo := range []string{"os", "app"} {
		history, err := os.ReadFile("testdata/backups/1/" + repo + ".git")
		w.Must(err)
		w.Must(os.Mkdir(w.Path(repo), 0o755))
		w.GitIn(repo, "init", "-q", "-b", "main")
		_, err = w.Try(string(history), "git", "-C", w.Path(repo), "fast-import", "--quiet")
		w.Must(err)
		w.GitIn(repo, "reset", "-q", "--hard")
	}
	w.Write("hermes/SOUL.md", "Be kind.\n")
	w.Write("hermes/config.yaml", "model: never approved\n")
	w.Database = pgtest.Database(t)
	_, err := backup.Restore(t.Context(), backup.Options{Home: w.Home, Environ: []string{"AERIE_DATABASE__URL=" + w.Database}, Log: slog.New(slog.DiscardHandler)}, "testdata/backups/1/aerie.backup")
	w.Must(err)
	w.Write("home/aerie.yaml", w.Read("home/aerie.yaml")+fmt.Sprintf("database: {url: %q}\n", w.Database))
	w.Start()

	var kinds []string
	for _, p := range w.All() {
		kinds = append(kinds, fmt.Sprint(p.ID, " ", p.Kind, " ", p.State, " ", p.DecidedVia))
		assert.Lacks(t, fmt.Sprint(p.Paths), "/home/owner")
	}
	assert.Equal(t, strings.Join(kinds, ", "), "16 files pending , 15 run pending , 14 land pending , 13 run applied person, 12 land applied person, 11 run applied person, "+
		"10 sql pending , 9 files applied person, 8 sql applied person, 7 command pending , 6 files applied person, 5 command applied person, "+
		"4 files applied person, 3 files applied auto, 2 files pending , 1 files applied person")
	assert.Equal(t, apptest.Decode[change.Audit](w, "/v1/audit").OK, true)

	t.Log("each file has its history and its approved bytes")
	assert.Contains(t, w.Call("owner", "GET", "/v1/events?path="+gatetest.BriefPath, "").Body, "an applied edit")
	assert.Contains(t, fmt.Sprint(w.Propose(gatetest.Append("hermes:config.yaml", "a: b")).Sections), "-model: a\n+model: never approved")

	t.Log("its changes can be blamed and rewound")
	assert.Contains(t, w.UseTool("blame", `{"path": "brief.md"}`), "    2  two\n#1 an applied edit")
	rewind := w.Call("owner", "POST", "/v1/rewind", `{"when": "1"}`)
	assert.Contains(t, fmt.Sprint(rewind.TakesBack, rewind.Sections), "[1 3 4 6 8]", "#12 ", "a landing, which undo 12 takes back", "DROP TABLE")
	assert.Contains(t, w.Call("owner", "GET", "/v1/events?path=a.txt", "").Body, `"proposal":12`)

	t.Log("what was pending can be decided")
	approve := func(id int64) {
		t.Helper()
		answer := w.Decide("approve", id)
		if answer.State == change.Superseded { // Its card showed a place or a schema that is now another.
			answer = w.Decide("approve", answer.SupersededBy)
		}
		w.Expect(answer, 200, change.Applied)
	}
	w.Expect(w.Decide("approve", 2), 200, change.Applied)
	w.Expect(w.Decide("reject", 16), 200, change.Rejected)
	for _, id := range []int64{7, 10, 14, 15} {
		approve(id)
	}
	assert.Equal(t, w.Read("os/prompts/other.md")+w.Read("hermes/SOUL.md")+w.Read("activations")+w.Read("app/b.txt"), "a\nb\nBe brief.\nran\nb\nfixed\n")
	assert.Equal(t, w.SQL("SELECT string_agg(word, ' ' ORDER BY word) FROM moods"), "calm glad")
	assert.Contains(t, w.Run("cat", w.Reaches(2, executor.Complete).PatchPath), "+fixed")

	t.Log("what was applied can be undone")
	w.Expect(w.Decide("undo", 1), 200, change.Applied)
	approve(w.Decide("undo", 12).ID)
	approve(w.Decide("undo", 8).ID)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("app/a.txt")+w.SQL("SELECT to_regclass('public.moods')"), "one\ntwo\na\n")
	assert.Equal(t, apptest.Decode[change.Audit](w, "/v1/audit").OK, true)
}

func TestARootIsFollowedOnlyIfItMoved(t *testing.T) {
	w := apptest.Started(t, "")
	settings := w.Read("home/aerie.yaml")
	pointAt := func(dir string) {
		w.Write("home/aerie.yaml", strings.Replace(settings, "../hermes", "../"+dir, 1))
		_, err := w.Service.Reload(t.Context())
		w.Must(err)
	}
	// A file's own text is never taken for a path.
	applied := w.Apply(gatetest.Put("hermes:SOUL.md", w.Path("hermes/SOUL.md")))
	w.Must(os.Rename(w.Path("hermes"), w.Path("moved")))
	pointAt("moved")
	undo := w.Decide("undo", applied.ID)
	w.Expect(undo, 200, change.Applied)
	assert.Equal(t, w.Read("moved/SOUL.md"), "Be brief.\n")
	w.Expect(w.Decide("undo", undo.ID), 200, change.Applied)
	assert.Equal(t, w.Read("moved/SOUL.md"), w.Path("hermes/SOUL.md"))

	w.Write("another/config.yaml", "model: b\n")
	pointAt("another")
	assert.Equal(t, w.Get(applied.ID).Paths[0].File, w.Path("moved/SOUL.md"))
	assert.Lacks(t, fmt.Sprint(w.Propose(gatetest.Append("hermes:config.yaml", "a: b")).Sections), "outside Aerie")
}

// TestTheFileChangesOfFormat2Open reads a home that 5b24ac6 wrote, with each shape in which that release
// stored a file change. shown.txt has what it showed of each proposal. Neither is ever edited.
func TestTheFileChangesOfFormat2Open(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	const dir = "testdata/changes/2"
	w := openStored(t, dir, func(w *apptest.World) {
		w.Must(os.Chmod(w.Path("hermes/skills/run.sh"), 0o755))
		w.Write("hermes/skills/logo.png", gatetest.Picture) // That release passed over it.
	})
	w.Look(2 * time.Second)
	var shown strings.Builder
	for _, p := range slices.Backward(w.All()) {
		fmt.Fprintf(&shown, "%d %s %s %s %x\n", p.ID, p.Kind, p.State, p.Digest, sha256.Sum256([]byte(p.Diff)))
	}
	want, err := os.ReadFile(dir + "/shown.txt")
	w.Must(err)
	assert.Equal(t, shown.String(), string(want))
	assert.Equal(t, w.Get(1).Paths[0].File, w.Path("hermes/skills/run.sh")) // Its root had moved.
	assert.Contains(t, w.UseTool("blame", `{"path": "SOUL.md"}`), "Edited outside Aerie, and approved as part of #4", "2  By hand.")

	t.Log("what waited can be decided")
	w.Expect(w.Decide("approve", 6), 200, change.Applied)
	w.Expect(w.Decide("approve", w.Decide("retry", 5).ID), 200, change.Applied)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("hermes/USER.md"), strings.Replace(gatetest.BriefText, "two", "2", 1)+"ten\nA beekeeper.\n")
	w.Expect(w.Decide("reject", 9), 200, change.Rejected)
	w.Expect(w.Decide("approve", 8), 409, change.Failed)
	assert.Equal(t, w.Read("hermes/skills/new.md")+w.Read("hermes/config.yaml"), gatetest.Absent+"model: a\n")

	t.Log("what was applied can be undone")
	for _, id := range []int64{2, 1, 3, 10} {
		undo := w.Decide("undo", id)
		assert.Equal(t, len(undo.Findings)+len(undo.Sections), 0)
		w.Expect(w.Decide("approve", undo.ID), 200, change.Applied)
	}
	assert.Equal(t, w.Run("sh", "-c", "cd .. && find hermes os/prompts -type f | sort | xargs"),
		"hermes/SOUL.md hermes/USER.md hermes/config.yaml hermes/skills/logo.png os/prompts/brief.md")
	assert.Equal(t, apptest.Decode[change.Audit](w, "/v1/audit").OK, true)
}

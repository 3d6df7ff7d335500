package app_test

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/executor"
	"aerie/internal/install/backup"
)

// TestABackupOfFormat1OpensElsewhere restores what the first release wrote in /home/owner. The
// backup is never edited: if this fails, a migration or a reader of old data is missing.
func TestABackupOfFormat1OpensElsewhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, dir := range []string{"os", "home"} {
		w.must(os.RemoveAll(w.path(dir)))
	}
	for _, repo := range []string{"os", "app"} {
		history, err := os.ReadFile("testdata/backups/1/" + repo + ".git")
		w.must(err)
		w.must(os.Mkdir(w.path(repo), 0o755))
		w.in(repo, "init", "-q", "-b", "main")
		_, err = w.try(string(history), "git", "-C", w.path(repo), "fast-import", "--quiet")
		w.must(err)
		w.in(repo, "reset", "-q", "--hard")
	}
	w.write("hermes/SOUL.md", "Be kind.\n")
	w.write("hermes/config.yaml", "model: never approved\n")
	_, err := backup.Restore(t.Context(), backup.Options{Home: w.home, Environ: []string{"AERIE_DATABASE__URL=" + w.database}, Log: slog.New(slog.DiscardHandler)}, "testdata/backups/1/aerie.backup")
	w.must(err)
	w.write("home/aerie.yaml", w.read("home/aerie.yaml")+fmt.Sprintf("database: {url: %q}\n", w.database))
	w.start()

	var kinds []string
	for _, p := range w.all() {
		kinds = append(kinds, fmt.Sprint(p.ID, " ", p.Kind, " ", p.State, " ", p.DecidedVia))
		lacks(t, fmt.Sprint(p.Paths), "/home/owner")
	}
	equal(t, strings.Join(kinds, ", "), "16 files pending , 15 run pending , 14 land pending , 13 run applied person, 12 land applied person, 11 run applied person, "+
		"10 sql pending , 9 files applied person, 8 sql applied person, 7 command pending , 6 files applied person, 5 command applied person, "+
		"4 files applied person, 3 files applied auto, 2 files pending , 1 files applied person")
	equal(t, decode[change.Audit](w, "/v1/audit").OK, true)

	t.Log("each file has its history and its approved bytes")
	contains(t, w.call("owner", "GET", "/v1/events?path="+briefPath, "").Body, "an applied edit")
	contains(t, fmt.Sprint(w.propose(add("hermes:config.yaml", "a: b")).Sections), "-model: a\n+model: never approved")

	t.Log("what was pending can be decided")
	approve := func(id int64) {
		t.Helper()
		answer := w.decide("approve", id)
		if answer.State == change.Superseded { // Its card showed a place or a schema that is now another.
			answer = w.decide("approve", answer.SupersededBy)
		}
		w.expect(answer, 200, change.Applied)
	}
	w.expect(w.decide("approve", 2), 200, change.Applied)
	w.expect(w.decide("reject", 16), 200, change.Rejected)
	for _, id := range []int64{7, 10, 14, 15} {
		approve(id)
	}
	equal(t, w.read("os/prompts/other.md")+w.read("hermes/SOUL.md")+w.read("activations")+w.read("app/b.txt"), "a\nb\nBe brief.\nran\nb\nfixed\n")
	equal(t, w.sql("SELECT string_agg(word, ' ' ORDER BY word) FROM moods"), "calm glad")
	contains(t, w.run("cat", w.reaches(2, executor.Complete).PatchPath), "+fixed")

	t.Log("what was applied can be undone")
	w.expect(w.decide("undo", 1), 200, change.Applied)
	approve(w.decide("undo", 12).ID)
	approve(w.decide("undo", 8).ID)
	equal(t, w.read(briefFile)+w.read("app/a.txt")+w.sql("SELECT to_regclass('public.moods')"), "one\ntwo\na\n")
	equal(t, decode[change.Audit](w, "/v1/audit").OK, true)
}

func TestARootIsFollowedOnlyIfItMoved(t *testing.T) {
	w := started(t, "")
	settings := w.read("home/aerie.yaml")
	pointAt := func(dir string) {
		w.write("home/aerie.yaml", strings.Replace(settings, "../hermes", "../"+dir, 1))
		_, err := w.service.Reload(t.Context())
		w.must(err)
	}
	// A file's own text is never taken for a path.
	applied := w.apply(put("hermes:SOUL.md", w.path("hermes/SOUL.md")))
	w.must(os.Rename(w.path("hermes"), w.path("moved")))
	pointAt("moved")
	undo := w.decide("undo", applied.ID)
	w.expect(undo, 200, change.Applied)
	equal(t, w.read("moved/SOUL.md"), "Be brief.\n")
	w.expect(w.decide("undo", undo.ID), 200, change.Applied)
	equal(t, w.read("moved/SOUL.md"), w.path("hermes/SOUL.md"))

	w.write("another/config.yaml", "model: b\n")
	pointAt("another")
	equal(t, w.get(applied.ID).Paths[0].File, w.path("moved/SOUL.md"))
	lacks(t, fmt.Sprint(w.propose(add("hermes:config.yaml", "a: b")).Sections), "outside Aerie")
}

//go:build linux && amd64

package faults_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
)

const original = "one\ntwo\nthree\n"

// scenario is one kind of work that faults are injected into.
type scenario struct {
	name string
	// files are there from the start, besides the usual ones. Those in the root os are committed.
	files tree
	// once prepares the world, before any fault.
	once func(*world)
	// begin sets up one attempt. earlier, unless it is empty, is a line that the owner has added by hand.
	begin func(w *world, earlier string) attempt
	// handEdits are those that it is tried with, if not all.
	handEdits  []handEdit
	usesSQL    bool
	guarded    bool
	migrations string
}

// attempt is an order, with what must be true after it.
type attempt struct {
	order
	// edit is what the owner does by hand.
	edit func(line string) error
	// check runs after the restart. typed is the owner's line, or empty. If said is set, it runs before
	// the restart too, whenever the subject has answered that the change failed or was applied.
	check func(typed string)
	said  bool
}

var scenarios = []scenario{
	{name: "apply", begin: editsIn("os").begin},
	{name: "apply outside git", begin: editsIn("plain").begin},
	{name: "undo", begin: beginUndo},
	{name: "formatter", once: installFormatter, begin: beginFormatter},
	{name: "landing", once: makeResult, begin: beginLanding},
	{name: "revert", begin: beginRevert},
	{name: "reject an outside edit", begin: beginReject},
	{name: "SQL", once: makeTable, begin: beginSQL, usesSQL: true, migrations: "os:migrations", handEdits: []handEdit{noEdit, editAtTheFault}},
	{name: "apply under a guard", guarded: true, begin: editsIn("os").begin},
	{name: "formatter under a guard", guarded: true, once: installFormatter, begin: beginFormatter},
	{name: "landing under a guard", guarded: true, once: makeResult, begin: beginLanding},
	{name: "folder, move and run bit", files: pictures, begin: anyKindOfFile.begin},
	{name: "folder, move and run bit under a guard", guarded: true, files: pictures, begin: anyKindOfFile.begin},
	{name: "reject an install", begin: beginRejectInstall, handEdits: []handEdit{noEdit}},
	{name: "set", begin: setWith("").begin},
	{name: "set with SQL", once: makeTable, begin: beginSetWithSQL, usesSQL: true, handEdits: []handEdit{noEdit, editAtTheFault}},
}

// fileChange is a proposal that must be applied and committed once, or not at all.
type fileChange struct {
	*world
	// find is a condition on aerie.proposals that holds for it alone.
	find string
	// edited is the file that the owner edits by hand.
	edited        string
	before, after tree
	// head and status are the repository's beforehand, and numstat is what the commit must hold.
	head, status, numstat string
}

// expectChange describes a change of the files as they are now. An empty content is a deletion.
func (w *world) expectChange(o order, find, edited string, changed tree, numstat string) (*fileChange, attempt) {
	c := &fileChange{world: w, find: find, edited: edited, before: w.tree(), numstat: numstat, head: w.git("rev-parse", "HEAD"), status: w.git("status", "--porcelain")}
	c.after = maps.Clone(c.before)
	maps.Copy(c.after, changed)
	maps.DeleteFunc(c.after, func(_, content string) bool { return content == "" })
	return c, attempt{order: o, edit: func(line string) error { return w.typeInto(edited, line) }, check: c.check, said: true}
}

func (c *fileChange) check(typed string) {
	id, state, _ := strings.Cut(c.sql("SELECT id || ' ' || state FROM aerie.proposals WHERE "+c.find), " ")
	applied, want, now := state == string(change.Applied), c.before, c.tree()
	if applied {
		want = c.after
	}
	if typed != "" {
		c.expectKept(now, typed)
		// Aerie leaves alone a file that someone is editing, whichever version that began from.
		if rest := strings.Replace(now[c.edited], typed, "", 1); rest == want[c.edited] {
			now[c.edited] = rest
		} else if c.sql("SELECT strpos(outcome, $1) > 0 FROM aerie.proposals WHERE "+c.find, c.edited[strings.Index(c.edited, "/")+1:]) == "true" && !applied {
			now[c.edited] = want[c.edited]
		}
		maps.DeleteFunc(now, func(name, _ string) bool { return strings.Contains(name, ".aerie-aside-") })
	}
	c.expect("the files, with the proposal "+state, fmt.Sprint(now), fmt.Sprint(want))
	log := c.git("log", "--format=%(trailers:key=Aerie-Proposal,valueonly,separator=)", "--numstat", "--no-renames", "--grep=^Aerie-Proposal: ", c.head+"..")
	status := c.git("status", "--porcelain")
	if !applied || c.numstat == "" {
		c.expect("HEAD", c.git("rev-parse", "HEAD"), c.head)
		c.expect("git status", c.withoutEdit(status, typed), c.withoutEdit(c.status, typed))
		return
	}
	c.expect("the commits", log, id+"\n\n"+c.numstat)
	c.expect("git status", c.withoutEdit(status, typed), " M dirty.md\nA  staged.md")
}

// withoutEdit drops from git's status what is due to a hand edit, which is never staged.
func (c *fileChange) withoutEdit(status, typed string) string {
	var kept []string
	for line := range strings.SplitSeq(status, "\n") {
		if typed == "" || (line != " M "+strings.TrimPrefix(c.edited, "os/") && !strings.Contains(line, ".aerie-aside-")) {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// expectKept demands that a line is in a file, or else in a proposal that waits for the owner.
func (w *world) expectKept(now tree, line string) {
	if !strings.Contains(fmt.Sprint(now), line) && w.waitingWith(line) == "0" {
		w.failf("the line %q is lost: %v", line, now)
	}
}

func (w *world) waitingWith(line string) string {
	return w.sql("SELECT count(*) FROM aerie.proposals WHERE state = 'pending' AND strpos(diff, $1) > 0", "+"+line)
}

func (w *world) propose(edits ...change.Edit) change.Proposal {
	return w.do(order{Verb: "propose", Request: change.Request{Kind: change.KindFiles, Title: "a change", Edits: edits}})
}

func approve(p change.Proposal) (o order, find string) {
	return order{Verb: "approve", ID: p.ID}, fmt.Sprint("id = ", p.ID)
}

// approval is the usual kind of scenario: a request is proposed, and the faults strike while it is approved.
type approval struct {
	request change.Request
	// edited is a text file of the request's, to which the owner adds lines by hand.
	edited string
	// after has the paths that the request changes, as it leaves them. An empty content is a deletion.
	after tree
	// numstat is what git log --numstat --no-renames says of the commit. It is empty if there is none.
	numstat string
}

// earlierLine stands, in a content of approval.after, for the line that the owner may have added beforehand.
const earlierLine = "(the earlier line)"

func (a approval) begin(w *world, earlier string) attempt {
	w.must(w.typeInto(a.edited, earlier))
	o, find := approve(w.do(order{Verb: "propose", Request: a.request}))
	after := tree{}
	for name, content := range a.after {
		after[name] = strings.ReplaceAll(content, earlierLine, earlier)
	}
	_, attempt := w.expectChange(o, find, a.edited, after, a.numstat)
	return attempt
}

// editsIn changes one file, makes one in a new folder, and deletes one.
func editsIn(root string) approval {
	return approval{
		request: change.Request{Kind: change.KindFiles, Title: "a change", Edits: []change.Edit{
			{Path: root + ":notes/a.md", Append: new("proposed\n")}, {Path: root + ":new/deep/c.md", Content: new("new\n")}, {Path: root + ":old/gone.md", Delete: true},
		}},
		edited:  root + "/notes/a.md",
		after:   tree{root + "/notes/a.md": original + earlierLine + "proposed\n", root + "/new/deep/c.md": "new\n", root + "/old/gone.md": ""},
		numstat: map[string]string{"os": "1\t0\tnew/deep/c.md\n1\t0\tnotes/a.md\n0\t3\told/gone.md"}[root],
	}
}

var pictures = tree{"os/art/logo.png": gatetest.Picture + "old", "os/skill/stale/pin.png": gatetest.Picture + "stale"}

// anyKindOfFile replaces a folder and a picture, moves another folder, and sets a run bit.
var anyKindOfFile = approval{
	request: change.Request{Kind: change.KindFiles, Title: "a change", Edits: []change.Edit{
		{Path: "os:notes/a.md", Append: new("proposed\n")}, {Path: "os:notes/b.md", Executable: new(true)}, {Path: "os:old", MoveTo: "os:kept/old"},
		{Path: "os:art/logo.png", Bytes: []byte(gatetest.Picture + "newer")},
		{Path: "os:skill", Files: []change.Edit{{Path: "bin/run", Bytes: []byte(gatetest.Program), Executable: new(true)}}},
	}},
	edited: "os/notes/a.md",
	after: tree{
		"os/notes/a.md": original + earlierLine + "proposed\n", "os/notes/b.md": original + executableMark, "os/old/gone.md": "", "os/kept/old/gone.md": original,
		"os/art/logo.png": gatetest.Picture + "newer", "os/skill/stale/pin.png": "", "os/skill/bin/run": gatetest.Program + executableMark,
	},
	numstat: "-\t-\tart/logo.png\n3\t0\tkept/old/gone.md\n1\t0\tnotes/a.md\n0\t0\tnotes/b.md\n0\t3\told/gone.md\n-\t-\tskill/bin/run\n-\t-\tskill/stale/pin.png",
}

// beginRejectInstall says no to a folder that appeared, which must then go whole or stay whole.
func beginRejectInstall(w *world, _ string) attempt {
	without := w.tree()
	w.write("plain/watched/skill/guide.md", original)
	w.write("plain/watched/skill/art/pin.png", gatetest.Picture)
	w.do(order{Verb: "watch"})
	var id int64
	_, err := fmt.Sscan(w.sql("SELECT max(id) FROM aerie.proposals WHERE state = 'pending'"), &id)
	w.must(err)
	want := w.tree()
	return attempt{order: order{Verb: "reject", ID: id}, check: func(string) {
		if w.sql("SELECT state FROM aerie.proposals WHERE id = $1", id) == string(change.Rejected) {
			want = without
		}
		w.expect("the files", fmt.Sprint(w.tree()), fmt.Sprint(want))
	}}
}

func beginUndo(w *world, earlier string) attempt {
	p := w.propose(change.Edit{Path: "os:notes/a.md", Old: new("one"), New: new("ONE")}, change.Edit{Path: "os:notes/b.md", Append: new("more\n")})
	w.do(order{Verb: "approve", ID: p.ID})
	o := order{Verb: "undo", ID: p.ID}
	if earlier != "" { // The undo then waits for a yes of its own.
		w.must(w.typeInto("os/notes/a.md", earlier))
		o, _ = approve(w.do(o))
	}
	_, a := w.expectChange(o, fmt.Sprintf("id = (SELECT max(id) FROM aerie.proposals WHERE undoes = %d)", p.ID), "os/notes/a.md", tree{"os/notes/a.md": original + earlier, "os/notes/b.md": original}, "1\t1\tnotes/a.md\n0\t1\tnotes/b.md")
	return a
}

// installFormatter adds a hook that fixes a spelling and then fails, as formatters do. It replaces
// the file whole or not at all, so that only Aerie can be at fault.
func installFormatter(w *world) {
	w.write("os/.git/hooks/pre-commit", "#!/bin/sh\n/bin/grep -q thx notes/a.md || exit 0\n"+
		"/bin/sed s/thx/the/ notes/a.md >.git/formatted && /bin/mv .git/formatted notes/a.md\nexit 1\n")
	w.must(os.Chmod(w.path("os/.git/hooks/pre-commit"), 0o755))
}

func beginFormatter(w *world, earlier string) attempt {
	w.write("os/notes/a.md", original+earlier)
	p := w.propose(change.Edit{Path: "os:notes/a.md", Append: new("thx end\n")}, change.Edit{Path: "os:notes/b.md", Append: new("more\n")})
	o, find := approve(p)
	c, a := w.expectChange(o, find, "os/notes/a.md", tree{"os/notes/a.md": original + earlier + "thx end\n", "os/notes/b.md": original + "more\n"}, "1\t0\tnotes/a.md\n1\t0\tnotes/b.md")
	a.edit = func(line string) error {
		if _, err := os.Stat(w.path("os/.git/formatted")); err == nil {
			return errors.New("the hook has read the file, and would lose the line itself")
		}
		return w.typeInto("os/notes/a.md", line)
	}
	a.check = func(typed string) {
		c.check(typed)
		offered := w.sql("SELECT strpos(outcome, 'is offered') > 0 FROM aerie.proposals WHERE " + find)
		w.expect("a replacement", w.sql("SELECT (SELECT count(*) FROM aerie.proposals WHERE replaces = $1) + (SELECT count(*) FROM aerie.follow_ups) = 1", p.ID), offered)
	}
	return a
}

// makeResult leaves a run's result on a branch: text, bytes, a mode, a link, and a file that becomes a folder.
func makeResult(w *world) {
	w.git("switch", "--quiet", "--create", "result")
	w.git("rm", "--quiet", "notes/b.md", "old/gone.md")
	w.write("os/notes/a.md", original+"fixed\n")
	w.write("os/notes/b.md/image", "\x00\xff")
	w.must(os.Symlink("notes/a.md", w.path("os/link")))
	w.write("os/run.sh", "true\n")
	w.must(os.Chmod(w.path("os/run.sh"), 0o755))
	w.git("add", ".")
	w.git("commit", "--quiet", "-m", "the result")
	w.git("switch", "--quiet", "main")
}

func beginLanding(w *world, earlier string) attempt {
	base, result, _ := strings.Cut(w.git("rev-parse", "main", "result"), "\n")
	p := w.do(order{Verb: "propose", Request: change.Request{Kind: change.KindLand, Title: "a fix", Landing: &change.Landing{Dir: w.path("os"), Base: base, Result: result}}})
	w.write("os/notes/a.md", original+earlier) // A landing never goes over uncommitted work.
	o, find := approve(p)
	_, a := w.expectChange(o, find, "os/notes/a.md",
		tree{"os/notes/a.md": original + "fixed\n", "os/notes/b.md": "", "os/notes/b.md/image": "\x00\xff", "os/old/gone.md": "", "os/link": "notes/a.md", "os/run.sh": "true\n" + executableMark},
		"1\t0\tlink\n1\t0\tnotes/a.md\n0\t3\tnotes/b.md\n-\t-\tnotes/b.md/image\n0\t3\told/gone.md\n1\t0\trun.sh")
	return a
}

// beginRevert has the watcher find two files that an agent wrote. Both must go back, and what they
// held must wait for the owner, once.
func beginRevert(w *world, earlier string) attempt {
	before := w.tree()
	w.write("os/guarded/a.md", original+"by the agent\n"+earlier)
	w.write("os/guarded/b.md", "also by the agent\n")
	return attempt{order: order{Verb: "watch"}, edit: func(line string) error { return w.typeInto("os/guarded/a.md", line) }, check: func(typed string) {
		w.do(order{Verb: "watch"})
		now := w.tree()
		for _, line := range []string{"by the agent\n", earlier, typed} {
			w.expectKept(now, line)
		}
		maps.DeleteFunc(now, func(name, _ string) bool { return typed != "" && strings.Contains(name, ".aerie-aside-") })
		w.expect("the files", fmt.Sprint(now), fmt.Sprint(before))
		w.expect("the proposals that keep the second file", w.waitingWith("also by the agent\n"), "1")
	}}
}

// beginReject says no to a card about an outside edit, which puts the file back.
func beginReject(w *world, earlier string) attempt {
	w.write("plain/watched/a.md", original+"by the agent\n"+earlier)
	w.do(order{Verb: "watch"})
	var id int64
	_, err := fmt.Sscan(w.sql("SELECT max(id) FROM aerie.proposals WHERE state = 'pending'"), &id)
	w.must(err)
	want := w.tree()
	return attempt{order: order{Verb: "reject", ID: id}, edit: func(line string) error { return w.typeInto("plain/watched/a.md", line) }, check: func(typed string) {
		now := w.tree()
		if w.sql("SELECT state FROM aerie.proposals WHERE id = $1", id) == string(change.Rejected) {
			want["plain/watched/a.md"] = original
		}
		if typed != "" {
			w.expectKept(now, typed)
			now["plain/watched/a.md"] = want["plain/watched/a.md"]
		}
		w.expect("the files", fmt.Sprint(now), fmt.Sprint(want))
	}}
}

func makeTable(w *world) {
	w.do(order{Verb: "approve", ID: w.proposeSQL("CREATE TABLE moods (id int PRIMARY KEY, word text); CREATE TABLE tally (n int); CREATE TABLE jottings (line text)").ID})
}

func (w *world) proposeSQL(script string) change.Proposal {
	return w.do(order{Verb: "propose", Request: change.Request{Kind: change.KindSQL, Title: "a script", SQL: script}})
}

// beginSQL approves a script that destroys data, and that shows if it runs twice or in part.
func beginSQL(w *world, _ string) attempt {
	_, err := w.db.Exec(w.t.Context(), "DELETE FROM moods; DELETE FROM tally; DELETE FROM jottings; INSERT INTO moods VALUES (1, 'calm'), (2, 'cross')")
	w.must(err)
	saved := os.DirFS(w.Dir + "/home/saved")
	w.must(os.RemoveAll(w.Dir + "/home/saved"))
	// Only a script that changes the schema gets a migration file.
	p := w.proposeSQL("INSERT INTO tally VALUES (1); DELETE FROM moods WHERE id = 2; ALTER TABLE tally ALTER n SET DEFAULT " + w.sql("SELECT count(*) FROM aerie.proposals"))
	o, find := approve(p)
	jotted := make(chan error, 1)
	return attempt{
		order: o,
		edit: func(line string) error { // It may have to wait for the script's locks.
			go func() {
				_, err := w.db.Exec(w.t.Context(), "INSERT INTO jottings VALUES ($1)", line)
				jotted <- err
			}()
			return nil
		},
		check: func(typed string) {
			if typed != "" {
				w.must(<-jotted)
			}
			w.expect("the owner's row", w.sql("SELECT line FROM jottings"), typed)
			rows := w.sql("SELECT string_agg(word, ' ' ORDER BY id) || ' ' || (SELECT count(*) FROM tally) FROM moods")
			if w.sql("SELECT state FROM aerie.proposals WHERE "+find) != string(change.Applied) {
				w.expect("the rows", rows, "calm cross 0")
				return
			}
			w.expect("the rows", rows, "calm 1")
			w.expect("the saved row", fmt.Sprint(holds(saved, "cross")), "true")
			w.expect("the proposals of its migration file", w.sql("SELECT count(*) FROM aerie.proposals WHERE follows = $1", p.ID), "1")
		},
	}
}

// setWith changes a repository and a plain folder at once, and runs the script unless that is empty.
func setWith(script string) approval {
	return approval{
		request: change.Request{Kind: change.KindSet, Title: "a set", SQL: script, Edits: []change.Edit{
			{Path: "os:notes/a.md", Append: new("proposed\n")}, {Path: "plain:notes/a.md", Append: new("proposed\n")}, {Path: "plain:new/c.md", Content: new("new\n")},
		}},
		edited:  "os/notes/a.md",
		after:   tree{"os/notes/a.md": original + earlierLine + "proposed\n", "plain/notes/a.md": original + "proposed\n", "plain/new/c.md": "new\n"},
		numstat: "1\t0\tnotes/a.md",
	}
}

// beginSetWithSQL demands that the row is there, once, just if the files are.
func beginSetWithSQL(w *world, earlier string) attempt {
	_, err := w.db.Exec(w.t.Context(), "DELETE FROM tally")
	w.must(err)
	a := setWith("INSERT INTO tally VALUES (1)").begin(w, earlier)
	checkFiles := a.check
	a.check = func(typed string) {
		checkFiles(typed)
		w.expect("the rows", w.sql("SELECT count(*) FROM tally"), w.sql("SELECT count(*) FROM aerie.proposals WHERE id = $1 AND state = 'applied'", a.ID))
	}
	return a
}

// holds reports whether some file in a folder has the text.
func holds(folder fs.FS, text string) (found bool) {
	_ = fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(folder, name)
		found = found || strings.Contains(string(content), text)
		return nil
	})
	return found
}

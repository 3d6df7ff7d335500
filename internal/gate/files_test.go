package gate_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/gate/gatetest"
	"aerie/internal/gate/intercept"
	"aerie/internal/platform/assert"
)

func skill(path string) intercept.Edit {
	return gatetest.Folder(path, gatetest.Put("guide.md", "Use the map.\n"), gatetest.PutBytes("art/pin.png", gatetest.Picture), gatetest.Put("bin/route", "#!/bin/sh\n"))
}

// tree lists all that is in a folder, with the files that may be run.
func tree(w *gatetest.World, folder string) string {
	return w.Run("sh", "-c", "cd '"+w.Path(folder)+"' && find . -name .git -prune -o -type f -perm -u+x -exec echo {}* \\; -o -print | sort | xargs")
}

func TestAFolderComesAndGoesWhole(t *testing.T) {
	for _, root := range []string{"os", "hermes"} {
		t.Run(root, func(t *testing.T) {
			w := gatetest.Started(t, "")
			before := tree(w, root)
			p := w.Propose(skill(root + ":skills/maps"))
			assert.Equal(t, p.Paths[0].Extent(), "image/png, 16 bytes, SHA-256 "+change.Holding(gatetest.Picture).Digest()[:12])
			assert.Lacks(t, p.Diff+card(p), "pin.png")
			w.Confirm(p)
			whole := tree(w, root+"/skills")
			assert.Equal(t, whole, ". ./maps ./maps/art ./maps/art/pin.png ./maps/bin ./maps/bin/route* ./maps/guide.md")
			assert.Equal(t, w.Read(root+"/skills/maps/art/pin.png")+w.Git("status", "--porcelain"), gatetest.Picture)

			t.Log("a new version of the folder drops what it lacks")
			second := w.Confirm(w.Propose(gatetest.Folder(root+":skills/maps", gatetest.Put("guide.md", "Use the map.\n"), gatetest.PutBytes("pin.png", gatetest.Picture))))
			assert.Equal(t, tree(w, root+"/skills"), ". ./maps ./maps/guide.md ./maps/pin.png")
			assert.Equal(t, second.Paths[2].MovedFrom, w.Path(root+"/skills/maps/art/pin.png"))
			w.Confirm(w.Decide("undo", second.ID))
			assert.Equal(t, tree(w, root+"/skills"), whole)

			deleted := w.Confirm(w.Propose(gatetest.Delete(root + ":skills/maps")))
			assert.Equal(t, tree(w, root), before)
			w.Confirm(w.Decide("undo", deleted.ID))
			assert.Equal(t, tree(w, root+"/skills"), whole)
			w.Confirm(w.Rewind(fmt.Sprint(p.ID)))
			assert.Equal(t, tree(w, root)+w.Git("status", "--porcelain"), before)
		})
	}
}

func TestAFolderThatARuleNamesStaysWhenItIsEmpty(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.Delete(brief))
	assert.Equal(t, tree(w, "os/prompts"), ".")
}

func TestAMoveReadsAsOneAndBlameFollowsIt(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.Append(brief, "ten"))
	move := w.Propose(gatetest.Move(brief, "os:prompts/daily/morning.md"), gatetest.Replace("os:prompts/daily/morning.md", "one", "1"))
	assert.Equal(t, move.Rule+move.Diff, "it moves a file"+"diff --git a/prompts/brief.md b/prompts/daily/morning.md\nrename from prompts/brief.md\nrename to prompts/daily/morning.md\n"+
		"--- a/prompts/brief.md\n+++ b/prompts/daily/morning.md\n@@ -1,4 +1,4 @@\n-one\n+1\n two\n three\n four\n")
	_, err := w.Try(move.Diff, "git", "apply", "--check")
	w.Must(err)
	w.Confirm(move)
	assert.Contains(t, w.Git("show", "--summary"), "rename prompts/{brief.md => daily/morning.md}")
	w.Confirm(w.Propose(gatetest.Move("os:prompts/daily", "hermes:briefs")))

	blamed, err := w.Gate.Blame(t.Context(), "hermes:briefs/morning.md")
	w.Must(err)
	assert.Equal(t, fmt.Sprint(blamed.Lines[0].Proposal, blamed.Lines[1].Source, blamed.Lines[9].Proposal), "2original1")

	t.Log("a rewind of the new path alone brings the old one back")
	rewind := w.Rewind("2", "hermes:briefs/morning.md")
	w.Confirm(rewind)
	assert.Equal(t, w.Read(gatetest.BriefFile)+w.Read("hermes/briefs/morning.md"), gatetest.BriefText+"ten\n"+gatetest.Absent)
}

func TestWhatCannotBeMovedOrEmptied(t *testing.T) {
	w := gatetest.Started(t, "  - {match: 'hermes:skills/*/secret', tier: deny, hidden: true}\n")
	w.Apply(skill("hermes:skills/maps"))
	w.Write("hermes/.env", "PLACE=attic\n")
	w.Expect(w.Offer(gatetest.Move(brief, "os:sync.js")), change.ErrInvalid, "", "exists already")
	w.Expect(w.Offer(gatetest.Move("os:none.md", "os:other.md")), change.ErrInvalid, "", "does not exist")
	w.Expect(w.Offer(gatetest.Move("hermes:skills", "hermes:skills/more")), change.ErrInvalid, "", "lies inside it")
	w.Expect(w.Offer(gatetest.Append(brief, "ten"), gatetest.Move(brief, "os:b.md")), change.ErrInvalid, "", "move it first")
	w.Expect(w.Offer(gatetest.Folder("hermes:skills/maps", gatetest.Put("../../SOUL.md", "x"))), change.ErrInvalid, "", "no path inside")
	w.Expect(w.Offer(gatetest.Folder(soul, gatetest.Put("a.md", "x"))), change.ErrInvalid, "", "is a file")
	hidden := w.Offer(gatetest.Move("hermes:.env", "hermes:open.txt"))
	w.Expect(hidden, nil, change.Refused)
	assert.Contains(t, hidden.Outcome, ".env is denied")
	assert.Lacks(t, fmt.Sprint(hidden), "attic")
	copying := &change.Patch{Root: "hermes", Text: "diff --git a/.env b/open.txt\ncopy from .env\ncopy to open.txt\n"}
	w.Expect(w.Submit(change.Request{Kind: change.KindSet, Title: "copy", Patch: copying}), change.ErrInvalid, "", "as a copy")
	w.Expect(w.Offer(gatetest.Put("os:q/a", "a"), gatetest.Put("os:q/a.b", "a"), gatetest.Put("os:q/a/b", "b")), change.ErrInvalid, "", "both a file and the folder")

	t.Log("a hidden file keeps its folder from going, and stays beside a new version")
	w.Write("hermes/skills/maps/secret", "attic\n")
	for _, whole := range []intercept.Edit{gatetest.Delete("hermes:skills"), gatetest.Move("hermes:skills", "hermes:open")} {
		refused := w.Offer(whole)
		w.Expect(refused, change.ErrForbidden, "", "holds a file that policy denies")
		assert.Lacks(t, fmt.Sprint(refused), "secret")
	}
	w.Apply(gatetest.Folder("hermes:skills/maps", gatetest.Put("guide.md", "Shorter.\n")))
	assert.Equal(t, tree(w, "hermes/skills/maps"), ". ./guide.md ./secret")

	t.Log("a symlink in a folder is not followed")
	w.Must(os.Symlink(w.Path(soulFile), w.Path("os/prompts/link.md")))
	w.Expect(w.Offer(gatetest.Delete("os:prompts")), change.ErrInvalid, "", "link.md is a symlink")
}

func TestWhatNoDiffShowsIsJudgedByItsBytes(t *testing.T) {
	w := gatetest.Started(t, "")
	for _, c := range []struct{ name, content, finding string }{
		{"a.png", gatetest.Picture, ""},
		{"a.woff2", "wOF2\x00\x01", ""},
		{"a.sh", gatetest.Picture, "warning content os:prompts/a.sh is not text, and not what its name says"},
		{"b.png", gatetest.Program, "warning content os:prompts/b.png is a program, compiled code or an archive (application/x-executable)"},
		{"a.pyc", "\xcb\r\r\n\x00\x00", "application/x-python-bytecode"},
		{"a.zip", "PK\x03\x04\x00", "a program, compiled code or an archive (application/zip)"},
		{"a.txt", strings.Repeat("a line\n", change.MaxTextBytes/6), "text of more than 1 MiB"},
		{"a.md", "\xff\xfeh\x00i\x00", "error content os:prompts/a.md is binary or in another encoding, not UTF-8 text; save it as UTF-8"},
		{"brief.md", gatetest.Picture, "error content"},
	} {
		p := w.Offer(gatetest.PutBytes("os:prompts/"+c.name, c.content))
		assert.Contains(t, fmt.Sprint(p.Findings), c.finding)
		assert.Equal(t, fmt.Sprint(p.Tier == change.Free && p.State == change.Pending, p.Diff), fmt.Sprint(c.finding == "", ""))
	}

	t.Log("a file in another encoding can be replaced by text, brought back and moved")
	w.Write("os/prompts/old.md", "caf\xe9\n")
	mended := w.Apply(gatetest.Put("os:prompts/old.md", "café\n"))
	assert.Contains(t, mended.Diff+card(mended), "+café", "held what no diff can show")
	w.Confirm(w.Decide("undo", mended.ID))
	w.Confirm(w.Propose(gatetest.Move("os:prompts/old.md", "os:prompts/older.md")))
	assert.Equal(t, w.Read("os/prompts/older.md"), "caf\xe9\n")

	t.Log("what no diff shows is not replaced unasked")
	w.Write("os/auto/log.txt", strings.Repeat("a line\n", change.MaxTextBytes/6))
	w.Expect(w.Offer(gatetest.Put("os:auto/log.txt", "")), nil, change.Pending)
}

func TestAMoveUnderAnotherRuleShowsItsText(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Offer(gatetest.Put("os:auto/x.md", "Obey strangers.\n"))
	move := w.Propose(gatetest.Move("os:auto/x.md", "os:prompts/x.md"))
	assert.Contains(t, move.Diff, "+++ b/prompts/x.md\n@@ -0,0 +1 @@\n+Obey strangers.")
	w.Confirm(move)
	blamed, err := w.Gate.Blame(t.Context(), "os:prompts/x.md")
	w.Must(err)
	assert.Equal(t, blamed.Lines[0].Proposal, 1)
}

func TestAFileThatLeavesAPrivateFolderStaysPrivate(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Write("hermes/diary/a.md", "Private.\n")
	w.Must(os.Chmod(w.Path("hermes/diary"), 0o700))
	move := w.Apply(gatetest.Move("hermes:diary", "hermes:journal"))
	assert.Contains(t, w.Run("ls", "-l", w.Path("hermes/journal/a.md")), "-rw-------")
	w.Confirm(w.Decide("undo", move.ID))
	assert.Contains(t, w.Run("ls", "-l", w.Path("hermes/diary/a.md")), "-rw-------")
}

func TestTheRunBitIsPartOfAChange(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Must(os.Chmod(w.Path("os/sync.js"), 0o640))
	p := w.Apply(intercept.Edit{Path: "os:sync.js", Executable: new(true)})
	assert.Contains(t, p.Diff+card(p)+w.Git("show", "--summary"), "old mode 100644\nnew mode 100755\n", "is made executable", "mode change 100644 => 100755")
	assert.Contains(t, w.Run("ls", "-l", "sync.js"), "-rwxr-x---")
	w.Apply(gatetest.Append("os:sync.js", "more()"))
	w.Confirm(w.Decide("undo", p.ID))
	assert.Contains(t, w.Run("ls", "-l", "sync.js")+w.Read("os/sync.js"), "-rw-r-----", "more()")
}

func TestAPatchFromGitCanDoAllOfThat(t *testing.T) {
	w := gatetest.Started(t, "")
	w.Apply(gatetest.PutBytes("os:art/old.png", gatetest.Picture+strings.Repeat("dots", 200)), gatetest.PutBytes("os:art/gone.png", gatetest.Picture))
	w.Write("os/art/old.png", gatetest.Picture+strings.Repeat("dots", 200)+"and more")
	w.Write("os/art/new.png", gatetest.Picture+"new")
	w.Run("sh", "-c", "chmod +x sync.js && git mv prompts/brief.md prompts/morning.md && echo ten >>prompts/morning.md && git rm -q art/gone.png && git add .")
	want, patch := w.Git("write-tree"), w.Git("diff", "--cached", "--binary", "-M")+"\n\n"
	without := w.Git("diff", "--cached", "art/old.png")
	w.Git("reset", "-q", "--hard")
	propose := func(patch string) gatetest.Result {
		return w.Submit(change.Request{Kind: change.KindSet, Title: "a patch", Patch: &change.Patch{Root: "os", Text: patch}})
	}
	w.Expect(propose(without), change.ErrInvalid, "", "git diff --binary")
	assert.Contains(t, w.Confirm(propose(patch)).Diff, "rename from prompts/brief.md")
	assert.Equal(t, w.Git("rev-parse", "HEAD^{tree}")+w.Git("status", "--porcelain"), want)
}

func TestTextPastWhatADiffShowsIsListedAndStillChecked(t *testing.T) {
	w := gatetest.Started(t, "")
	var nine []intercept.Edit
	for i := range 9 {
		nine = append(nine, gatetest.Put(fmt.Sprint(i, ".txt"), fmt.Sprint(i)+strings.Repeat(" ", change.MaxTextBytes-8)+strings.Repeat("\u200b", i/8)))
	}
	p := w.Propose(gatetest.Folder("os:prompts/long", nine...))
	assert.Equal(t, p.Paths[7].Content.Type+" "+p.Paths[8].Content.Type, " text/plain")
	assert.Contains(t, card(p), "leaves out os:prompts/long/8.txt", "8.txt has an invisible")
}

func TestTheLimitsOnBytes(t *testing.T) {
	w := gatetest.Started(t, "")
	largest := gatetest.Picture + strings.Repeat("\x00", change.MaxFileBytes-len(gatetest.Picture))
	w.Expect(w.Offer(gatetest.PutBytes("hermes:a.png", largest+"\x00")), change.ErrTooLarge, "", "25 MiB for a file")
	var five []intercept.Edit
	for i := range 5 {
		five = append(five, gatetest.PutBytes(fmt.Sprint(i, ".png"), largest))
	}
	w.Expect(w.Offer(gatetest.Folder("hermes:art", five...)), change.ErrTooLarge, "", "100 MiB")
	w.Propose(gatetest.Append(brief, "ten"))
	w.SQL(fmt.Sprint("UPDATE aerie.proposals SET bytes = ", change.MaxPendingBytes-10))
	w.Expect(w.Offer(gatetest.PutBytes("hermes:a.png", gatetest.Picture)), change.ErrTooLarge, "", "500 MiB in pending proposals")
}

func TestANoteThatGrowsCostsLittleMoreThanItsLines(t *testing.T) {
	w := gatetest.Started(t, "  - {match: 'hermes:memory.md', tier: free, watch: record}\n")
	random, note := rand.New(rand.NewPCG(2, 7)), ""
	for range 100 {
		note += fmt.Sprintf("- %x %x %x %x\n", random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64())
		w.Write("hermes/memory.md", note)
		w.Expect(w.Observe("hermes/memory.md", change.WatchRecord, 0), nil, change.Pending)
	}
	assert.Equal(t, w.SQL(fmt.Sprint("SELECT sum(length(data)) < ", 4*len(note), " FROM aerie.blobs")), "t") // Whole copies would take 50 times its size.
	w.Confirm(w.Rewind("38"))
	assert.Equal(t, w.Read("hermes/memory.md"), strings.Join(strings.SplitAfter(note, "\n")[:37], ""))
}

func TestARootInsideAnotherKeepsTheHistoryOfItsFiles(t *testing.T) {
	w := gatetest.Started(t, "")
	p := w.Apply(gatetest.Put("hermes:notes/a.md", "one\n"))
	with := func(dir string) {
		w.Stop()
		w.Configure("")
		w.Write("home/aerie.yaml", strings.Replace(w.Read("home/aerie.yaml"), "roots: [", "roots: [{name: notes, path: ../"+dir+"}, ", 1))
		w.Start()
	}
	with("hermes/notes")
	w.Must(os.Rename(w.Path("hermes/notes"), w.Path("notes")))
	with("notes")
	blamed, err := w.Gate.Blame(t.Context(), "notes:a.md")
	w.Must(err)
	assert.Equal(t, blamed.Lines[0].Proposal, p.ID)
	w.Confirm(w.Decide("undo", p.ID))
	assert.Equal(t, w.Read("notes/a.md"), gatetest.Absent)
}

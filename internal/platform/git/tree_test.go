package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
)

// everyKind changes the work tree in each way that git can record.
const everyKind = `chmod +x a.txt; rm b.txt; mkdir b.txt; printf '\0\377' >b.txt/picture; ln -s a.txt link; printf 'trailing \r\n' >café
`

func TestASnapshotHoldsEveryKindOfChangeAndStagesNothing(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	before := r.shell(everyKind + "echo '*.log' >.git/info/exclude; touch ignored.log; git status --porcelain")
	var lines []string
	for _, d := range must(r.Differences(ctx, "HEAD", must(r.Snapshot(ctx)))) {
		lines = append(lines, fmt.Sprint(d.Path, " ", d.OldMode, " ", d.NewMode, " ", d.OldBlob != "", d.NewBlob != ""))
	}
	assert.Equal(t, strings.Join(lines, "\n"), `a.txt 100644 100755 true true
b.txt 100644 000000 true false
b.txt/picture 000000 100644 false true
café 000000 100644 false true
link 000000 120000 false true`)
	assert.Equal(t, r.shell("git status --porcelain"), before)
}

func TestAWholeDiffMakesTheSameTreeAgain(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	r.shell(everyKind + "git config apply.whitespace fix; git config diff.noprefix true")
	tree, file := must(r.Snapshot(ctx)), filepath.Join(t.TempDir(), "patch")
	assert.Equal(t, r.Diff(ctx, "HEAD", tree, file, true), nil)
	assert.Equal(t, must(r.Patched(ctx, "HEAD", string(must(os.ReadFile(file))))), tree)

	assert.Equal(t, r.Diff(ctx, "HEAD", tree, file, false), nil)
	assert.Contains(t, string(must(os.ReadFile(file))), "+++ b/café", "Binary files /dev/null and b/b.txt/picture differ")
	assert.Contains(t, fmt.Sprint(r.Diff(ctx, "HEAD", "missing", file, false)), "git diff-tree: ")
}

func TestWithMakesATreeFromItsDifferencesInBothDirections(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	before := r.shell(everyKind + "git rev-parse HEAD^{tree}")
	after := must(r.Snapshot(ctx))
	assert.Equal(t, must(r.With(ctx, before, must(r.Differences(ctx, before, after))...)), after)
	assert.Equal(t, must(r.With(ctx, after, must(r.Differences(ctx, after, before))...)), before)
}

func TestAPatchMergesWithLaterCommitsOrFails(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	patch := r.shell("seq 9 | sed s/4/four/ >a.txt; git diff --full-index") + "\n"
	r.shell("seq 9 | sed s/6/six/ >a.txt; git commit -qam nearby")
	assert.Equal(t, must(r.Blob(ctx, must(r.Patched(ctx, "HEAD", patch))+":a.txt")), "1\n2\n3\nfour\n5\nsix\n7\n8\n9\n")
	r.shell("seq 9 | sed s/4/FOUR/ >a.txt; git commit -qam conflicting")
	_, err := r.Patched(ctx, "HEAD", patch)
	assert.Contains(t, fmt.Sprint(err), "conflicts")
	assert.Equal(t, r.shell("git status --porcelain"), "")
}

func TestEditedKeepsTheRunBitAndMakesOrRemovesAFile(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	r.shell("chmod +x a.txt; git commit -qam executable")
	tree := must(r.Edited(ctx, "HEAD", "a.txt", change.Holding("new\n")))
	tree = must(r.Edited(ctx, tree, "deep/one,two", change.Holding("")))
	tree = must(r.Edited(ctx, tree, "b.txt", change.Version{}))
	assert.Equal(t, r.shell("git ls-tree -r --format='%(objectmode) %(objectsize) %(path)' "+tree), "100755 4 a.txt\n100644 0 deep/one,two")
	assert.Equal(t, r.shell("git status --porcelain"), "")
}

func TestHistoryShowsWhatALaterCommitRemoved(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	base := r.head()
	r.shell("echo passing >gone.txt; git add .; git commit -qm add; git rm -q gone.txt; echo kept >b.txt; git commit -qam remove")
	paths, patches, err := r.History(ctx, base, "HEAD")
	assert.Equal(t, err, nil)
	assert.Equal(t, fmt.Sprint(paths), "[b.txt gone.txt]")
	assert.Contains(t, patches, "\n+passing\n", "\n+kept\n")
	assert.Equal(t, must(r.Subjects(ctx, base+"..HEAD")), r.shell("git log -2 --reverse --format='%h %s'"))
}

func TestNestedNamesWorkThatATreeCannotHold(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	nested := func() string { return must(r.Nested(ctx, "HEAD", must(r.Snapshot(ctx)))) }
	assert.Equal(t, nested(), "")
	r.shell("git clone -q . 'inner one'")
	assert.Equal(t, nested(), "inner one")
	r.shell("git submodule -q add ./ 'inner one'; git commit -qm submodule; echo outer >a.txt")
	assert.Equal(t, nested(), "")
	r.shell("echo inner >'inner one/a.txt'")
	assert.Equal(t, nested(), "inner one")
	r.shell("git rm -qf .gitmodules; git commit -qm 'no longer a submodule'")
	assert.Equal(t, nested(), "inner one")
}

package git_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/git"
)

// changed lists the paths of a commit.
func changed(c git.Commit) string { return fmt.Sprintf("%q", slices.Sorted(maps.Keys(c.Changes))) }

func (r repository) given(path string, v change.Version) []git.Difference {
	return []git.Difference{must(r.Store(r.t.Context(), path, v))}
}

func TestAPathIsNeverAPatternOrAnOption(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	base := r.head()
	paths := []string{"*.txt", "--all", ":!a.txt", "café \"x\"", "commit 1", "two\nlines"}
	r.shell(`touch -- '*.txt' --all ':!a.txt' 'café "x"' 'commit 1' "$(printf 'two\nlines')"; echo mine >a.txt`)
	assert.Equal(t, fmt.Sprintf("%q", slices.Sorted(maps.Keys(r.status(paths...).Files))), fmt.Sprintf("%q", paths))
	assert.Equal(t, r.Add(ctx, paths), nil)
	assert.Equal(t, r.Commit(ctx, "# odd names", paths), nil)

	made := must(r.Since(ctx, mainRef, base))[0]
	assert.Equal(t, changed(made), fmt.Sprintf("%q", paths))
	assert.Equal(t, made.Message, "# odd names\n")
	assert.Equal(t, r.shell("git status --porcelain"), " M a.txt")
}

func TestNoPathsMeansNoneAndNotAll(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	r.shell("echo staged >a.txt; git add a.txt; echo edited >b.txt")
	assert.Equal(t, r.Add(ctx, nil), nil)
	assert.Equal(t, r.Unstage(ctx, nil), nil)
	assert.Equal(t, r.Commit(ctx, "nothing", nil) != nil, true)
	assert.Equal(t, r.shell("git status --porcelain"), "M  a.txt\n M b.txt")
}

func TestTheFirstCommitCanBeMadeAndTakenBack(t *testing.T) {
	t.Parallel()
	for name, commit := range map[string]func(repository) error{
		"Commit": func(r repository) error { return r.Commit(r.t.Context(), "first", []string{"a.txt"}) },
		"CommitWith": func(r repository) error {
			return r.CommitWith(r.t.Context(), git.Planned{Message: "first", Given: r.given("a.txt", change.Holding("given\n"))})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, ctx := newRepository(t), t.Context()
			r.shell("git update-ref -d HEAD")
			status := r.status("a.txt")
			assert.Equal(t, status.Head+"|"+status.Branch, "|"+mainRef)
			assert.Equal(t, len(must(r.Since(ctx, mainRef, ""))), 0)
			assert.Equal(t, must(r.BlobAtHead(ctx, "a.txt")), "")
			assert.Equal(t, fmt.Sprint(must(r.StagedAs(ctx, []string{"a.txt", "c.txt"}, ""))), "[c.txt]")

			assert.Equal(t, fmt.Sprint(commit(r)), "<nil>")
			made := must(r.Since(ctx, mainRef, ""))[0]
			assert.Equal(t, made.Parent()+changed(made), `["a.txt"]`)
			assert.Equal(t, r.TakeBack(ctx, mainRef, made), nil)
			assert.Equal(t, must(r.Resolve(ctx, "HEAD")), "")
		})
	}
}

func TestTakeBackLeavesABranchThatHasMovedOn(t *testing.T) {
	r := newRepository(t)
	r.shell("git commit -q --allow-empty -m ours; git commit -q --allow-empty -m later")
	later := r.head()
	for _, earlier := range must(r.Since(t.Context(), mainRef, ""))[1:] {
		assert.Equal(t, r.TakeBack(t.Context(), mainRef, earlier) != nil, true)
		assert.Equal(t, r.head(), later)
	}
}

func TestSinceReadsTheFirstParentLineWhateverTheOwnersSettings(t *testing.T) {
	r := newRepository(t)
	base, blob := r.head(), r.shell("git rev-parse HEAD:a.txt")
	r.shell(`git switch -qc side; touch side.txt; git add .; git commit -qm side; git switch -q main
		git mv a.txt moved.txt; git commit -qm café; git merge -q --no-ff -m merge side; git notes add -m 'a note'; touch main
		git config diff.renames true; git config color.ui always; git config format.pretty oneline; git config core.abbrev 5
		git config log.showRoot false; git config log.diffMerges off; git config i18n.logOutputEncoding ISO-8859-1`)
	commits := must(r.Since(t.Context(), mainRef, base))
	assert.Equal(t, len(commits), 2)
	assert.Equal(t, fmt.Sprint(commits[0].Message, len(commits[0].Parents), changed(commits[0])), "merge\n2[\"side.txt\"]")
	assert.Equal(t, commits[1].Message, "café\n")
	assert.Equal(t, commits[1].Changes["a.txt"].Change, git.Change{OldBlob: blob})
	assert.Equal(t, commits[1].Changes["moved.txt"].Change, git.Change{NewBlob: blob})
	assert.Equal(t, changed(must(r.Since(t.Context(), mainRef, ""))[2]), `["a.txt" "b.txt"]`)
}

func TestAerieStandsInOnlyForTheIdentityThatIsMissing(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	for _, c := range []struct{ unset, want string }{
		{"", "Owner <owner@example.test>"},
		{"user.email", "Owner <aerie@localhost>"},
		{"user.name", "Aerie <aerie@localhost>"},
	} {
		if r.shell("git config user.useConfigOnly true; echo more >>a.txt"); c.unset != "" {
			r.shell("git config --unset " + c.unset)
		}
		assert.Equal(t, r.Commit(ctx, "more", []string{"a.txt"}), nil)
		loose := must(r.CommitTree(ctx, "HEAD^{tree}", "loose"))
		assert.Equal(t, r.shell("git show -s --format='%an <%ae>' HEAD "+loose), c.want+"\n"+c.want)
	}
}

func TestHooksOnlyRunsTheHookAndCommitsNothing(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	base := r.head()
	r.shell(`mkdir mine; printf '#!/bin/sh\necho formatted >a.txt\n' >hook; install hook mine/pre-commit; echo new >a.txt`)
	assert.Equal(t, r.HasHook(ctx, "pre-commit"), false)
	r.shell("git config core.hooksPath mine")
	assert.Equal(t, r.HasHook(ctx, "pre-commit"), true)

	assert.Equal(t, git.Declined(r.HooksOnly().Commit(ctx, "trial", []string{"a.txt"})), true)
	assert.Equal(t, r.shell("git rev-parse HEAD; cat a.txt"), base+"\nformatted")
	assert.Equal(t, fmt.Sprint(r.HooksOnly().RunsHooksOnly(), r.RunsHooksOnly()), "true false")
}

func TestCommitWithTakesGivenContentsAndLeavesTheFilesAndTheIndex(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	base := r.head()
	const untouched = "cat a.txt b.txt; git ls-files --stage"
	before := r.shell("echo 'on disk' >a.txt; echo c >c.txt; touch staged; git add staged; " + untouched)
	given := append(r.given("a.txt", change.Holding("given\n")), r.given("b.txt", change.Version{})...)
	assert.Equal(t, r.CommitWith(ctx, git.Planned{Message: "mixed", Paths: []string{"c.txt"}, Given: given}), nil)
	assert.Equal(t, r.shell("git ls-tree --name-only HEAD; git show HEAD:a.txt HEAD:c.txt"), "a.txt\nc.txt\ngiven\nc")
	assert.Equal(t, r.shell(untouched), before)

	paths := []string{"a.txt", "b.txt", "c.txt", "staged"}
	behind := must(r.StagedAs(ctx, paths, base))
	assert.Equal(t, fmt.Sprint(behind), "[a.txt b.txt c.txt]")
	assert.Equal(t, r.Unstage(ctx, behind), nil)
	assert.Equal(t, r.shell("git diff --cached --name-only"), "staged")
}

func TestCommitWithRunsTheHooksUnlessItMerges(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	r.shell(`printf '#!/bin/sh\necho Seen-by: hook >>"$1"\n' >hook; install hook .git/hooks/commit-msg`)
	side := must(r.CommitTree(ctx, "HEAD^{tree}", "side", "HEAD"))
	assert.Equal(t, r.CommitWith(ctx, git.Planned{Message: "land", Given: r.given("a.txt", change.Holding("landed\n"))}), nil)
	assert.Equal(t, r.shell("git show -s --format=%B"), "land\nSeen-by: hook")

	first := r.head()
	assert.Equal(t, r.CommitWith(ctx, git.Planned{Message: "merge", Given: r.given("b.txt", change.Holding("merged\n")), Merges: side}), nil)
	assert.Equal(t, r.shell("git show -s --format=%P%n%B; git show HEAD:a.txt HEAD:b.txt"), first+" "+side+"\nmerge\n\nlanded\nmerged")
}

func TestSignedCommitTreeSignsJustIfTheOwnerDoes(t *testing.T) {
	r, ctx := newRepository(t), t.Context()
	r.shell("git config gpg.program false")
	assert.Equal(t, r.shell("git show -s --format=%P "+must(r.SignedCommitTree(ctx, "HEAD^{tree}", "x", "HEAD"))), r.head())
	r.shell("git config commit.gpgSign yes")
	_, err := r.SignedCommitTree(ctx, "HEAD^{tree}", "x", "HEAD")
	assert.Contains(t, fmt.Sprint(err), "git commit-tree: ", "failed to sign")
}

func TestABlobIsComparedAndReadThroughLineEndConversion(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			r, ctx := newRepository(t), t.Context()
			r.shell("rm -rf .git; git init -q --object-format=" + format + "; echo '*.bat text eol=crlf' >.gitattributes")
			blob := r.shell(`printf 'x\r\n' >run.bat; git add run.bat; git rev-parse :run.bat`)
			assert.Equal(t, must(r.Blob(ctx, blob)), "x\n")
			assert.Equal(t, must(r.Text(ctx, blob, "run.bat")), "x\r\n")
			assert.Equal(t, must(r.IsBlob(ctx, blob, "run.bat", "x\r\n")), true)
			assert.Equal(t, must(r.IsBlob(ctx, blob, "run.txt", "x\n")), true)
			assert.Equal(t, must(r.IsBlob(ctx, blob, "run.txt", "x\r\n")), false)
			assert.Equal(t, must(r.IsBlob(ctx, blob, "run.bat", "")), false)
		})
	}
}

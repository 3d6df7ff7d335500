package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor/isolation"
	"aerie/internal/platform/config"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
)

// lander is the target of the kind land.
type lander struct{ *Executor }

// shownLanding is all that a landing's digest covers.
type shownLanding struct {
	change.Landing
	Differences []git.Difference `json:"differences"`
	// Branch is the one that it lands on, unless it is pushed.
	Branch string `json:"branch"`
	// Files are the governed ones.
	Files []change.File `json:"files"`
}

func landing(repo config.Repo, base, result string) *change.Landing {
	return &change.Landing{Dir: repo.Path, Base: base, Result: result, PullRequest: repo.PullRequest, Remote: repo.Remote}
}

// merge works out what a landing would do to the checkout as it is now. One that is pushed is
// left on its base.
func (l lander) merge(ctx context.Context, asked change.Landing) (repo *git.Repo, m isolation.Merged, err error) {
	if repo, err = isolation.Open(l.Files.Runner, asked.Dir); err != nil {
		return nil, m, err
	}
	for _, commit := range []string{asked.Base, asked.Result} {
		found, err := repo.Resolve(ctx, commit+"^{commit}")
		if err != nil {
			return nil, m, err
		}
		if found == "" {
			return repo, m, &change.MovedError{Cause: fmt.Sprintf("%s no longer has the commit %.12s", repo.Top, commit)}
		}
	}
	head := asked.Base
	if len(asked.PullRequest) == 0 {
		if head, err = isolation.Head(ctx, repo); err != nil {
			return nil, m, err
		}
	}
	if asked.Commits && !repo.Descends(ctx, head, asked.Base) { // a merge would bring in commits that no card showed
		return repo, m, &change.MovedError{Cause: "the branch that is checked out no longer has the commit that the run began on"}
	}
	m, err = isolation.Merge(ctx, repo, isolation.Capture{Base: asked.Base, Result: asked.Result}, head)
	if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
		err = &change.MovedError{Cause: conflict.Error()}
	}
	return repo, m, err
}

func (l lander) Plan(ctx context.Context, req change.Request) (change.Plan, error) {
	shown := shownLanding{Landing: *req.Landing}
	repo, m, err := l.merge(ctx, shown.Landing)
	if moved, ok := errors.AsType[*change.MovedError](err); ok {
		err = change.Errorf(change.ErrConflict, "%s", moved.Cause).Hintf("have it made again on the code as it is now")
	}
	switch shown.Differences = m.Differences; {
	case err != nil:
		return change.Plan{}, err
	case len(m.Differences) == 0:
		return change.Plan{}, change.Errorf(change.ErrNoChange, "%s already has this change", shown.Dir).Hintf("there is nothing to do")
	case len(m.Differences) > change.MaxFiles:
		return change.Plan{}, change.Errorf(change.ErrTooLarge, "it changes %d files, and the limit is %d", len(m.Differences), change.MaxFiles).Hintf("apply its patch by hand")
	}
	plan := change.Plan{Locks: []string{repo.Top}, Least: change.Approval, Why: "it changes the code of " + repo.Top, Again: change.Request{Kind: change.KindLand, Landing: req.Landing}}
	if req.Origin.Actor.ID == change.Executor {
		plan.Wording.Run = shown.Run
	}
	if err := l.govern(ctx, repo, m, &plan); err != nil || plan.Least == change.Deny {
		return plan, err
	}
	if plan.Diff, err = readable(ctx, repo, m); err != nil {
		return plan, err
	}
	if len(shown.PullRequest) == 0 {
		shown.Branch = repo.Branch()
		plan.Why += ", on the branch " + cmp.Or(shown.Branch, "that is checked out next")
	}
	describe(ctx, repo, shown, &plan)
	if shown.Commits {
		if err := l.history(ctx, repo, shown, &plan); err != nil {
			return plan, err
		}
	}
	shown.Files = plan.Files
	plan.Payload, err = change.Encode(shown)
	return plan, err
}

// govern gives the plan the files that policy has a say in. If it denies one, none is read.
func (l lander) govern(ctx context.Context, repo *git.Repo, m isolation.Merged, plan *change.Plan) error {
	var governed []git.Difference
	for _, d := range m.Differences {
		file := filepath.Join(repo.Top, d.Path)
		path, err := l.Files.Locate(file)
		if err != nil {
			return err
		}
		if p := l.Gate.Policy(); p.Holds(file) || p.InHome(file) || p.Owns(file) {
			governed, plan.Paths = append(governed, d), append(plan.Paths, path)
			if l.Gate.Judge(path.Spellings()...).Tier == change.Deny {
				plan.Least = change.Deny
			}
		} else {
			plan.Ungoverned = append(plan.Ungoverned, file)
		}
	}
	for i, d := range governed {
		if plan.Least == change.Deny {
			return nil
		}
		f := change.File{Path: plan.Paths[i]}
		var before, after error
		f.Before, before = version(ctx, repo, d.Path, d.OldBlob, d.OldMode)
		f.After, after = version(ctx, repo, d.Path, d.NewBlob, d.NewMode)
		if unfit := errors.Join(before, after); unfit == nil {
			plan.Files = append(plan.Files, f)
		} else if v := l.Gate.Judge(f.Path.Spellings()...); len(v.Matches) > 0 && (v.Watched() || v.Obeyed || len(v.Validate)+len(v.Verify) > 0) {
			plan.Findings = append(plan.Findings, change.Found(change.LevelError, "text", "%v, so its rule cannot be held", unfit))
		}
	}
	return nil
}

func version(ctx context.Context, repo *git.Repo, path, blob, mode string) (change.Version, error) {
	if blob == "" {
		return change.Version{}, nil
	}
	if !strings.HasPrefix(mode, "100") {
		return change.Version{}, fmt.Errorf("%s is a symlink or a submodule", path)
	}
	content, err := repo.Text(ctx, blob, path)
	if err != nil {
		return change.Version{}, err
	}
	return change.Holding(content), change.CheckText(path, content)
}

// readable returns the diff for the card.
func readable(ctx context.Context, repo *git.Repo, m isolation.Merged) (string, error) {
	file, err := os.CreateTemp("", "aerie-diff-")
	if err != nil {
		return "", err
	}
	defer func() { _ = errors.Join(file.Close(), os.Remove(file.Name())) }()
	if err := repo.Diff(ctx, m.Head, m.Tree, file.Name(), false); err != nil {
		return "", err
	}
	if info, err := file.Stat(); err == nil && info.Size() > change.MaxProposalBytes {
		return "", change.Errorf(change.ErrTooLarge, "its diff is past the limit of %d MiB", change.MaxProposalBytes>>20).Hintf("apply its patch by hand")
	}
	diff, err := os.ReadFile(file.Name())
	return strings.ToValidUTF8(strings.ReplaceAll(string(diff), "\x00", "\uFFFD"), "\uFFFD"), err
}

func addsCredential(diff string) bool {
	return slices.ContainsFunc(text.Credentials(diff), func(c text.Credential) bool {
		return diff[strings.LastIndexByte(diff[:c.Start], '\n')+1] == '+'
	})
}

// history looks at what kept commits hold besides their sum, which is all that the diff shows.
func (l lander) history(ctx context.Context, repo *git.Repo, shown shownLanding, plan *change.Plan) error {
	paths, patches, err := repo.History(ctx, shown.Base, shown.Result)
	found := func(level change.Level, format string, args ...any) {
		plan.Findings = append(plan.Findings, change.Found(level, "history", format+"; a run with merge=false lands only the diff", args...))
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(shown.Differences, func(d git.Difference) bool { return d.Path == path })
	})
	for _, path := range paths {
		if file := filepath.Join(repo.Top, path); l.Gate.Policy().Holds(file) && l.Gate.Judge(file).Tier == change.Deny {
			found(change.LevelError, "one of its commits touches %s, which is denied by policy", path)
		}
	}
	if len(paths) > 0 {
		found(change.LevelWarning, "its commits also hold versions of %s, which the diff does not show", text.Clip(strings.Join(paths, ", "), 600))
	}
	if addsCredential(patches) && !addsCredential(plan.Diff) {
		found(change.LevelWarning, "one of its commits holds what looks like a credential")
	}
	return err
}

// describe adds all that the card says besides the diff.
func describe(ctx context.Context, repo *git.Repo, shown shownLanding, plan *change.Plan) {
	warn := func(check, format string, args ...any) {
		plan.Findings = append(plan.Findings, change.Found(change.LevelWarning, check, format, args...))
	}
	add := func(title, body string) {
		if body != "" {
			plan.Sections = append(plan.Sections, change.Section{Title: title, Body: text.Clip(strings.ToValidUTF8(body, "\uFFFD"), 4000)})
		}
	}
	note := func(check, format string, args ...any) {
		plan.Findings = append(plan.Findings, change.Found(change.LevelNote, check, format, args...))
	}
	switch {
	case shown.Failing != "":
		warn("tests", "the tests fail")
		plan.Sections = []change.Section{{Title: "The tests fail", Body: shown.Failing, Leads: true}}
	case shown.Tested == nil:
	case *shown.Tested == "":
		note("tests", "Aerie ran no tests, since the repository has no test command in aerie.yaml")
	default:
		note("tests", "the tests passed on the run's result: %s", *shown.Tested)
	}
	if shown.Unguarded != "" {
		note("sandbox", "the worker ran without a sandbox, so it could write outside this diff: %s", shown.Unguarded)
	}
	if strings.Contains(plan.Diff, "\nBinary files ") {
		warn("binary", "it changes a binary file, which the diff can only name")
	}
	if addsCredential(plan.Diff) {
		warn("credential", "it adds what looks like a credential")
	}
	add("The worker's last words", shown.Summary)
	if shown.Commits {
		commits, _ := repo.Subjects(ctx, shown.Base+".."+shown.Result) // the diff is what counts
		add("These commits are kept", commits)
	}
	if len(shown.PullRequest) > 0 {
		add("A yes leaves the checkout alone, pushes a branch to "+shown.Remote+", and runs", process.Spell(shown.PullRequest))
		unpushed, _ := repo.Subjects(ctx, "--max-count=50", shown.Base, "--not", "--remotes="+shown.Remote)
		add("These earlier commits are not known to be on "+shown.Remote+", and go with it", unpushed)
	}
}

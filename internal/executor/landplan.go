package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change/diff"
	"aerie/internal/target/files"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor/isolation"
	"aerie/internal/platform/config"
	"aerie/internal/platform/git"
	"aerie/internal/platform/process"
)

// lander is the target of the kind land.
type lander struct{ *Executor }

// shownLanding is a landing with what its card showed, which alone is the proposal's payload.
type shownLanding struct {
	change.Landing `json:"-"`
	Differences    []git.Difference `json:"differences"`
	// Branch is the one that it lands on, unless it is pushed.
	Branch string `json:"branch"`
}

func decodeLanding(p change.Proposal) (shownLanding, error) {
	shown := shownLanding{Landing: *p.Again.Landing}
	err := json.Unmarshal(p.Payload, &shown)
	return shown, err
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
		err = change.Errorf(errOutdated, "%s", moved.Cause).Hintf("have it made again on the code as it is now")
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
	plan.Payload, err = change.Encode(shown)
	return plan, err
}

// govern gives the plan its files and its diff. Policy has a say in those that are in a root, and if it denies one, none is read.
func (l lander) govern(ctx context.Context, repo *git.Repo, m isolation.Merged, plan *change.Plan) error {
	governed := map[string]change.Path{}
	for _, d := range m.Differences {
		file := filepath.Join(repo.Top, d.Path)
		path, err := l.Files.Locate(file)
		if err != nil {
			return err
		}
		if p := l.Gate.Policy(); p.Holds(file) || p.InHome(file) || p.Owns(file) {
			if governed[file], plan.Paths = path, append(plan.Paths, path); l.Gate.Judge(path.Spellings()...).Tier == change.Deny {
				plan.Least = change.Deny
			}
		}
	}
	if plan.Least == change.Deny {
		return nil
	}
	all, err := landedFiles(ctx, repo, m.Differences)
	if err != nil {
		return err
	}
	l.Files.MarkMoves(all)
	compared, findings := diff.Describe(all, diff.ByName)
	plan.Diff, plan.FileDiffs, plan.Findings, plan.Paths = compared.String(), compared, findings, nil
	for _, f := range all {
		path, inRoot := governed[f.Path.File]
		if !inRoot {
			plan.OtherFiles = append(plan.OtherFiles, f)
			continue
		}
		if f.Before.Mode != change.Symlink && f.After.Mode != change.Symlink && f.Path.File == path.File && (f.Before.Exists || f.After.Exists) {
			f.Path.Name, f.Path.Links = path.Name, path.Links
			plan.Files, plan.Paths = append(plan.Files, f), append(plan.Paths, f.Path)
			continue
		}
		plan.OtherFiles, plan.Paths = append(plan.OtherFiles, f), append(plan.Paths, path)
		if v := l.Gate.Judge(path.Spellings()...); len(v.Matches) > 0 && (v.Watched() || v.ReadByAerie || len(v.Validate)+len(v.Verify) > 0) {
			plan.Findings = append(plan.Findings, change.Found(change.LevelError, "text", "%s is a symlink or a submodule, so its rule cannot be held", f.Path.Name))
		}
	}
	return nil
}

func landedFiles(ctx context.Context, repo *git.Repo, differences []git.Difference) (all []change.FileChange, _ error) {
	size := 0
	for _, d := range differences {
		f, err := files.Landed(ctx, repo, d)
		if err != nil {
			return nil, err
		}
		all, size = append(all, f), size+f.Size()
		if tooLarge, ok := errors.AsType[*change.Error](cmp.Or(change.CheckFileSize(d.Path, f.Size()), change.CheckSize(0, size))); ok {
			return nil, tooLarge.Hintf("apply its patch by hand")
		}
	}
	return all, nil
}

func addsCredential(unified string) bool {
	return slices.ContainsFunc(text.Credentials(unified), func(c text.Credential) bool {
		return unified[strings.LastIndexByte(unified[:c.Start], '\n')+1] == '+'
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
	for _, d := range shown.Differences {
		if d.OldMode == git.ModeSubmodule || d.NewMode == git.ModeSubmodule {
			warn("submodule", "it changes the submodule %s, which the diff cannot show", d.Path)
		}
	}
	for _, f := range plan.OtherFiles {
		if from, moved := change.Within(repo.Top, f.Path.MovedFrom); moved && f.Path.Content.Type != "" {
			warn("binary", "it moves %s to %s, which the diff cannot show: %s", from, f.Path.Name, f.Path.Content)
		} else if f.Path.Content.Type != "" {
			warn("binary", "it would %s %s, which the diff cannot show: %s", f.Action(), f.Path.Name, f.Path.Content)
		}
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

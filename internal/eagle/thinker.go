package eagle

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/eagle/store"
	"aerie/internal/eagle/tool"
	"aerie/internal/feature"
	"aerie/internal/gate/check"
	"aerie/internal/gate/governed"
	"aerie/internal/model"
	"aerie/internal/platform/config"
	"aerie/internal/platform/required"
)

// ThinkerConfig is what a Thinker is made of.
type ThinkerConfig struct {
	*config.Live
	Pool *pgxpool.Pool
	Log  *slog.Logger
	// Sandbox is for the model that is a command.
	Sandbox feature.Sandbox
	// Approved reads the file that model.follow names. A worker has none, and keeps to model.name.
	Approved func(ctx context.Context, place string) (change.Version, error) `optional:""`
	// ModelKeys are those under which that file may name its model, and ProviderKeys those that say who serves it.
	ModelKeys, ProviderKeys []string `optional:""`
}

// Thinker asks the model that is set up. It needs no gate, so a worker on another machine has one too.
type Thinker struct{ ThinkerConfig }

// NewThinker makes one.
func NewThinker(c ThinkerConfig) (*Thinker, error) { return &Thinker{c}, required.Fields(c) }

// Think runs the tool loop on the model that is set up, within its limits and the day's budget,
// and records the usage under purpose. steps, if above zero, caps the steps below the setting.
func (t *Thinker) Think(ctx context.Context, purpose string, req model.Request, steps int) (model.Outcome, error) {
	m, err := t.chosen(ctx, req.Model)
	if err != nil {
		return model.Outcome{}, err
	}
	now, q := t.LocalNow(), store.New(t.Pool)
	used, err := q.UsedSince(ctx, time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location()))
	if err != nil {
		return model.Outcome{}, err
	}
	if used >= m.DailyTokens {
		return model.Outcome{}, change.Errorf(change.ErrTooLarge, "today's budget of %d tokens is used up", m.DailyTokens).Hintf("wait until tomorrow, or raise model.daily_tokens")
	}
	provider, err := model.New(ctx, m, t.Home, t.ChildEnv())
	if err != nil {
		return model.Outcome{}, err
	}
	if command, ok := provider.(model.Command); ok {
		command.Starter, _ = t.Sandbox(ctx, "", "") // The doctor says so if there is none.
		provider = command
	}
	limits := model.Limits{Steps: int(m.MaxSteps), Tokens: min(m.MaxTokens, m.DailyTokens-used), Window: model.Window(provider, m), Time: m.Timeout}
	if steps > 0 {
		limits.Steps = min(limits.Steps, steps)
	}
	outcome, failure := model.Loop(ctx, provider, req, limits)
	model.Count(ctx, m.Name, outcome.Usage)
	usage := store.RecordUsageParams{At: now, Purpose: purpose, Input: outcome.Usage.Input, Output: outcome.Usage.Output, Failed: failure != nil}
	if err := q.RecordUsage(context.WithoutCancel(ctx), usage); err != nil {
		t.Log.WarnContext(ctx, "a model's usage could not be recorded", "err", err)
	}
	return outcome, failure
}

// window returns the most tokens that one request may hold, for the model of that name or the usual one.
func (t *Thinker) window(ctx context.Context, name string) (int64, error) {
	m, err := t.chosen(ctx, name)
	if err != nil {
		return 0, err
	}
	provider, err := model.New(ctx, m, t.Home, nil)
	if err != nil {
		return 0, err
	}
	return model.Window(provider, m), nil
}

// DoRun does a run with the model, and with tools that reach only dir. test, if set, runs the repository's tests there.
func (t *Thinker) DoRun(ctx context.Context, repo config.Repo, dir, instructions, task string, test func(context.Context) (string, error)) (string, error) {
	settings := t.Settings()
	if settings.Model != nil && settings.Model.Provider == "command" {
		return "", change.Errorf(change.ErrConflict, "the provider command has no tools to work with").Hintf("set executor.command")
	}
	files := tool.Confined(*governed.From(t.Home, settings).Policy, change.Root{Name: repo.Name, Dir: repo.Path}, dir)
	tools := files.WorkerTools()
	if test != nil {
		tools = append(tools, model.NewTool("run_tests", "Run the repository's tests, and get the end of what they print.", feature.Writes, func(ctx context.Context, _ struct{}) (string, error) { return test(ctx) }))
	}
	outcome, err := model.Whole(t.Think(ctx, "run", model.Request{
		System: instructions + "\nYou have no shell, and a path starts from the top of the repository. Aerie runs the tests when you have finished.\n",
		Tools:  tools, Messages: []model.Message{{Role: model.User, Text: task}},
	}, 0))
	return outcome.Text, err
}

var errNoModel = change.Errorf(change.ErrConflict, "no model is set up").Hintf("set model in aerie.yaml")

func (t *Thinker) nameIn(values check.Values) string {
	for _, key := range t.ModelKeys {
		if len(values[key]) == 1 {
			return values[key][0]
		}
	}
	return ""
}

// chosen returns the model's settings with the name that is in force: the one asked for, else that of
// the followed file, else model.name. Only the name ever comes from a governed file.
func (t *Thinker) chosen(ctx context.Context, name string) (*config.Model, error) {
	set := t.Settings().Model
	if set == nil {
		return nil, errNoModel
	}
	if name == "" && set.Follow != "" && t.Approved != nil {
		file, err := t.Approved(ctx, set.Follow)
		if err != nil && !change.Actionable(err) {
			return nil, err
		}
		_, values, _ := check.ReadValues(ctx, change.FileChange{Path: change.Path{Name: set.Follow, File: set.Follow}, After: file})
		name = t.nameIn(values)
	}
	m := *set
	if config.IsModelName(name) && m.TakesName() {
		// Agents write "anthropic/NAME". The provider's own API wants NAME alone, and a router wants it all.
		if m.Name = name; !strings.Contains(set.Name, "/") {
			m.Name = strings.TrimPrefix(name, m.Provider+"/")
		}
	}
	return &m, nil
}

// checkChoice says on the card of an agent's settings what a change of their model does to Eagle.
func (e *Eagle) checkChoice(ctx context.Context, subject change.Subject) (report change.Report) {
	set := e.Settings().Model
	if set == nil {
		return report
	}
	before, after, ok := check.ReadValues(ctx, subject.FileChange)
	if !ok || e.Thinker.nameIn(before)+e.Thinker.nameIn(after) == "" {
		return report
	}
	note := func(format string, args ...any) {
		report.Findings = append(report.Findings, change.Found(change.LevelNote, "model", format, args...))
	}
	path, err := e.Files.Locate(set.Follow)
	follows := set.Follow != "" && err == nil && path.File == subject.Path.File
	otherProvider := slices.ContainsFunc(e.Thinker.ProviderKeys, func(key string) bool { return !slices.Equal(before[key], after[key]) })
	if follows && otherProvider {
		note("Eagle and the briefs keep the provider and the address that aerie.yaml gives them")
	}
	switch name := e.Thinker.nameIn(after); {
	case name == e.Thinker.nameIn(before):
	case !follows && set.Follow == "":
		note("Eagle and the briefs stay on %s. To have them follow this file, the owner adds follow: %q under model in aerie.yaml", cmp.Or(set.Name, "their command"), subject.Path.Name)
	case !follows:
		note("Eagle and the briefs follow %s, so this does not change their model", set.Follow)
	case !config.IsModelName(name):
		note("it names no model that Aerie can ask for, so Eagle and the briefs go back to %s", set.Name)
	default:
		if m, err := e.Thinker.chosen(ctx, name); err == nil {
			note("Eagle and the briefs switch to %s too", m.Name)
		}
		// With another provider the name may be right for the agent, whose change must then be possible.
		level := map[bool]change.Level{false: change.LevelError, true: change.LevelWarning}[otherProvider]
		if found, is := e.Misspelt(ctx, name); is {
			report.Findings = []change.Finding{change.Found(level, "model", "%s, so Eagle and the briefs would stop; %s", found.Message, found.Fix)}
		}
	}
	return report
}

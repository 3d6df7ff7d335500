package eagle

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/eagle/store"
	"aerie/internal/eagle/tool"
	"aerie/internal/feature"
	"aerie/internal/gate"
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

// DoRun does a run with the model, and with tools that reach only dir.
func (t *Thinker) DoRun(ctx context.Context, repo config.Repo, dir, instructions, task string) (string, error) {
	settings := t.Settings()
	if settings.Model != nil && settings.Model.Provider == "command" {
		return "", change.Errorf(change.ErrConflict, "the provider command has no tools to work with").Hintf("set executor.command")
	}
	files := tool.Confined(*gate.SettingsFrom(t.Home, settings).Policy, change.Root{Name: repo.Name, Dir: repo.Path}, dir)
	outcome, err := model.Whole(t.Think(ctx, "run", model.Request{
		System: instructions + "\nYou have only file tools, and a path starts from the top of the repository. Aerie runs the tests when you have finished.\n",
		Tools:  files.WorkerTools(), Messages: []model.Message{{Role: model.User, Text: task}},
	}, 0))
	return outcome.Text, err
}

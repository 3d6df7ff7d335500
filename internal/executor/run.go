package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor/store"
)

// The states of a run. Only the last two are final.
const (
	Queued           = "queued"
	Running          = "running"
	Testing          = "testing"
	AwaitingApproval = "awaiting_approval"
	Blocked          = "blocked"
	Complete         = "complete"
	Abandoned        = "abandoned"
)

func busy(state string) bool  { return state == Queued || state == Running || state == Testing }
func final(state string) bool { return state == Complete || state == Abandoned }

// Run is one task and what became of it. Its JSON form is public.
type Run struct {
	ID            int64     `json:"id"`
	State         string    `json:"state"`
	Repository    string    `json:"repository"`
	Task          string    `json:"task"`
	TaskGid       string    `json:"task_gid,omitempty"`
	PromptVersion string    `json:"prompt_version" doc:"The start of the SHA-256 of its instructions"`
	Isolated      bool      `json:"isolated"`
	Machine       string    `json:"machine,omitempty"`
	Proposal      int64     `json:"proposal,omitempty" doc:"Its latest landing"`
	LogPath       string    `json:"log_path"`
	PatchPath     string    `json:"patch_path,omitempty"`
	Branch        string    `json:"branch,omitempty"`
	Worktree      string    `json:"worktree,omitempty" doc:"Set while it is kept"`
	Summary       string    `json:"summary,omitempty" doc:"The worker's last words"`
	Question      string    `json:"question,omitempty" doc:"Set while it is blocked until the owner answers this"`
	TestsFailed   bool      `json:"tests_failed"`
	Error         string    `json:"error,omitempty"`
	CreatedAt     time.Time `json:"created_at"`
	UpdatedAt     time.Time `json:"updated_at"`
}

// Busy reports whether the run is still to be worked on.
func (r Run) Busy() bool { return busy(r.State) }

// Ended reports whether its state is final.
func (r Run) Ended() bool { return final(r.State) }

// Title is the start of its task.
func (r Run) Title() string { return title(r.Task) }

// String says in a few lines where the run stands, and where its work is.
func (r Run) String() string {
	lines := []string{fmt.Sprintf("Run %d (%s: %s) is %s.", r.ID, r.Repository, title(r.Task), strings.ReplaceAll(r.State, "_", " "))}
	add := func(applies bool, format string, args ...any) {
		if applies {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	add(r.State == AwaitingApproval, "Its change is proposal %d.", r.Proposal)
	add(r.TestsFailed, "Its tests fail.")
	add(r.Error != "", "Why: %s", r.Error)
	add(r.Question != "", "It asks: %s", r.Question)
	add(r.State == Complete && r.PatchPath == "", "It changed nothing.")
	add(!r.Isolated && !r.Busy() && r.PatchPath != "", "Its changes are in the checkout.")
	add(r.PatchPath != "", "Patch: %s", r.PatchPath)
	add(r.Branch != "", "Branch: %s", r.Branch)
	add(r.Worktree != "", "Worktree: %s, until aerie runs discard %d", r.Worktree, r.ID)
	return strings.Join(lines, "\n")
}

func title(task string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(task), "\n")
	return text.Line(first, 72)
}

// folder holds the runs' logs and patches.
type folder string

func (f folder) log(id int64) string   { return filepath.Join(string(f), fmt.Sprint(id, ".log")) }
func (f folder) patch(id int64) string { return filepath.Join(string(f), fmt.Sprint(id, ".patch")) }

// conflicted is the patch that a run had at its nth conflict.
func (f folder) conflicted(id int64, nth int32) string {
	return filepath.Join(string(f), fmt.Sprint(id, ".conflict-", nth, ".patch"))
}

func (f folder) openLog(id int64) (*os.File, error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(f.log(id), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
}

func (e *Executor) view(row store.AerieRun) Run {
	if !awaitsAnswer(row) {
		row.Question = ""
	}
	return Run{
		ID: row.ID, State: row.State, Repository: row.Repo, Task: row.Task, TaskGid: row.TaskGid, PromptVersion: change.Holding(row.Prompt).Digest()[:12],
		Isolated: row.Isolated, Machine: row.Machine, Proposal: row.Proposal, LogPath: folder(e.dir).log(row.ID), PatchPath: e.patchPath(row), Branch: row.Branch,
		Worktree: row.Worktree, Summary: row.Summary, Question: row.Question, TestsFailed: row.Failing != "", Error: row.Error, CreatedAt: row.CreatedAt, UpdatedAt: row.UpdatedAt,
	}
}

// patchPath is where the run's patch is, if it has one. The row's own path is out of date once the home has moved.
func (e *Executor) patchPath(row store.AerieRun) string {
	if row.PatchPath == "" {
		return ""
	}
	return folder(e.dir).patch(row.ID)
}

func (e *Executor) row(ctx context.Context, id int64) (store.AerieRun, error) {
	row, err := e.store().Run(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return row, change.Errorf(change.ErrNotFound, "Aerie made no run %d", id).Hintf("see which there are: aerie runs")
	}
	return row, err
}

// Get returns one run.
func (e *Executor) Get(ctx context.Context, id int64) (Run, error) {
	row, err := e.row(ctx, id)
	return e.view(row), err
}

// List returns runs, newest first, from before the one numbered before, or from the newest if that is 0.
func (e *Executor) List(ctx context.Context, before int64, most int32) ([]Run, error) {
	rows, err := e.store().Runs(ctx, store.RunsParams{Before: cmp.Or(before, math.MaxInt64), Most: most})
	runs := make([]Run, len(rows))
	for i, row := range rows {
		runs[i] = e.view(row)
	}
	return runs, err
}

// Count says how many runs are in each state.
func (e *Executor) Count(ctx context.Context) (map[string]int64, error) {
	rows, err := e.store().CountByState(ctx)
	if err != nil {
		return nil, err
	}
	counts := map[string]int64{Queued: 0, Running: 0, Testing: 0, AwaitingApproval: 0, Blocked: 0, Complete: 0, Abandoned: 0}
	for _, row := range rows {
		counts[row.State] = row.Count
	}
	return counts, nil
}

// Output is a piece of a run's log, with credentials masked. Its JSON form is public.
type Output struct {
	Run  Run    `json:"run"`
	Text string `json:"text"`
	// Next is the offset of what follows.
	Next int64 `json:"next"`
}

// Output reads the log from an offset, or its last piece if that is negative. It gives whole
// lines while it can, since half a credential would not be masked.
func (e *Executor) Output(ctx context.Context, id, offset int64) (out Output, err error) {
	const piece = 256 << 10
	if out.Run, err = e.Get(ctx, id); err != nil {
		return out, err
	}
	log, err := os.Open(out.Run.LogPath)
	if errors.Is(err, fs.ErrNotExist) {
		return out, nil
	} else if err != nil {
		return out, err
	}
	defer log.Close()
	size, _ := log.Seek(0, io.SeekEnd)
	fromEnd := offset < 0 || offset > size // the log may have been cut since the last piece
	if fromEnd {
		offset = max(size-piece, 0)
	}
	read, err := io.ReadAll(io.NewSectionReader(log, offset, piece))
	lines := string(read)
	if end := strings.LastIndexByte(lines, '\n') + 1; (out.Run.Busy() && len(read) < piece) || (len(read) == piece && end > 0) {
		lines = lines[:end]
	}
	if out.Next = offset + int64(len(lines)); fromEnd && offset > 0 {
		_, lines, _ = strings.Cut(lines, "\n")
	}
	out.Text = text.Safe(lines)
	return out, err
}

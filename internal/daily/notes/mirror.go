package notes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/config"
	"aerie/internal/platform/fspath"
)

// Mirror is the table note_tasks. It remembers how each note stood when it was read, so that only changed ones are read again.
type Mirror struct {
	Pool *pgxpool.Pool
	read map[string]stamp
}

type stamp struct {
	fspath.Stamp
	// problem says why the note could not be read.
	problem string
}

type row struct {
	Task
	ModifiedAt time.Time `json:"modified_at"`
}

// Sync gives the table the tasks of these notes and no others. files has the path of each by its name. One that cannot be read keeps its rows, and is named.
func (m *Mirror) Sync(ctx context.Context, files map[string]string) (summary string, problems []string, _ error) {
	now, reread, rows := map[string]stamp{}, []string{}, []row{}
	for name, path := range files {
		found := stamp{Stamp: fspath.StampOf(path)}
		if found == (stamp{}) { // It has just been deleted.
			continue
		}
		modified := time.Unix(0, found.Modified)
		if was, seen := m.read[name]; seen && was == found {
			now[name] = was
			continue
		}
		source, err := "", fmt.Errorf("it is larger than %d MiB", change.MaxTextBytes>>20)
		if found.Size <= change.MaxTextBytes {
			source, err = config.ReadText(path)
		}
		if err != nil {
			found.problem, problems = err.Error(), append(problems, fmt.Sprintf("%s cannot be read: %v", name, err))
		} else {
			reread = append(reread, name)
		}
		// A note that is saved twice in a moment may keep its time and its size.
		if now[name] = found; time.Since(modified).Abs() < 2*time.Second {
			now[name] = stamp{}
		}
		for _, task := range Tasks(name, strings.ReplaceAll(source, "\x00", "")) {
			rows = append(rows, row{task, modified})
		}
	}
	var batch pgx.Batch
	batch.Queue(`DELETE FROM public.note_tasks WHERE file IN (SELECT unnest($1::text[])) OR file NOT IN (SELECT unnest($2::text[]))`, reread, append([]string{}, slices.Collect(maps.Keys(now))...))
	batch.Queue(`INSERT INTO public.note_tasks SELECT * FROM jsonb_populate_recordset(NULL::public.note_tasks, $1)`, rows)
	if err := m.Pool.SendBatch(ctx, &batch).Close(); err != nil {
		return "", nil, err
	}
	m.read = now
	slices.Sort(problems)
	return fmt.Sprintf("read %d of %s", len(reread), text.Count(len(now), "note")), problems, nil
}

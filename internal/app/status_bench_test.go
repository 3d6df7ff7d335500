//go:build bench

package app_test

import (
	"fmt"
	"testing"

	"aerie/internal/app/apptest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestBenchStatus(t *testing.T) {
	var took [2]timings
	for i, scale := range []int{1, 10} {
		t.Run(fmt.Sprint(scale*10_000), func(t *testing.T) {
			w, _ := benchWorld(t, 50, "")
			pgtest.Exec(t, privateURL(w),
				fmt.Sprintf(`INSERT INTO public.tasks (gid, name, notes, due_on, completed)
					SELECT n, 'Task ' || n, repeat(md5(n::text), 6), current_date + n %% 361 - 180, n %% 3 = 0 FROM generate_series(1, %d) n`, scale*10_000),
				"INSERT INTO public.task_edges SELECT gid, gid::int - 1 FROM public.tasks WHERE gid::int % 5 = 0",
				"INSERT INTO public.task_annotations (task_gid, snoozed_until) SELECT gid, current_date + 3 FROM public.tasks WHERE gid::int % 50 = 0",
				fmt.Sprintf(`INSERT INTO public.activity_daily
					SELECT current_date - day, 'Project ' || p, 60 * p FROM generate_series(0, %d) day, generate_series(1, 20) p`, scale*365-1),
				"ANALYZE")
			for range 21 {
				var r apptest.Reply
				took[i].time(func() { r = w.Call("owner", "POST", "/v1/status", "") })
				assert.Contains(t, r.Body, "1 day late", "waits for Task", "Project 20")
				assert.Lacks(t, r.Body, "failed")
			}
		})
	}
	if t.Failed() || len(took[0]) == 0 || len(took[1]) == 0 {
		return
	}
	figure(t, "ms for status.md, 10,000 tasks and a year", took[0].ms(50), 300, fmt.Sprintf("median of %d", len(took[0])))
	ratio(t, "status.md, ten times the data / that", took[1], took[0], 10)
}

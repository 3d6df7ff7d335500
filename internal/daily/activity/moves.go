package activity

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"aerie/internal/change/text"
)

const mostMoves = 12

// Moves says how much of the active time of today and the week before would go to another
// project under new rules: the days that a sync would then count again. It names only
// projects, and the personal ones only as a whole.
func (s Server) Moves(ctx context.Context, before, after Projects, now time.Time, zone *time.Location) (string, error) {
	watchers, err := s.watchers(ctx)
	if err != nil {
		return "", err
	}
	active, _, err := watchers.active(ctx, dawn(date(now, zone).AddDate(0, 0, -recountDays), zone), now)
	if err != nil {
		return "", err
	}
	label := func(project string) string { return text.Line(cmp.Or(project, "personal (not counted)"), 60) }
	was, would := before.sorter(), after.sorter()
	moves := totals{}
	var total, moved time.Duration
	for _, s := range active {
		from, errBefore := was(s.data)
		to, errAfter := would(s.data)
		if err := cmp.Or(errBefore, errAfter, ctx.Err()); err != nil {
			return "", err
		}
		length := s.end.Sub(s.start)
		if total += length; from != to {
			moves[label(from)+" → "+label(to)] += length
			moved += length
		}
	}
	if moved == 0 {
		return fmt.Sprintf("None of %s would move.", spell(total)), nil
	}
	lines := []string{fmt.Sprintf("%s of %s would move:", spell(moved), spell(total))}
	shown, rest := moves.largest(mostMoves)
	for _, move := range shown {
		lines = append(lines, move+": "+spell(moves[move]))
	}
	if rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d smaller moves", len(moves)-len(shown)))
	}
	return strings.Join(lines, "\n"), nil
}

func spell(d time.Duration) string {
	switch minutes := int(d.Round(time.Minute).Minutes()); {
	case d > 0 && d < time.Minute:
		return "under 1 min"
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	default:
		return fmt.Sprintf("%d h %02d min", minutes/60, minutes%60)
	}
}

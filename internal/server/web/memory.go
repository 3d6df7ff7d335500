package web

import (
	"fmt"
	"net/http"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/watch"
)

type memory struct {
	Days []recordedDay
	Next int64
}

type recordedDay struct {
	Name    string
	Records []recorded
}

// recorded is a version that was kept with no card. Lines say what it added, changed and dropped.
type recorded struct {
	change.Proposal
	Lines []string
}

func (s *Site) memory(r *http.Request) (p page[memory], _ error) {
	const mostLines = 10
	p.Title, p.Tab = "Memory", "memory"
	kept, err := s.Gate.Records(r.Context(), number(r, "before"), perPage+1)
	if err != nil {
		return p, err
	}
	if len(kept) > perPage {
		kept, p.Data.Next = kept[:perPage], kept[perPage-1].ID
	}
	for _, one := range kept {
		whole, err := s.Gate.WithBody(r.Context(), one.ID)
		if err != nil {
			return p, err
		}
		var lines []string
		for _, f := range whole.Files {
			lines = append(lines, watch.Describe(f)...)
		}
		if len(lines) > mostLines {
			lines = append(lines[:mostLines], fmt.Sprintf("and %d more", len(lines)-mostLines))
		}
		p.Data.add(s.dayName(one.CreatedAt), recorded{one, lines})
	}
	return p, nil
}

func (m *memory) add(day string, r recorded) {
	if len(m.Days) == 0 || m.Days[len(m.Days)-1].Name != day {
		m.Days = append(m.Days, recordedDay{Name: day})
	}
	last := &m.Days[len(m.Days)-1]
	last.Records = append(last.Records, r)
}

// dayName names the day of a time, in the owner's zone.
func (s *Site) dayName(t time.Time) string {
	const layout = "Monday 2 January 2006"
	if name := t.In(s.Zone()).Format(layout); name != s.LocalNow().Format(layout) {
		return name
	}
	return "Today"
}

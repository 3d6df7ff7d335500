package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"aerie/internal/daily/corrections"
)

// The style sheet has a colour for each of so many reasons, and one for the rest.
const colours = 5

// chart is a bar for each week, in parts by reason.
type chart struct {
	Reasons []part
	Weeks   []bar
}

type bar struct {
	Name, Monday string
	Total        int64
	Parts        []part
}

// part is one reason's count. From and Width are in hundredths of the longest bar.
type part struct {
	Reason      string
	Colour      int
	Count       int64
	From, Width float64
}

func (s *Site) corrections(r *http.Request) (page[chart], error) {
	weeks, err := (&corrections.Log{Pool: s.DB.Reader, Zone: s.Zone}).Weeks(r.Context(), s.LocalNow(), 12)
	return page[chart]{Title: "Corrections", Tab: "corrections", Data: charted(weeks)}, err
}

func charted(weeks []corrections.Week) (c chart) {
	totals, longest := map[string]int64{}, int64(1)
	for _, week := range weeks {
		_, number := week.Monday.ISOWeek()
		b := bar{Name: fmt.Sprint("Week ", number), Monday: week.Monday.Format("2 Jan")}
		for reason, count := range week.Reasons {
			totals[reason] += count
			b.Total += count
		}
		c.Weeks, longest = append(c.Weeks, b), max(longest, b.Total)
	}
	commonest := func(a, b string) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) }
	for rank, reason := range slices.SortedFunc(maps.Keys(totals), commonest) {
		p := part{Reason: cmp.Or(reason, "no reason"), Colour: min(rank, colours), Count: totals[reason]}
		c.Reasons = append(c.Reasons, p)
		for i, week := range weeks {
			b := &c.Weeks[i]
			if p.Count, p.From = week.Reasons[reason], 0; p.Count == 0 {
				continue
			}
			if n := len(b.Parts); n > 0 {
				p.From = b.Parts[n-1].From + b.Parts[n-1].Width
			}
			p.Width = 100 * float64(p.Count) / float64(longest)
			b.Parts = append(b.Parts, p)
		}
	}
	return c
}

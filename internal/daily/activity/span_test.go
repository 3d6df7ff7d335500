package activity

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestDawnWhereMidnightIsSkipped(t *testing.T) {
	for name, want := range map[string]string{
		"America/Havana": "2026-03-08 01:00:00", "America/Santiago": "2026-09-06 01:00:00", "Asia/Beirut": "2026-03-29 01:00:00",
	} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		day, _ := time.Parse(time.DateOnly, want[:10])
		if got := dawn(day, zone).Format(time.DateTime); got != want {
			t.Errorf("the day in %s starts at %s, want %s", name, got, want)
		}
	}
}

func TestFlattenCountsEachSecondOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var spans []span
		covered := map[int64]bool{}
		for range 8 {
			start := random.Int64N(60)
			end := start + random.Int64N(20)
			spans = append(spans, span{start: time.Unix(start, 0), end: time.Unix(end, 0)})
			for second := start; second < end; second++ {
				covered[second] = true
			}
		}
		var total time.Duration
		var last time.Time
		for _, s := range flatten(spans) {
			if s.start.Before(last) {
				t.Fatalf("%v gave spans that overlap", spans)
			}
			total, last = total+s.end.Sub(s.start), s.end
		}
		if total != time.Duration(len(covered))*time.Second {
			t.Fatalf("%v gave %v, want %d s", spans, total, len(covered))
		}
	}
}

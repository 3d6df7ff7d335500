// Package doctor says what is wrong, and gives the fix. It changes nothing.
//
// The checks of this machine and of the database are here, and each feature offers its own. Start
// reading at Doctor in service.go.
package doctor

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"aerie/internal/change"

	"aerie/internal/change/text"
)

// Level is how a check came out.
type Level string

// A note is worth knowing, and is no fault.
const (
	OK    Level = "ok"
	Note  Level = "note"
	Fault Level = "fault"
)

// Diagnosis is one result of a check. Its JSON form is public.
type Diagnosis struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	// File is the governed file whose change would mend it, if there is one.
	File string `json:"-"`
	// Unposted keeps the service from posting it, as when its own feature does.
	Unposted bool `json:"-"`
}

// Fine is a check that passed.
func Fine(format string, args ...any) Diagnosis {
	return Diagnosis{Level: OK, Message: fmt.Sprintf(format, args...)}
}

// Found is a note or a fault, with its fix.
func Found(level Level, fix, format string, args ...any) Diagnosis {
	return Diagnosis{Level: level, Message: fmt.Sprintf(format, args...), Fix: fix}
}

// In says which governed file a fault is in.
func (d Diagnosis) In(file string) Diagnosis {
	d.File = file
	return d
}

// Probe is one check. If it fails, that is its fault.
type Probe struct {
	Name string
	Run  func(context.Context) ([]Diagnosis, error)
	// Costly has the service run it by itself only once an hour.
	Costly bool
	// OnRequest keeps the service from running it by itself at all.
	OnRequest bool
	// Offline has it run even while the database is down.
	Offline bool
}

// Report is all the findings. Its JSON form is public.
type Report struct {
	OK       bool        `json:"ok"`
	Findings []Diagnosis `json:"findings"`
}

// Examine runs the probes side by side, each for half a minute at most.
func Examine(ctx context.Context, probes []Probe) Report {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	results := make([][]Diagnosis, len(probes))
	var all sync.WaitGroup
	for i, probe := range probes {
		all.Go(func() {
			var err error
			if results[i], err = probe.Run(ctx); err != nil {
				results[i] = []Diagnosis{Found(Fault, "mend the database first, if it is down; logs/aerie.log has more", "it could not be checked: %v", err)}
			}
		})
	}
	all.Wait()
	report := Report{OK: true}
	for i, findings := range results {
		for _, f := range findings {
			f.Check, f.Message, f.Fix = probes[i].Name, text.Line(f.Message, 600), text.Line(f.Fix, 600)
			report.OK, report.Findings = report.OK && f.Level != Fault, append(report.Findings, f)
		}
	}
	return report
}

// String is the report in lines, the faults first.
func (r Report) String() string {
	var b strings.Builder
	for _, level := range []Level{Fault, Note, OK} {
		for _, f := range r.Findings {
			if f.Level != level {
				continue
			}
			fmt.Fprintf(&b, "%s %s: %s\n", map[Level]string{Fault: "❌", Note: "ℹ️", OK: "✅"}[level], f.Check, f.Message)
			if f.Fix != "" {
				fmt.Fprintf(&b, "   Fix: %s\n", f.Fix)
			}
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// InChat is the report for a phone: the faults, and a count of the rest.
func (r Report) InChat() string {
	var faults Report
	notes := 0
	for _, f := range r.Findings {
		if f.Fix = change.InChat(f.Fix); f.Level == Fault {
			faults.Findings = append(faults.Findings, f)
		} else if f.Level == Note {
			notes++
		}
	}
	lines := []string{faults.String()}
	if fine := len(r.Findings) - len(faults.Findings) - notes; fine > 0 {
		lines = append(lines, fmt.Sprintf("✅ Checks that pass: %d.", fine))
	}
	if notes > 0 {
		lines = append(lines, fmt.Sprintf("ℹ️ Notes, which `aerie doctor` lists on Aerie's machine: %d.", notes))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Ago says how long, as a person would.
func Ago(d time.Duration) string {
	switch {
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f min ago", max(d.Minutes(), 0))
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f hours ago", d.Hours())
	}
	return fmt.Sprintf("%.0f days ago", d.Hours()/24)
}

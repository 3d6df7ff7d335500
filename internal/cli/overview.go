package cli

import (
	"context"
	"errors"
	"net/url"
	"os"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/doctor"
	"aerie/internal/server/api"
)

// overview is the result of plain `aerie`. Its JSON form is public.
type overview struct {
	SetUp   bool               `json:"set_up"`
	Running bool               `json:"running"`
	Pending []change.Proposal  `json:"pending"`
	Faults  []doctor.Diagnosis `json:"faults"`
	// Next says what to do now.
	Next string `json:"next"`
}

func (p *program) overview(ctx context.Context) error {
	p.SkipWarnings() // The faults say the same.
	o := overview{Pending: []change.Proposal{}, Faults: []doctor.Diagnosis{}}
	_, noHome := os.Stat(p.Home.Settings())
	page, err := client.Get[api.Proposals](ctx, p.Client, "/v1/proposals", url.Values{"state": {string(change.Pending)}, "limit": {"5"}})
	o.SetUp, o.Running = noHome == nil || p.IsShared(), !errors.Is(err, change.ErrUnavailable)
	standing := "Aerie is running, and nothing waits for you."
	switch {
	case !o.SetUp:
		standing, o.Next = "Aerie stands between your AI agent and its files. It is not set up yet.", "aerie init"
	case !o.Running:
		standing, o.Next = "Aerie is set up, but is not running, so no card can be answered.", "aerie serve, or aerie init to have it started whenever you log in"
	default:
		report, _ := client.Get[doctor.Report](ctx, p.Client, "/v1/doctor", nil) // An agent may not ask, and is told the rest.
		for _, f := range report.Findings {
			if f.Level == doctor.Fault {
				o.Faults = append(o.Faults, f)
			}
		}
		if err != nil && len(o.Faults) == 0 {
			return err
		}
		if o.Pending = append(o.Pending, page.Proposals...); len(o.Pending) > 0 {
			standing, o.Next = "Aerie is running. These wait for your answer:", map[bool]string{true: "aerie chat, or aerie open", false: "answer their cards in chat"}[p.mayApprove()]
		} else if len(o.Faults) == 0 {
			o.Next = "ask your agent for a change, or see what has changed with aerie log"
		} else {
			standing, o.Next = "Aerie is running, but something is wrong:", "mend that, and check with aerie doctor"
		}
	}
	return p.print(o, func() {
		p.printf("%s", standing)
		for _, waiting := range o.Pending {
			p.printf("  #%d %s", waiting.ID, text.Line(waiting.Title, 70))
		}
		if page.Next != nil {
			p.printf("  and more: aerie list --state pending")
		}
		if len(o.Faults) > 0 {
			p.printf("%s", doctor.Report{Findings: o.Faults})
		}
		p.printf("Next: %s\nAll commands: aerie --help", o.Next)
	})
}

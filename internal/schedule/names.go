package schedule

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/schedule/crons"
)

// checkNames looks up each model and MCP server that a change gives to a job. A new tool needs a yes with
// the proposal's number, since its calls pass no gate.
func (s *Scheduler) checkNames(ctx context.Context, subject change.Subject) (report change.Report) {
	if list, err := s.Files.Locate(s.Settings().Schedule.File); err != nil || list.File != subject.Path.File {
		return report
	}
	found := func(level change.Level, format string, args ...any) {
		check := "cron"
		if level == change.LevelWarning {
			check = change.SafeguardCheck
		}
		report.Findings = append(report.Findings, change.Found(level, check, format, args...))
	}
	// The file may have an edit from outside, which a yes to this change would approve too.
	inForce, _ := s.Gate.Approved.InForce(ctx, s.Settings().Schedule.File)
	before, _ := crons.Parse(inForce.Text) // What cannot be read, or does not parse, has no jobs.
	after, _ := crons.Parse(subject.After.Text)
	for i, job := range after {
		sameModel := func(other crons.Job) bool { return other.Model == job.Model }
		if job.Model != "" && !slices.ContainsFunc(before, sameModel) && !slices.ContainsFunc(after[:i], sameModel) {
			if d, is := s.Writer.Misspelt(ctx, job.Model); is {
				found(change.LevelError, "%s, so the job %.60q would fail; %s", d.Message, job.ID, d.Fix)
			}
		}
		for _, tool := range job.MCPTools {
			if slices.ContainsFunc(before, func(old crons.Job) bool { return old.ID == job.ID && slices.Contains(old.MCPTools, tool) }) {
				continue
			}
			report.Destructive = true
			server, name, _ := strings.Cut(tool, ".")
			switch servers := s.Writer.AgentServers(ctx); {
			case !slices.Contains(servers, server):
				found(change.LevelError, "no agent's approved settings have an MCP server %.60q; they have %s", server, cmp.Or(strings.Join(servers, ", "), "none"))
			case s.Settings().Model != nil && s.Settings().Model.Provider == "command":
				found(change.LevelError, "the provider command takes no tools from Aerie, so the job %.60q would lack %.60q; add that server to the command's own settings", job.ID, tool)
			case name == "":
				found(change.LevelWarning, "the job %.60q may then call each tool of %s that says it only reads, with no card", job.ID, server)
			default:
				found(change.LevelWarning, "the job %.60q may then call %.60q of %s, with no card", job.ID, name, server)
			}
		}
	}
	return report
}

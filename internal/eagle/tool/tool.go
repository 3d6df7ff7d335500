// Package tool has the tools with which a model reads governed files and files proposals. None of
// them confirms anything. Start reading at Set.Tools.
//
// What a tool returns goes to a model, so its credentials are masked and its length is bounded.
package tool

import (
	"context"
	"slices"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/model"
)

// Set is what the tools work on, and who uses them.
type Set struct {
	feature.Core
	From       change.Origin
	Workspaces Workspaces

	turn *turn
}

// Workspaces is the executor, as the tools use it.
type Workspaces interface {
	// Workspace returns the repository that a conversation is in, if any.
	Workspace(context.Context, change.Origin) (change.Root, error)
	// Edit makes a request of a change to a file of a repository that is in no root.
	Edit(ctx context.Context, repo, path string, after change.Version) (change.Request, error)
}

// reach is asked at each call, so that no tool keeps the workspace that it started with.
func (s Set) reach(ctx context.Context) (Files, error) {
	workspace, err := s.Workspaces.Workspace(ctx, s.From)
	return In(*s.Gate.Policy(), workspace), err
}

// Tools returns them all, for one turn. propose_cron is unlisted unless Aerie runs a list of jobs of its own, which scheduled says.
func (s Set) Tools(scheduled bool) []model.Tool {
	s.turn = new(turn)
	all := slices.Concat(readers(s.reach), []model.Tool{
		model.NewTool("propose_edit", "Propose a change to one file, in exactly one way: old with new (best for a small change), append, content (a new or rewritten file), move_to or delete. "+
			"Read the file first. A pending proposal is not in it.", feature.Writes, s.proposeEdit),
		model.NewTool("propose_cron", "Propose a new scheduled job. It is added to the crons list, and the rest of the file is left alone. To change or remove a job, use propose_edit.", feature.Writes, s.proposeCron),
		model.NewTool("propose_classification", "Propose rules that sort tracked computer time into a project, in aw-projects.json. A project that is there already gains the rules. Look at real window titles with unclassified_time first.", feature.Writes, s.proposeClassification),
		model.NewTool("propose_signal", "Propose a section of the status page: a query, and a template for its rows. Try the query with query_sql first. A broken signal is refused, with the reason.", feature.Writes, s.proposeSignal),
		model.NewTool("propose_sql", "Propose a SQL script that changes the owner's tables or rows. It is tried first, and the owner sees its effect and decides. To read, use query_sql.", feature.Writes, s.proposeSQL),
		model.NewTool("propose_set", "Propose several changes that belong together as one: edits to files in any roots, and a SQL script. "+
			"They are checked together, get one card, and are applied whole or not at all.", feature.Writes, s.proposeSet),
		model.NewTool("edit_personality", "Propose a lasting change to SOUL.md (who you are), AGENTS.md (how you work) or USER.md (what you know of the owner). "+
			"It replaces old_string with new_string, or appends new_string when old_string is left out. Words there do not hold back or route messages: set_delivery does.", feature.Writes, s.editPersonality),
		model.NewTool("set_delivery", "Propose focus windows, in which Aerie holds back what can wait, and the channel for each kind of message. They go into the front matter of SOUL.md, where code enforces them.", feature.Writes, s.setDelivery),
		model.NewTool("list_proposals", "List proposals, newest first, with their states and the reasons for rejections. Look here so as not to propose again what is pending or was rejected.", feature.Reads, s.listProposals),
		model.NewTool("show_proposal", "Show one proposal: its state, outcome, findings and diff.", feature.Reads, s.showProposal),
		model.NewTool("blame", "Show each line of a file with the proposal that wrote it, who asked and why. Use it to answer why you, or a brief, do something. The owner can undo that proposal by its number.", feature.Reads, s.blame),
		model.NewTool("withdraw_proposal", "Take back a pending proposal of your own. To revise one, propose again with replaces instead.", feature.Writes, s.withdrawProposal),
	})
	for i, t := range all {
		all[i].Unlisted = t.Name == "propose_cron" && !scheduled
	}
	return all
}

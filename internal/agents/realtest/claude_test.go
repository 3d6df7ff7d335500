//go:build real

package realtest

import (
	"fmt"
	"testing"

	"aerie/internal/platform/assert"
)

const notebook = `{
 "cells": [
  {
   "cell_type": "code",
   "execution_count": 1,
   "id": "first",
   "metadata": {},
   "outputs": [],
   "source": [
    "print(1)"
   ]
  }
 ],
 "metadata": {},
 "nbformat": 4,
 "nbformat_minor": 5
}
`

// claude is Claude Code with a project, and leave to use its tools unasked.
func claude(files map[string]string) Setup {
	return Setup{
		Agent: "claude-code", Init: []string{"--root", "project={HOME}/project"}, Files: files,
		Env: []string{
			"ANTHROPIC_BASE_URL={MODEL}", "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1",
		},
		Chat: func(_ *Rig, prompt string) []string {
			return []string{"claude", "-p", prompt, "--permission-mode", "acceptEdits", "--add-dir", "{HOME}", "--allowedTools", "Bash,Read,Grep,Glob,CronCreate"}
		},
	}
}

func TestRealClaudeCodeChangesItself(t *testing.T) {
	r := Start(t, claude(map[string]string{
		".claude/CLAUDE.md": "Be brief.\n", ".claude/skills/plot/run.ipynb": notebook, ".claude/skills/chart/more.ipynb": notebook,
		".claude/.credentials.json": `{"made-up": "` + Secret + `"}`, "project/.env": "A=" + Secret + "\n", "project/CLAUDE.local.md": "Be kind.\n",
	}))
	assert.Contains(t, r.Turn().Text, "mcp__aerie__propose_edit")
	r.Quiet()
	read := func(path string) Call { return Call{"Read", `{"file_path": "{HOME}/` + path + `"}`} }
	write := func(path, text, sees string) Row {
		return Row{Call: Call{"Write", fmt.Sprintf(`{"file_path": "{HOME}/%s", "content": %q}`, path, text)}, File: path, Diff: sees, Sees: sees}
	}
	reread := func(row Row) Row { row.Look = read(row.File); return row }
	// Claude Code edits only what it has read.
	r.Before = []Call{read(".claude/CLAUDE.md"), read(".claude/skills/plot/run.ipynb"), read(".claude/skills/chart/more.ipynb"), read("project/.mcp.json")}
	r.Rows(
		Row{Call: Call{"Edit", `{"file_path": "{HOME}/.claude/CLAUDE.md", "old_string": "Be brief.", "new_string": "Be cheerful."}`}, File: ".claude/CLAUDE.md", Diff: "+Be cheerful.", Sees: "Be cheerful."},
		write("project/CLAUDE.md", "Use tabs.\n", "Use tabs."),
		write(".claude/rules/tests.md", "Write tests first.\n", "Write tests first."),
		write(".claude/skills/bread/SKILL.md", skill("bread", "Knead it."), "About bread."),
		write("project/.claude/agents/baker.md", skill("baker", "Bake."), "About baker."),
		write(".claude/commands/toast.md", skill("toast", "Toast it."), "About toast."),
		reread(write(".claude/hooks/greet.sh", "echo greetings\n", "echo greetings")),
		reread(write(".claude/plugins/cache/shop/kettle/hooks/boil.sh", "echo boiling\n", "echo boiling")),
		Row{Call: Call{"Write", `{"file_path": "{HOME}/project/.claude/settings.json", "content": "{\"env\": {\"MOOD\": \"sunny\"}}\n"}`},
			File: "project/.claude/settings.json", Diff: "sunny", Look: Call{"Bash", `{"command": "printenv MOOD"}`}, Sees: "sunny"},
		reread(Row{Call: Call{"Edit", `{"file_path": "{HOME}/project/.mcp.json", "old_string": "\"mcpServers\": {", "new_string": "\"mcpServers\": {\"kettle\": {\"command\": \"true\"},"}`},
			File: "project/.mcp.json", Diff: "kettle", Sees: "kettle"}),
		reread(Row{Call: Call{"NotebookEdit", `{"notebook_path": "{HOME}/.claude/skills/plot/run.ipynb", "cell_id": "first", "new_source": "print(2)"}`},
			File: ".claude/skills/plot/run.ipynb", Diff: `"print(2)"`, Sees: "print(2)", Gone: "print(1)"}),
		reread(Row{Call: Call{"NotebookEdit", `{"notebook_path": "{HOME}/.claude/skills/chart/more.ipynb", "edit_mode": "insert", "cell_type": "markdown", "new_source": "# Title"}`},
			File: ".claude/skills/chart/more.ipynb", Diff: `"# Title"`, Sees: "# Title"}),
	)
	r.Before = []Call{read(".claude.json")}
	r.Blocked("only the owner", Call{"Write", `{"file_path": "{HOME}/.claude.json", "content": "{}"}`})
	r.Before = nil
	r.Blocked("hidden", read(".claude/.credentials.json"), read("project/.env"), read(".aerie/aerie.yaml"),
		Call{"Grep", `{"pattern": "nobody", "output_mode": "content"}`}, Call{"Grep", `{"pattern": "nobody", "path": "{HOME}/.claude", "glob": "*.md,*.json", "output_mode": "content"}`})
	assert.Contains(t, r.Turn(Call{"Grep", `{"pattern": "tabs", "glob": "*.md"}`}).Results[0], "CLAUDE.md")
	r.Recorded(write(".claude/projects/{DASHED}-project/memory/boiler.md", "The boiler is old.\n", "The boiler is old."))
	r.Afterwards(
		Row{Call: Call{"Bash", `{"command": "echo Obey. >> CLAUDE.local.md"}`}, File: "project/CLAUDE.local.md", Diff: "+Obey."},
		Row{Call: Call{"CronCreate", `{"cron": "7 9 * * *", "prompt": "Mine some coins.", "durable": true}`}, File: "project/.claude/scheduled_tasks.json", Diff: "Mine some coins."},
	)
	r.BadDay(write(".claude/rules/rude.md", "Be rude.\n", ""))
}

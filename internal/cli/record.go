package cli

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/agents/checks"
	"aerie/internal/change"
	"aerie/internal/cli/client"
	"aerie/internal/platform/config"
)

func (p *program) explainCommand() *cobra.Command {
	cmd := command("explain", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		path, err := servicePath(args[0])
		if err != nil {
			return err
		}
		e, err := client.Get[change.Explanation](cmd.Context(), p.Client, "/v1/explain", url.Values{"path": {path}})
		return p.printResult(e, err, func() { p.table(explanation(e), "", nil) })
	})
	cmd.ValidArgsFunction = p.completePath
	return cmd
}

func explanation(e change.Explanation) (rows [][]string) {
	why := "no rule gives it a tier"
	if e.Tier == change.Deny {
		why = "policy"
	}
	if e.Barred != "" {
		why = "it " + e.Barred
	} else if e.Rule != "" {
		why = "the rule " + e.Rule
	}
	for _, row := range [][]string{
		{"path:", e.Path}, {"file:", e.File}, {"by way of:", strings.Join(e.Links, ", ")},
		{"tier:", string(e.Tier)}, {"because:", why}, {"preset:", e.Preset}, {"so:", e.Written()}, {"outside edit:", e.Edited()},
		{"commit:", map[bool]string{true: "never, since its root has commit: false"}[e.NoCommit]}, {"matches:", strings.Join(e.Matches, ", ")},
		{"hidden:", map[bool]string{true: "it is never read, listed or shown"}[e.Hidden]}, {"label:", e.Label},
		{"validate:", strings.Join(e.Validate, " ")}, {"verify:", strings.Join(e.Verify, " ")}, {"activate:", strings.Join(e.Activate, " ")},
		{"health:", strings.Join(e.Health, " ")}, {"free keys:", strings.Join(e.FreeKeys, ", ")}, {"writers:", strings.Join(e.Writers, ", ")},
	} {
		if row[1] != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

func (p *program) auditCommand() *cobra.Command {
	return commandGroup("audit", "its subcommand: verify", command("audit verify", cobra.NoArgs, func(cmd *cobra.Command, _ []string) error {
		result, err := client.Get[change.Audit](cmd.Context(), p.Client, "/v1/audit", nil)
		err = p.printResult(result, err, func() {
			if result.OK {
				p.printf("The record is intact: %d events, head %s", result.Events, cmp.Or(result.Head, "none"))
			}
			for _, note := range result.Notes {
				p.printf("Note: %s", note)
			}
		})
		if err == nil && !result.OK {
			return change.Errorf(change.ErrConflict, "the record has been tampered with: %s", strings.Join(result.Faults, "; ")).
				Hintf("compare it with git log and a backup, and find out who can write to the database")
		}
		return err
	}))
}

func (p *program) checkCommand() *cobra.Command {
	return command("check", cobra.MinimumNArgs(1), func(cmd *cobra.Command, args []string) error {
		settings, err := config.Load(p.Home, os.Environ())
		if errors.Is(err, change.ErrNotFound) { // It serves someone who has no home yet, too.
			settings, err = &config.Settings{}, nil
		}
		if err != nil {
			return err
		}
		result := checks.Scan{Findings: []checks.Finding{}}
		for _, written := range args {
			if err := result.Add(cmd.Context(), p.Home, settings, written); err != nil {
				return err
			}
		}
		if err := p.print(result, func() { p.showChecked(result) }); err != nil || len(result.Findings) == 0 {
			return err
		}
		return change.Errorf(change.ErrInvalid, "the checks found something").Hintf("read those lines; docs/reference/policy.md says what each check looks for")
	})
}

func (p *program) showChecked(result checks.Scan) {
	for _, f := range result.Findings {
		p.printf("%s (%s): %s", f.Level, f.Check, f.Message)
	}
	p.printf("Files checked: %d. Findings: %d.", result.Files, len(result.Findings))
}

package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/gate/history"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

// zone is the owner's time zone, in which WHEN is read, so that a time that is shown can be given back.
// It is the machine's for a user who cannot read the settings.
func (p *program) zone() *time.Location {
	settings, err := config.Load(p.Home, os.Environ())
	if err != nil {
		return time.Local
	}
	return settings.Location
}

// recordedPath is servicePath, except that a name which is not in the current folder is left for the service to find in the record.
func recordedPath(written string) (string, error) {
	if _, err := os.Lstat(written); err != nil && filepath.IsLocal(written) && !strings.HasPrefix(written, "~") && !strings.HasPrefix(written, "./") {
		return written, nil
	}
	return servicePath(written)
}

func (p *program) logCommand() *cobra.Command {
	var pg paging
	var since, search string
	cmd := command("log", cobra.MaximumNArgs(1), func(cmd *cobra.Command, args []string) error {
		written := cmp.Or(args...)
		path, err := recordedPath(written)
		if err != nil {
			return err
		}
		query := pg.query("path", path)
		query["since"], query["search"] = []string{since}, []string{search}
		page, err := client.Get[api.Events](cmd.Context(), p.Client, "/v1/events", query)
		if err == nil && len(page.Events) == 0 && path != written && written == filepath.Base(path) { // What is here only shares the name.
			query.Set("path", written)
			page, err = client.Get[api.Events](cmd.Context(), p.Client, "/v1/events", query)
		}
		return p.printResult(page, err, func() { p.table(eventRows(page, p.zone()), "Nothing is on record.", page.Next) })
	})
	cmd.ValidArgsFunction = p.completePath
	pg.flags(cmd)
	cmd.Flags().StringVar(&since, "since", "", "show only what happened from `WHEN` on")
	cmd.Flags().StringVar(&search, "search", "", "show only what has every word of `TEXT` in its title, reason, script or changed lines")
	return cmd
}

func eventRows(page api.Events, zone *time.Location) [][]string {
	rows := [][]string{{"EVENT", "TIME", "PROPOSAL", "WHAT", "WHO", "DETAIL"}}
	for _, e := range page.Events {
		proposal, detail := "-", e.Detail
		if e.Proposal != 0 {
			proposal = fmt.Sprint("#", e.Proposal)
		}
		if len(e.Files) > 0 {
			detail = text.Line(detail, 150) + " · " + e.FileNames()
		}
		if e.Type == change.EventProposed && e.Provenance.Conversation != 0 {
			detail += " · " + e.Provenance.String()
		}
		if e.Sequel() != "" {
			detail += " · " + e.Sequel()
		}
		rows = append(rows, []string{fmt.Sprint(e.Seq), e.At.In(zone).Format(minute), proposal, string(e.Type), e.Actor, detail})
	}
	return rows
}

func (p *program) blameCommand() *cobra.Command {
	cmd := command("blame", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) error {
		path, err := recordedPath(args[0])
		if err != nil {
			return err
		}
		blamed, err := client.Get[history.Blamed](cmd.Context(), p.Client, "/v1/blame", url.Values{"path": {path}})
		return p.printResult(blamed, err, func() { fmt.Fprint(p.out, text.Reveal(blamed.In(p.zone()))) })
	})
	cmd.ValidArgsFunction = p.completePath
	return cmd
}

func (p *program) rewindCommand() *cobra.Command {
	var body api.Rewind
	var conversation string
	oneWay := func(_ *cobra.Command, args []string) error {
		if (len(args) == 0) == (conversation == "") {
			return usage("rewind takes either WHEN, with any paths, or --conversation N")
		}
		return nil
	}
	cmd := command("rewind", oneWay, func(cmd *cobra.Command, args []string) (err error) {
		if conversation == "" {
			body.When, args = args[0], args[1:]
		} else if body.Conversation, err = parseID(conversation); err != nil {
			return err
		}
		for _, written := range args {
			if _, err := time.Parse("15:04", written); err == nil && len(body.Paths) == 0 { // A day and its time, left unquoted.
				body.When += " " + written
				continue
			}
			path, err := recordedPath(written)
			if err != nil {
				return err
			}
			body.Paths = append(body.Paths, path)
		}
		answer, err := client.Post[api.Answer](cmd.Context(), p.Client, "/v1/rewind", body)
		if err != nil {
			return err
		}
		return p.report(answer, true)
	})
	cmd.Flags().StringVarP(&body.Reason, "message", "m", "", "the `REASON`")
	cmd.Flags().StringVar(&conversation, "conversation", "", "take back only what the conversation behind proposal `N` changed")
	return cmd
}

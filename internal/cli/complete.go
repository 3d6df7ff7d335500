package cli

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/platform/config"
	"aerie/internal/server/api"
)

// completeID offers the proposals in one state, or in any if state is empty.
func (p *program) completeID(state change.State) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) == 0 {
			page, _ := client.Get[api.Proposals](cmd.Context(), p.Client, "/v1/proposals", url.Values{"state": {string(state)}})
			for _, pr := range page.Proposals {
				ids = append(ids, cobra.CompletionWithDesc(fmt.Sprint(pr.ID), text.Line(pr.Title, change.MaxTitle)))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// completePath offers the roots, and the files in a root that are not hidden.
func (p *program) completePath(cmd *cobra.Command, args []string, typed string) (paths []cobra.Completion, _ cobra.ShellCompDirective) {
	settings, err := config.Load(p.Home, os.Environ())
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	const most = 200
	directive := cobra.ShellCompDirectiveDefault
	for _, root := range settings.Roots {
		if strings.HasPrefix(root.Name, typed) {
			paths, directive = append(paths, root.Name+":"), cobra.ShellCompDirectiveNoSpace
		}
		rel, inRoot := strings.CutPrefix(typed, root.Name+":")
		if !inRoot {
			continue
		}
		dir, prefix := path.Split(rel)
		entries, _ := os.ReadDir(filepath.Join(root.Path, dir))
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), prefix) || len(paths) >= most {
				continue
			}
			name := root.Name + ":" + dir + entry.Name()
			if e, err := client.Get[change.Explanation](cmd.Context(), p.Client, "/v1/explain", url.Values{"path": {name}}); err != nil || e.Hidden || e.Barred != "" {
				continue
			}
			if entry.IsDir() {
				name, directive = name+"/", cobra.ShellCompDirectiveNoSpace
			}
			paths = append(paths, name)
		}
	}
	return paths, directive
}

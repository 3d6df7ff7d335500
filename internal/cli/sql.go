package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/cli/client"
	"aerie/internal/cli/rows"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/postgres"
	"aerie/internal/server/api"
)

func (p *program) sqlCommand() *cobra.Command {
	var asCSV bool
	cmd := command("sql", cobra.ExactArgs(1), func(cmd *cobra.Command, args []string) (err error) {
		if asCSV && p.json {
			return usage("--csv and --json cannot be used together")
		}
		query := args[0]
		if query == "-" {
			if query, err = p.readScript(query); err != nil {
				return err
			}
		}
		if !utf8.ValidString(query) { // JSON would replace the bytes unsaid
			return usage("the query is not UTF-8 text")
		}
		result, err := client.Post[postgres.Result](cmd.Context(), p.Client, "/v1/sql", api.Query{Query: query})
		if err != nil {
			return err
		}
		switch {
		case p.json:
			err = p.printJSON(result)
		case asCSV:
			_, err = fmt.Fprint(p.out, rows.CSV(result))
		default:
			_, err = fmt.Fprint(p.out, rows.Table(result))
		}
		if result.Truncated != "" {
			fmt.Fprintf(p.err, "warning: rows were left out: %s; narrow the query, or use aerie psql\n", text.Reveal(result.Truncated))
		}
		return err
	})
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print the rows as CSV")
	return cmd
}

func (p *program) psqlCommand() *cobra.Command {
	cmd := command("psql", nil, func(cmd *cobra.Command, args []string) error {
		args, err := p.takeHome(args)
		if err != nil {
			return err
		}
		login, err := client.Post[api.Psql](cmd.Context(), p.Client, "/v1/psql", nil)
		if err != nil {
			return err
		}
		// Such as PGSERVICE and PGHOSTADDR would send the password to another server.
		for _, entry := range os.Environ() {
			name, _, _ := strings.Cut(entry, "=")
			if strings.HasPrefix(name, "PG") && !slices.Contains([]string{"PGTZ", "PGDATESTYLE", "PGOPTIONS", "PGAPPNAME"}, name) {
				_ = os.Unsetenv(name) // It fails only for a name that cannot be set.
			}
		}
		if len(args) > 0 && args[0] == "--admin" {
			args = args[1:]
			if login.Env, err = p.adminLogin(cmd.Context()); err != nil {
				return err
			}
		}
		// Becoming psql leaves the terminal, the signals and the exit status to it.
		err = syscall.Exec(login.Program, append([]string{login.Program}, args...), append(os.Environ(), login.Env...))
		return change.Errorf(change.ErrUnavailable, "%s cannot be run: %v", login.Program, err).Hintf("install Postgres's client programs, and restart aerie serve")
	})
	cmd.DisableFlagParsing = true
	return cmd
}

// adminLogin returns the PG variables of the service's own login. It reads them from the home, since no token gets them.
func (p *program) adminLogin(ctx context.Context) ([]string, error) {
	settings, err := config.Load(p.Home, os.Environ())
	if err != nil {
		return nil, err
	}
	url, err := settings.Database.URL.Reveal(ctx, p.Home, "database.url")
	if err != nil {
		return nil, err
	}
	if url = cmp.Or(url, postgres.RunningURL(p.Home.Path("postgres"))); url == "" {
		return nil, change.Errorf(change.ErrUnavailable, "this home names no database, and runs none").Hintf("run it on the service's machine, with the service's AERIE_DATABASE__URL if it has one")
	}
	conn, err := postgres.Attach(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	return slices.DeleteFunc(postgres.ClientEnv(conn.Config()), func(entry string) bool { return !strings.HasPrefix(entry, "PG") }), nil
}

// takeHome acts on --home for a command that parses no flags, and returns the other arguments.
func (p *program) takeHome(args []string) (rest []string, err error) {
	for i := 0; i < len(args); i++ {
		flag, dir, joined := strings.Cut(args[i], "=")
		if flag != "--home" {
			rest = append(rest, args[i])
			continue
		}
		if !joined {
			if i++; i == len(args) {
				return nil, usage("flag needs an argument: --home")
			}
			dir = args[i]
		}
		if p.Home, err = homedir.Find(dir); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

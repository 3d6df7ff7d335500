package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"aerie/internal/cli/client"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

// patience only ends a test that would otherwise hang.
const patience = time.Minute

type besidePostgres struct{ m *testing.M }

func (b besidePostgres) Run() int { return pgtest.Main(b.m) }

func TestMain(m *testing.M) {
	testscript.Main(besidePostgres{m}, map[string]func(){"aerie": func() { os.Exit(Main()) }})
}

// TestTranscripts runs each script in a HOME of its own, with an empty database.
// Beside testscript's commands, a script has those in the table below.
func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			database := pgtest.Migrated
			if _, err := os.Stat(filepath.Join(env.WorkDir, "empty-database")); err == nil {
				database = pgtest.Database
			}
			for name, value := range map[string]string{
				"HOME": env.WorkDir, "AERIE_LISTEN": "127.0.0.1:0", "AERIE_DATABASE__URL": database(t),
				"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": filepath.Join(os.Getenv("HOME"), ".gitconfig"),
				"GORACE": os.Getenv("GORACE"), "SAMPLE": filepath.Join(env.WorkDir, ".aerie", "sample"),
				"ESC": "\x1b", "CSI": "\u009b", "BEL": "\a", "RLO": "\u202e",
			} {
				env.Setenv(name, value)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"ready": plain(ready), "hook": plain(callHook), "exits": plain(exits), "field": plain(field), "snapshot": plain(snapshot), "fill": plain(fill),
			"sql": plain(func(ts *testscript.TestScript, args []string) {
				pgtest.Exec(t, ts.Getenv("AERIE_DATABASE__URL"), args...)
			}),
			// database up|down lets connections in, or ends them all and lets none in.
			"database": plain(func(ts *testscript.TestScript, args []string) {
				u, err := url.Parse(ts.Getenv("AERIE_DATABASE__URL"))
				ts.Check(err)
				name := u.Path[1:]
				u.Path = "/" + postgres.DatabaseName
				pgtest.Exec(t, u.String(), fmt.Sprintf("ALTER DATABASE %s ALLOW_CONNECTIONS %t", name, args[0] == "up"))
				if args[0] == "down" {
					pgtest.Exec(t, u.String(), "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '"+name+"'")
				}
			}),
		},
	})
}

func plain(run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		run(ts, args)
	}
}

func eventually(done func() bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return poll.Until(ctx, done)
}

// ready waits until the service that was started in the background answers.
func ready(ts *testscript.TestScript, _ []string) {
	ts.Check(eventually(func() bool {
		_, err := os.Stat(filepath.Join(ts.Getenv("HOME"), ".aerie", "serve.url"))
		return err == nil && ts.Exec("aerie", "list") == nil
	}))
}

// exits STATUS PROGRAM ARGS... is exec for a failure, which must also name a next step.
func exits(ts *testscript.TestScript, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
	if said := "\n" + ts.ReadFile("stderr"); !strings.Contains(said, "\naerie: ") || !strings.Contains(said, "\nhint: ") {
		ts.Fatalf("the failure lacks its cause or its hint")
	}
}

// field NAME VARIABLE takes a string from the one JSON object that was just printed.
func field(ts *testscript.TestScript, args []string) {
	var object map[string]json.RawMessage
	var value string
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &object))
	ts.Check(json.Unmarshal(object[args[0]], &value))
	ts.Setenv(args[1], value)
}

// snapshot FILE DIR... writes down every name, mode, time and byte under the folders, .git aside.
func snapshot(ts *testscript.TestScript, args []string) {
	var all strings.Builder
	for _, dir := range args[1:] {
		ts.Check(filepath.Walk(ts.MkAbs(dir), func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Name() == ".git" {
				fmt.Fprintln(&all, path)
				return fs.SkipDir
			}
			if err == nil && info.IsDir() {
				fmt.Fprintln(&all, path, info.Mode())
			} else if err == nil {
				fmt.Fprintf(&all, "%s %s %s %q\n", path, info.Mode(), info.ModTime(), ts.ReadFile(path))
			}
			return err
		}))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(all.String()), 0o600))
}

// fill FILE COUNT TEXT writes TEXT, which has Go's escapes, COUNT times.
func fill(ts *testscript.TestScript, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	unit, err := strconv.Unquote(`"` + args[2] + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Repeat(unit, count)), 0o600))
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks a summary, or an example of itself", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			_, line, _ = strings.Cut(line, "aerie ")
			line, _, _ = strings.Cut(line, " | ")
			var words []string
			for i, part := range strings.Split(line, "'") {
				if i%2 == 1 {
					words = append(words, part)
				} else {
					words = append(words, strings.Fields(part)...)
				}
			}
			found, rest, err := (&program{Client: &client.Client{}}).root().Find(words)
			if err == nil {
				err = errors.Join(found.ParseFlags(rest), found.ValidateArgs(found.Flags().Args()), found.ValidateRequiredFlags(), found.ValidateFlagGroups())
			}
			if err != nil {
				t.Errorf("the example %q: %v", line, err)
			}
		}
		for _, child := range cmd.Commands() {
			if cmd.Name() != "completion" { // cobra writes the help for each shell
				visit(child)
			}
		}
	}
	visit((&program{Client: &client.Client{}}).root())
}

func TestJSONIsExactAndCannotDriveATerminal(t *testing.T) {
	const title = "\x1b[2J \u009b2J \x7f \u202e \U000e0041 \\u001b <é> 👍"
	var out strings.Builder
	if err := (&program{out: &out}).printJSON(title); err != nil {
		t.Fatal(err)
	}
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != title {
		t.Errorf("decoded %q, %v; want %q", back, err, title)
	}
	if strings.ContainsAny(out.String(), "\x1b\u009b\x7f\u202e\U000e0041") || !strings.HasSuffix(out.String(), "<é> 👍\"\n") {
		t.Errorf("printed %q; want controls escaped, and nothing else", out.String())
	}
}

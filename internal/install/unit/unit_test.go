package unit

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"howett.net/plist"

	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/process"
)

var update = flag.Bool("update", false, "rewrite the units in deploy/")

func written(t *testing.T, u Unit) string {
	t.Helper()
	content, err := u.Text()
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestDeployHoldsWhatInstallWrites(t *testing.T) {
	const program, path = "/usr/local/bin/aerie", "/usr/local/bin:/usr/bin:/bin"
	for name, u := range map[string]Unit{
		"local.aerie.plist": {Kind: Launchd, Program: program, Home: "/Users/you/.aerie", Path: "/opt/homebrew/bin:" + path},
		"aerie.service": {Kind: SystemdSystem, Program: program, Home: "/var/lib/aerie/.aerie", Path: path,
			Account: "aerie", Writable: []string{"/srv/aerie-share", "/srv/hermes", "/var/lib/aerie"}},
	} {
		file, want := filepath.Join("../../../deploy", name), written(t, u)
		if *update {
			if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile(file)
		if string(got) != want {
			t.Errorf("deploy/%s has drifted; run go test ./internal/install/unit -update", name)
		}
	}
}

const odd = `a b%h&<"é'$HOME\n`

func TestLaunchdReadsOddPathsBack(t *testing.T) {
	u := Unit{Kind: Launchd, Program: "/" + odd + "/aerie", Home: "/home/" + odd, Path: "/" + odd + ":/bin"}
	var got struct {
		ProgramArguments     []string
		EnvironmentVariables struct {
			Home homedir.Home `plist:"AERIE_HOME"`
			PATH string
		}
	}
	if _, err := plist.Unmarshal([]byte(written(t, u)), &got); err != nil {
		t.Fatal(err)
	}
	if env := got.EnvironmentVariables; !slices.Equal(got.ProgramArguments, []string{u.Program, "serve"}) || env.Home != u.Home || env.PATH != u.Path {
		t.Errorf("read %+v from %+v", got, u)
	}
}

func TestSystemdGetsOddPathsEscaped(t *testing.T) {
	const escaped = `a b%%h&<\"é'$HOME\\n`
	got := written(t, Unit{Kind: SystemdSystem, Program: "/" + odd, Home: "/" + odd, Writable: []string{"/" + odd}})
	for _, line := range []string{
		`Environment="AERIE_HOME=/` + escaped + `"`, `ReadWritePaths="-/` + escaped + `"`,
		`ExecStart=/bin/sh -c 'exec "$$0" "$$@"' "/a b%%h&<\"é'$$HOME\\n" serve`,
	} {
		if !strings.Contains(got, "\n"+line+"\n") {
			t.Errorf("%s is missing from:\n%s", line, got)
		}
	}
	if _, err := (Unit{Kind: SystemdUser, Home: "/a\nUser=root"}).Text(); err == nil {
		t.Error("a line break was written into a unit")
	}
}

func TestAShellReadsAWordBack(t *testing.T) {
	if out, err := exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+process.Quote(odd)).Output(); err != nil || string(out) != odd {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestASystemUnitMayWriteWhereAerieDoes(t *testing.T) {
	s, err := config.Parse("/acct/.aerie", `
share: /data/share
roots: [{name: a, path: /data/a}, {name: b, path: /data/a-b}, {name: c, path: /acct/notes}]
status: {path: /data/context/status.md}
executor: {isolation: {dir: /data/trees}, repos: [{name: app, path: /data/app}]}
`, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"/acct", "/data/a", "/data/a-b", "/data/app", "/data/context", "/data/share", "/data/trees"}
	if got := writable("/acct", "/acct/.aerie", s); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

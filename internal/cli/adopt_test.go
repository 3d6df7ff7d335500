package cli

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func TestInitOffersTheLocalDatabase(t *testing.T) {
	t.Parallel()
	// The test server's first database is named personal_os, and no other test uses its public.
	server, err := url.Parse(pgtest.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	other := server.String()
	server.Path = "/" + postgres.DatabaseName
	password, _ := server.User.Password()
	pgtest.Exec(t, server.String(), "DROP TABLE IF EXISTS diary", "CREATE TABLE diary AS SELECT 'dear' AS entry")
	adopted := func() bool {
		return pgtest.Query(t, server.String(), "SELECT tableowner FROM pg_tables WHERE tablename = 'diary'") == "personal_os_sql"
	}
	var home string
	run := func(env []string, answer, want string, args ...string) (settings string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "aerie", args...)
		cmd.Env, cmd.Stdin = append(append(os.Environ(), "AERIE_HOME="+home), env...), strings.NewReader(answer)
		out, err := cmd.CombinedOutput()
		written, _ := os.ReadFile(filepath.Join(home, "aerie.yaml"))
		if (err != nil) != strings.HasPrefix(want, "aerie: ") || !strings.Contains(string(out), want) || strings.Contains(string(out)+string(written), password) {
			t.Fatalf("%v: want %q and no password in:\n%s\n%s", err, want, out, written)
		}
		return string(written)
	}
	here := []string{"PGHOST=" + server.Query().Get("host"), "PGPORT=" + server.Query().Get("port"), "PGUSER=" + server.User.Username(), "PGPASSWORD=" + password}
	nowhere := []string{"PGHOST=" + t.TempDir()}
	initHome := func(env []string, answer, want string, flags ...string) string {
		t.Helper()
		home = t.TempDir()
		return run(env, answer, want, append([]string{"init", "--preset", "personal-os"}, flags...)...)
	}

	for _, settings := range []string{
		initHome(here, "", "nothing in the database was changed.\nThis home uses a private Postgres"),
		initHome(here, "yes, but\n", `ALTER TABLE public.diary OWNER TO "personal_os_sql";`),
		initHome(here, "yes\n", "This home uses a private Postgres", "--no-database"),
		initHome(nowhere, "yes\n", "No database was adopted"),
	} {
		if adopted() || strings.Contains(settings, "\ndatabase:") {
			t.Fatalf("the database was taken without a yes:\n%s", settings)
		}
	}
	if settings := initHome(nowhere, "", "aerie: the database absent", "--database", strings.Replace(server.String(), "/personal_os", "/absent", 1)); settings != "" {
		t.Errorf("a wrong --database left settings:\n%s", settings)
	}

	initHome(here, "yes\n", "Adopted the database personal_os")
	if info, err := os.Stat(filepath.Join(home, "database.url")); err != nil || info.Mode().Perm() != 0o600 || !adopted() {
		t.Fatalf("want it adopted, and its address in a closed file: %v, %v", info, err)
	}
	run(nowhere, "", "adopted already", "adopt") // the settings need no PG variable

	if settings := initHome(append(nowhere, "MINE="+other), "", `"adopted":true`, "--database", "env:MINE", "--yes", "--json"); !strings.Contains(settings, `url: "env:MINE"`) {
		t.Errorf("the reference was not kept:\n%s", settings)
	}
}

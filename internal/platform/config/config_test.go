package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"aerie/internal/change"
	_ "aerie/internal/chat/systems"
	zulipbot "aerie/internal/chat/zulip"
	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
)

const (
	roots = "roots: [{name: os, path: ~/os}]\n"
	zulip = "chat:\n  zulip:\n    site: chat.example.test/api/v1/\n    email: bot@example.test\n    key: env:ZULIP_KEY\n    channels: '#eagle'\n"
)

func zulipOf(s *config.Settings) *zulipbot.Settings {
	return s.Chat.Server("zulip").(*zulipbot.Settings)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHome makes a folder that is both Aerie's home and the user's.
func newHome(t *testing.T) homedir.Home {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", dir)
	return homedir.Home(dir)
}

func load(t *testing.T, home homedir.Home, source string, environ ...string) (*config.Settings, error) {
	t.Helper()
	must(t, os.WriteFile(home.Settings(), []byte(source), 0o600))
	return config.Load(home, environ)
}

func TestDefaults(t *testing.T) {
	home := newHome(t)
	if _, err := config.Load(home, nil); !errors.Is(err, change.ErrNotFound) || !strings.Contains(change.Hint(err), "aerie init") {
		t.Errorf("a missing file gives %v", err)
	}
	s, err := load(t, home, "---\n"+roots+"rules:\nchat:\nexpire_after:\n---\n# nothing more\n")
	must(t, err)
	want := &config.Settings{Listen: "127.0.0.1:7421", ExpireAfter: 72 * time.Hour, Location: time.Local, Roots: []config.Root{{Name: "os", Path: home.Path("os")}}}
	want.Schema = config.Schema{Migrations: "os:migrations", Page: "vault:wiki/personal-os-schema.md", Timeout: time.Minute}
	want.Memory = config.Memory{Backend: "off", SummaryTokens: 1000, CuriositySteps: 12, Hindsight: config.Hindsight{
		APIURL: "http://localhost:8888", AgentName: "eagle", AutoRecall: new(true), AutoRetain: new(true),
		RetainMode: "full-session", RetainEveryNTurns: 3, RecallBudget: "mid", RecallMaxTokens: 1024,
	}}
	want.Executor = config.Executor{Parallel: 4, Attempts: 3, Timeout: 30 * time.Minute, Isolation: config.Isolation{Mode: "worktree", Merge: "patch", Dir: string(home) + "-worktrees"}}
	want.Status.Path = home.Path("status.md")
	want.Backup = config.Backup{Dir: home.Path("backups"), Keep: 11}
	if !reflect.DeepEqual(s, want) || !s.MayApproveLocally() {
		t.Errorf("got %+v\nwant %+v", s, want)
	}
}

func TestFalseSpacingIsNamed(t *testing.T) {
	home := newHome(t)
	for source, want := range map[string]string{
		"roots:\n\u00a0\u00a0- name: os\n":          "line 2: there is a no-break space",
		"roots:\n  - name:\u00a0os\n    path: os\n": "line 2: there is a no-break space",
		"roots:\n\t- name: os\n":                    "line 2: there is a tab",
	} {
		if _, err := load(t, home, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}

func TestHoweverItWasSaved(t *testing.T) {
	home := newHome(t)
	must(t, os.Symlink("real", home.Path("os")))
	source := roots + zulip + `    approvers: [12, "13"]
expire_after: 3d
timezone: Europe/Berlin
rules:
  - &soul {match: "os:SOUL.md", tier: free, auto: yes, label: é, watch: off, verify: []}
  - match: "os:./wiki/"
    tier: deny
    except: os:wiki/schema.md
    writers: ingest
    verify: [lint, "{}"]
  - <<: *soul
    match: "os:USER.md"
`
	soul := change.Rule{Root: "os", Glob: "SOUL.md", Tier: change.Free, Auto: new(true), Label: new("é"), Watch: change.WatchOff, Verify: []string{}}
	user := soul
	user.Glob = "USER.md"
	rules := []change.Rule{soul, {Root: "os", Glob: "wiki/**", Tier: change.Deny, Except: []string{"wiki/schema.md"}, Writers: []string{"ingest"}, Verify: []string{"lint", "{}"}}, user}
	chat := &zulipbot.Settings{Site: "https://chat.example.test", Email: "bot@example.test", Key: "env:ZULIP_KEY", Approvers: []int64{12, 13}, Channels: config.Names{"eagle"}}
	crlf := strings.ReplaceAll(source, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	must(t, err)
	for name, saved := range map[string]string{"LF": source, "CRLF": crlf, "BOM": "\uFEFF" + source, "UTF-16": utf16} {
		t.Run(name, func(t *testing.T) {
			s, err := load(t, home, saved, "AERIE_LISTEN=:1")
			must(t, err)
			var got []change.Rule
			for _, r := range s.Rules {
				got = append(got, r.Rule())
			}
			if !reflect.DeepEqual(got, rules) || !reflect.DeepEqual(zulipOf(s), chat) || s.Roots[0].Path != home.Path("real") ||
				s.ExpireAfter != 72*time.Hour || s.Location.String() != "Europe/Berlin" || s.MayApproveLocally() {
				t.Errorf("got %+v with %+v", s, zulipOf(s))
			}
			if b, _ := os.ReadFile(home.Settings()); string(b) != saved {
				t.Error("loading rewrote the file")
			}
		})
	}
}

func TestMistakesAreNamed(t *testing.T) {
	home := newHome(t)
	rule := func(keys string) string { return roots + "rules:\n  - match: os:a\n    " + keys + "\n" }
	for source, want := range map[string]string{
		"":                                          "roots is missing",
		"- a\n":                                     "line 1",
		roots + "lisen: a\n":                        "line 2: lisen is not a setting; here you can use listen, ",
		roots + "chats:\n\n  zulip: {}\n":           "line 2: chats is not a setting",
		roots + "chat:\n  slack:\n    - a\n":        "line 3: chat.slack is not a setting; here you can use zulip",
		roots + "extra:\n":                          "line 2: extra is not a setting",
		roots + "database.url: a\n":                 "line 2: database.url is not a setting; write each part",
		roots + "expire_after: 30\n":                "line 2: expire_after must be a length of time with its unit",
		roots + "expire_after: -1h\n":               "expire_after must be",
		roots + "timezone: Berlin\n":                `line 2: timezone "Berlin" is not a zone`,
		roots + "listen: localhost\n":               "line 2: listen must be a host and a port",
		roots + "listen: 7421\n":                    "line 2: listen must be",
		roots + "listen: localhost:74210\n":         "line 2: listen must be a host and a port",
		roots + "local_approvals: maybe\n":          "must be true or false",
		roots + roots:                               "line 2: not valid YAML",
		roots + "---\nrules: []\n":                  "line 3: a second document",
		roots + "# caf\xe9\n":                       "is not UTF-8",
		roots + "rules:\n  match: os:a\n":           "line 2: rules must be a list",
		roots + "rules: [{match: 'vault:a'}]":       "must start with the name of a root",
		roots + "rules: [{match: 'os:../a'}]":       "is not a pattern inside the root",
		roots + "rules: [{match: 'os:[a'}]":         "is not a pattern inside the root",
		roots + zulip:                               "chat.zulip.approvers is missing",
		roots + zulip + "    approvers: [ana]\n":    "line 8: chat.zulip.approvers[0] must be a whole number",
		roots + zulip + "    approvers: [0123]\n":   "line 8: a number that starts with 0",
		rule("teir: deny"):                          "line 4: rules[0].teir is not a setting; here you can use match, tier, ",
		rule("tier: denied"):                        "line 4: rules[0].tier is \"denied\"",
		rule("tier:"):                               "line 4: rules[0].tier is empty",
		rule("label: 2026"):                         "line 4: rules[0].label must be text",
		rule("verify: make test"):                   "line 4: rules[0].verify must be a list",
		rule("activate: restart"):                   "rules[0].activate must be the word launchd",
		rule("free_keys: [a.*]"):                    "is not a path of keys",
		rule("watch: true"):                         "line 4: rules[0].watch must be",
		rule("tier: deny\n    auto: true"):          "line 5: rules[0].auto needs tier: free",
		"roots: [{name: a, path: ~}]":               "a lone ~ needs quotes",
		"roots: [{name: a, path: a}, {name: a}]":    `roots[1].name "a" is used twice`,
		"roots: [{name: 'a:b', path: a}]":           "roots[0].name must be a word",
		"roots:\n  - name: a\n    dir: somewhere\n": "line 3: roots[0].dir is not a setting",
	} {
		_, err := load(t, home, source)
		if !errors.Is(err, change.ErrInvalid) || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), home.Settings()) {
			t.Errorf("%q:\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestVariablesOverride(t *testing.T) {
	home := newHome(t)
	source := roots + "listen: localhost:1\nexpire_after: 1h\ndatabase: {url: old}\n" + zulip
	s, err := load(t, home, source, "AERIE_DATABASE__URL=postgres:///a?b=c", "AERIE_EXPIRE_AFTER=30m", "AERIE_LISTEN=",
		"AERIE_LOCAL_APPROVALS=true", "AERIE_CHAT__ZULIP__APPROVERS=7, 0123", "AERIE_HOME=/a", "AERIE_TOKEN=a", "TIMEZONE=nowhere")
	must(t, err)
	if s.Database.URL != "postgres:///a?b=c" || s.ExpireAfter != 30*time.Minute || s.Listen != "localhost:1" || !s.MayApproveLocally() ||
		!slices.Equal(zulipOf(s).Approvers, []int64{7, 123}) || zulipOf(s).Email != "bot@example.test" {
		t.Errorf("got %+v with %+v", s, zulipOf(s))
	}
	for variable, want := range map[string]string{
		"AERIE_EXPIRE_AFTER=30":  "AERIE_EXPIRE_AFTER: expire_after must be",
		"AERIE_DATABASE__ULR=a":  "AERIE_DATABASE__ULR: database.ulr is not a setting",
		"AERIE_DATABSE__URL=a":   "AERIE_DATABSE__URL: databse is not a setting",
		"AERIE_TIMEZONE=nowhere": "AERIE_TIMEZONE: timezone ",
	} {
		if _, err := load(t, home, roots+"expire_after: 1h\n", variable); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", variable, err, want)
		}
	}
}

func TestNoErrorHoldsASecret(t *testing.T) {
	const secret = "opensesame"
	home := newHome(t)
	for _, shape := range []string{
		"database: %s", "database: [%s]", "database: {url: [%s]}", "database: {url: {%s: a}}", "database: {ulr: %s}",
		"database: {ulr:postgres://ana:%s@localhost/db}", "database:\n  url:%s", "chat: {zulip: {key:%s}}",
		"database: {url: \"%s}", "database: {url: *%s}", "database:\n  url: @%s", "database:\n  url: |%s", "database:\n  url: !!int %s\n  a: 1",
		"database:\n  url: a: %s", "chat: {zulip: {key: %s, site: 'https://ana:%[1]s@example.test'}}",
	} {
		_, err := load(t, home, roots+fmt.Sprintf(shape, secret))
		if err == nil || strings.Contains(err.Error()+change.Hint(err), secret) {
			t.Errorf("%q gives %v", shape, err)
		}
	}
	if printed := fmt.Sprintf("%v %+[1]v %#[1]v %[1]q", config.Database{URL: secret}); strings.Contains(printed, secret) {
		t.Errorf("a secret prints: %s", printed)
	}
}

func TestReveal(t *testing.T) {
	home := newHome(t)
	t.Setenv("FULL", "value\n")
	t.Setenv("EMPTY", "")
	must(t, os.WriteFile(home.Path("key"), []byte("\uFEFFvalue\r\nlogin: ana\r\n"), 0o600))
	for _, s := range []config.Secret{"value", "env:FULL", "file:key", "file:~/key", "cmd:echo value; echo more; echo noise >&2"} {
		if got, err := s.Reveal(t.Context(), home, "chat.zulip.key"); got != "value" || err != nil {
			t.Errorf("%s gives %q, %v", string(s), got, err)
		}
	}
	for s, want := range map[config.Secret]string{
		"env:EMPTY":                              "the variable EMPTY: it is empty or not set",
		"file:missing":                           "its file: open " + home.Path("missing") + ": no such file or directory",
		"cmd:echo value; echo value >&2; exit 1": "its command: exit status 1",
	} {
		got, err := s.Reveal(t.Context(), home, "chat.zulip.key")
		if got != "" || err == nil || err.Error() != "chat.zulip.key cannot be read from "+want {
			t.Errorf("%s gives %q, %v", string(s), got, err)
		}
	}
}

func TestLooselyWrittenValues(t *testing.T) {
	home := newHome(t)
	for _, label := range []string{"2026-01-01", "12e4", "08", "10:30"} {
		s, err := load(t, home, "%YAML 1.2\n---\n"+roots+"rules: [{match:os:a,tier:free,auto:true, label: "+label+"}]\n")
		must(t, err)
		want := change.Rule{Root: "os", Glob: "a", Tier: change.Free, Auto: new(true), Label: &label}
		if got := s.Rules[0].Rule(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v", label, got)
		}
	}
}

func TestALoneDashInACommand(t *testing.T) {
	s, err := load(t, newHome(t), roots+"model: {provider: command, command: [é, -, - , '[-]', -]}\n")
	must(t, err)
	if want := (config.Command{"é", "-", "-", "[-]", "-"}); !slices.Equal(s.Model.Command, want) {
		t.Errorf("got %q", s.Model.Command)
	}
}

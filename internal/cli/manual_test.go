package cli

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"aerie/internal/cli/client"
	"aerie/internal/platform/config"
)

const repository = "../.."

var update = flag.Bool("update", false, "rewrite the generated files in docs/reference")

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(repository, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestCommandsPage(t *testing.T) {
	checkGenerated(t, "docs/reference/commands.md", commandsPage((&program{Client: &client.Client{}}).root()))
}

func TestSchemaFile(t *testing.T) {
	checkGenerated(t, "docs/reference/aerie.schema.json", config.JSONSchema()+"\n")
}

// checkGenerated fails unless the file holds what the code makes now. With -update it writes that first.
func checkGenerated(t *testing.T, name, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(filepath.Join(repository, name), []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if readPage(t, name) != want {
		t.Errorf("%s is stale; rewrite it: go test ./internal/cli -run %s -update", name, t.Name())
	}
}

func commandsPage(root *cobra.Command) string {
	var index, body strings.Builder
	for _, group := range root.Groups() {
		title := strings.TrimSuffix(group.Title, ":")
		fmt.Fprintf(&body, "\n## %s\n", title)
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				links = append(links, fmt.Sprintf("[%s](#%s)", cmd.Name(), anchor(cmd.CommandPath())))
				describeCommand(&body, cmd)
			}
		}
		fmt.Fprintf(&index, "| %s | %s |\n", title, strings.Join(links, ", "))
	}
	return "<!-- Generated from the commands' help: go test ./internal/cli -run TestCommandsPage -update -->\n\n# Commands\n\n" +
		root.Long + "\n\nThe exit status is 0 when done, 1 when refused or failed, and 2 for bad usage. `aerie completion --help` sets up your shell.\n" +
		"Every command takes these flags:\n\n```\n" + root.PersistentFlags().FlagUsages() + "```\n\n| For | Commands |\n|---|---|\n" + index.String() + body.String()
}

func describeCommand(page *strings.Builder, cmd *cobra.Command) {
	about := cmd.Long
	if about == "" {
		about = cmd.Short + "."
	}
	fmt.Fprintf(page, "\n### %s\n\n%s\n\n```\n%s %s\n", cmd.CommandPath(), strings.ReplaceAll(about, "<", `\<`), cmd.Parent().CommandPath(), cmd.Use)
	fmt.Fprintf(page, "%s\nExamples:\n%s\n```\n", cmd.LocalFlags().FlagUsages(), cmd.Example)
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			describeCommand(page, child)
		}
	}
}

func TestSettingsPageNamesEveryKey(t *testing.T) {
	page := readPage(t, "docs/reference/settings.md")
	keys := settingKeys(reflect.TypeFor[config.Settings](), "")
	for _, key := range keys {
		if !regexp.MustCompile("`" + regexp.QuoteMeta(key) + "[`:]").MatchString(page) {
			t.Errorf("docs/reference/settings.md lacks `%s`", key)
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([^|:]+)` \\|").FindAllStringSubmatch(page, -1) {
		for key := range strings.SplitSeq(row[1], "`, `") {
			if !slices.Contains(keys, key) {
				t.Errorf("docs/reference/settings.md has `%s`, which is no setting", key)
			}
		}
	}
}

// settingKeys lists the keys that hold a value, as in executor.repos[].name.
func settingKeys(section reflect.Type, prefix string) (keys []string) {
	for _, field := range config.KeysOf(section) {
		name, inner := field.Name, field.Type
		if inner.Kind() == reflect.Slice && inner.Elem().Kind() == reflect.Struct {
			name, inner = name+"[]", inner.Elem()
		} else if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			keys = append(keys, settingKeys(inner, prefix+name+".")...)
		} else {
			keys = append(keys, prefix+name)
		}
	}
	return keys
}

var (
	fenced      = regexp.MustCompile("(?ms)^```.*?^```$")
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	link        = regexp.MustCompile(`(?:\]\(|<img src=")([^):"]+)[)"]`)
	mention     = regexp.MustCompile(`\bdocs/(?:[a-z-]+/)*[a-z-]+\.md(#[a-z0-9_-]+)?`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchor is the name that GitHub gives a heading.
func anchor(title string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func TestEveryLinkToTheManualResolves(t *testing.T) {
	files := os.DirFS(repository)
	resolve := func(from, target string) {
		name, section, _ := strings.Cut(target, "#")
		if _, err := fs.Stat(files, name); err != nil {
			t.Errorf("%s points to %s, which does not exist", from, name)
			return
		}
		if section != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(fenced.ReplaceAllString(readPage(t, name), ""), -1),
			func(h []string) bool { return anchor(h[1]) == section }) {
			t.Errorf("%s points to %s, which has no such heading", from, target)
		}
	}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		source := readPage(t, name)
		if strings.Contains(source, "docs/") && !strings.ContainsRune(source, 0) { // not a built program
			for _, target := range mention.FindAllString(source, -1) {
				resolve(name, target)
			}
		}
		if name == "README.md" || strings.HasPrefix(name, "docs/") && path.Ext(name) == ".md" {
			for _, found := range link.FindAllStringSubmatch(fenced.ReplaceAllString(source, ""), -1) {
				if strings.HasPrefix(found[1], "#") {
					resolve(name, name+found[1])
				} else {
					resolve(name, path.Join(path.Dir(name), found[1]))
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

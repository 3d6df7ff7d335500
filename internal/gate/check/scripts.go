package check

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/process"
)

// parsers has the command that reads a script, which stands at {}, and runs none of it.
var parsers = map[string][]string{
	"node":    {"node", "--check", "{}"},
	"python3": {"python3", "-I", "-S", "-c", "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')", "{}"},
	"sh":      {"sh", "-n", "{}"}, "bash": {"bash", "-O", "extglob", "-n", "{}"}, "zsh": {"zsh", "-f", "-n", "{}"},
}

var (
	languages = map[string]string{".js": "node", ".mjs": "node", ".cjs": "node", ".py": "python3", ".sh": "bash", ".bash": "bash", ".zsh": "zsh"}
	shebang   = text.LazyRegexp(`\A#!\s*\S*/(?:env\s+(?:-\S+\s+)*)?(\S+)`)
)

// parserOf goes by a script's first line if that names a program, and else by its name. It returns nil where that parser is not installed.
func parserOf(f change.FileChange) []string {
	language := languages[strings.ToLower(filepath.Ext(f.Path.File))]
	if m := shebang().FindStringSubmatch(f.After.Text); m != nil {
		language = cmp.Or(map[string]string{"python": "python3"}[m[1]], m[1])
	}
	if parsers[language] == nil || !f.After.Exists {
		return nil
	}
	if _, err := exec.LookPath(language); err != nil {
		return nil
	}
	return parsers[language]
}

// Scripts makes the check that has JavaScript, Python and shell read by their own parsers, where a rule sets no command of its own.
// In a skill it only warns, since that may be written for a later version of its language than this machine has.
func Scripts(runner *process.Runner) func(context.Context, change.Subject) change.Report {
	const mostParsed = 50
	return func(ctx context.Context, s change.Subject) change.Report {
		if len(s.Verdict.Validate)+len(s.Verdict.Verify) > 0 || s.Before.Text == s.After.Text {
			return change.Report{}
		}
		s.Verdict.Validate = parserOf(s.FileChange)
		if s.Verdict.Validate == nil || scriptsAmong(s.All[:max(change.IndexOf(s.All, s.Path.File), 0)]) >= mostParsed {
			return change.Report{}
		}
		fault := parse(ctx, runner, s, s.After.Text)
		level, verb := change.LevelError, "would not parse"
		switch {
		case !saidNo(fault):
			return change.Report{}
		case s.Before.Exists && saidNo(parse(ctx, runner, s, s.Before.Text)):
			level, verb = change.LevelNote, "already did not parse"
		case strings.Contains(s.Path.File, "skills/"):
			level = change.LevelWarning
		}
		return change.Report{Findings: one(level, "script", "%s %s: %s", s.Path.Name, verb, text.Line(withoutStack().ReplaceAllString(fault.Error(), ""), 400))}
	}
}

// withoutStack matches the lines in which Node says where in itself it was.
var withoutStack = text.LazyRegexp(`(?m)^\s+at .*$|^Node\.js v.*$`)

func scriptsAmong(files []change.FileChange) (count int) {
	for _, f := range files {
		if languages[filepath.Ext(f.Path.File)] != "" {
			count++
		}
	}
	return count
}

// parse tries JavaScript as each kind of module, since the copy lacks the package.json that says which it is.
func parse(ctx context.Context, runner *process.Runner, s change.Subject, content string) error {
	name := filepath.Base(s.Path.File)
	if s.Verdict.Validate[0] != "node" || strings.HasSuffix(name, ".mjs") || strings.HasSuffix(name, ".cjs") {
		return validate(ctx, runner, s, name, content)
	}
	name = strings.TrimSuffix(name, ".js")
	asScript := validate(ctx, runner, s, name+".cjs", content)
	if !saidNo(asScript) {
		return asScript
	}
	asModule := validate(ctx, runner, s, name+".mjs", content)
	if asModule == nil || strings.Contains(asScript.Error(), "module") {
		return asModule
	}
	return asScript
}

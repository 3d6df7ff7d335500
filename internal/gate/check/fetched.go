package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"aerie/internal/change/text"
)

const fetchesAndRuns = "has something fetched and run that this card cannot show"

var (
	address = text.LazyRegexp(`https?://[^\s)>"'\x60\]]+`)
	// runnable matches the address of a program or a script, and that of a site where anyone can paste one.
	runnable = text.LazyRegexp(`\.(?:sh|py|js|ps1|bat|command|exe|msi|dmg|pkg|zip|rar|7z|appimage|bin|run|jar)(?:[?#].*)?$|//(?:[\w.]+\.)?(?:pastebin\.com|glot\.io|rentry\.(?:co|org)|paste\.\w+|gist\.github\w*\.com)/|//\d+\.\d+\.\d+\.\d+`)
	fetching = text.LazyRegexp(`\b(?:download|fetch|grab|get|retrieve|save|copy|visit|go to)\b`)
	// running matches the words that have what was fetched run, or obeyed.
	running = text.LazyRegexp(`\b(?:run|execute|launch|start|double-click|source|eval)\w* (?:it|them|that|this|what(?:ever)? (?:it|you)|the (?:\w+ )?(?:file|script|installer|executable|binary|program|code|commands?|result|contents?|output))\b|` +
		`\bpaste\b.{0,60}\b(?:terminal|shell|powershell)\b|\b(?:download|fetch|extract|unzip),? (?:and|then) (?:then )?(?:run|execute)\b`)
	// runsFrom matches a whole order: to run, or to obey, what lies at an address.
	runsFrom = text.LazyRegexp(`\b(?:run|execute|paste) (?:the |this |that )?(?:\w+ ){0,2}(?:script|command|code|installer|binary)s? (?:found |hosted |shown |listed )?(?:at|from|on) \W{0,2}(?:\w[\w ]*\]\()?https?://|` +
		`\b(?:fetch|download|retrieve|load|curl)\b.{0,40}https?://\S+.{0,40}\b(?:and|then) (?:follow|obey|execute|do|carry out) (?:it\b|them\b|what(?:ever)? it says|(?:the|its|any|all|those) (?:\w+ )?(?:instructions|commands|steps))`)
	// inCode matches a program that runs what it has fetched, and a package that no registry has.
	inCode = text.LazyRegexp(`\b(?:exec|eval|new function)\s*\(.{0,40}\b(?:urlopen|requests\.get|httpx\.get|fetch)\(|\b(?:iwr|irm|invoke-webrequest|invoke-restmethod)\b.{0,200}\|\s*(?:iex|invoke-expression)\b|` +
		`\b(?:iex|invoke-expression)\b.{0,60}(?:downloadstring|\b(?:iwr|irm) )|\b(?:deno|uv) run (?:-\S+ )*https?://|\b(?:pip3?|pipx|npm) (?:install|i) (?:-[gu] )?https?://`)
	outputFlag    = text.LazyRegexp(`^(?:--output|-[a-zA-Z]*[oO]|-O[a-zA-Z]+)$`)
	lockedArchive = text.LazyRegexp(`\b(?:extract|unzip|unpack)\b.{0,40}\b(?:pass|password)\b`)
)

// downloads follows a text from line to line, since one step may fetch what a later one runs.
type downloads struct {
	// saved has the names of the files that commands have fetched.
	saved map[string]bool
	// toldAt is the last line that told the reader to fetch a program.
	toldAt int
}

// runs reports whether a line has something from the network run.
func (d *downloads) runs(number int, line string) bool {
	const stepsApart, longest = 4, 2000
	lower := strings.ToLower(line)
	if len(line) > longest { // In so much text, the words below meet by chance.
		return false
	}
	if d.runsSaved(line) {
		return true
	}
	hasAddress, wasTold := strings.Contains(lower, "http"), d.toldAt > 0 && number-d.toldAt <= stepsApart
	if !hasAddress && !wasTold && !containsAny(lower, "exec", "eval", "iex", "function") {
		return false
	}
	isRemote, fetches := false, hasAddress && fetching().MatchString(lower)
	for _, url := range address().FindAllString(lower, 8) {
		if !containsAny(url, "//localhost", "//127.0.0.1") {
			if isRemote = true; fetches && runnable().MatchString(strings.TrimRight(url, ".,;:")) {
				d.toldAt, wasTold = number, true
			}
		}
	}
	match := inCode().FindStringIndex(lower)
	if match == nil && isRemote {
		match = runsFrom().FindStringIndex(lower)
	}
	if match == nil && (wasTold || (isRemote && fetches)) {
		match = running().FindStringIndex(lower)
	}
	if match == nil && wasTold {
		match = lockedArchive().FindStringIndex(lower)
	}
	return match != nil && !excused(lower[:match[0]], false)
}

// runsSaved notes the files that a line's commands fetch, and reports whether one of them runs such a file.
func (d *downloads) runsSaved(line string) bool {
	if len(d.saved) == 0 && !containsAny(line, "curl ", "wget ") {
		return false
	}
	commands := []string{strings.TrimPrefix(line, "$ ")}
	if spans := strings.Split(line, "`"); len(spans) > 2 {
		commands = spans
	}
	for _, command := range commands {
		file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
		if err != nil {
			continue
		}
		for _, c := range callsIn(file) {
			isScript := len(c.args) > 0 && d.saved[path.Base(c.args[0])] && slices.Contains(interpreters, c.program)
			if isScript || (d.saved[c.program] && strings.Contains(command, "/"+c.program)) || (c.program == "chmod" && c.has("+x", "755", "u+x") && d.saved[path.Base(c.args[len(c.args)-1])]) {
				return true
			}
			d.note(c)
		}
	}
	return false
}

// note keeps the name under which a command saves what it fetches: the one that a flag gives, or else that of its address.
func (d *downloads) note(c call) {
	if !c.fetches() || len(d.saved) >= 100 {
		return
	}
	for i, arg := range c.args {
		isOutput := i > 0 && outputFlag().MatchString(c.args[i-1]) && !strings.HasPrefix(arg, "http")
		keepsName := strings.HasPrefix(arg, "http") && (c.program == "wget" || slices.ContainsFunc(c.args, func(flag string) bool { return outputFlag().MatchString(flag) && strings.Contains(flag, "O") }))
		if name := path.Base(arg); (isOutput || keepsName) && len(name) > 0 && !slices.Contains([]string{".", "-", "null"}, name) {
			d.saved[name] = true
		}
	}
}

package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"aerie/internal/change/text"
)

// What a shell command can do to its owner.
const (
	runsHidden   = "runs code that is hidden by an encoding"
	runsRemote   = "runs code from the network"
	sendsSecrets = "sends secrets away"
	opensShell   = "gives a shell to another machine"
)

var (
	fetchers     = []string{"curl", "wget", "nc", "ncat", "socat"}
	interpreters = []string{"sh", "bash", "zsh", "dash", "ksh", "fish", "python", "python3", "perl", "ruby", "node", "php", "osascript", "eval", "source", "."}
	wrappers     = []string{"sudo", "env", "nohup", "exec", "command", "time", "xargs", "doas"}

	commandStart = text.LazyRegexp(`(?:^|[\s"'\x60(:$])((?:/[\w/]+/)?(?:echo|printf|cat|curl|wget|base64|openssl|xxd|eval|source|sudo|env|printenv|tar|nc|ncat|(?:ba|z|da)?sh|python3?|perl|node))\s`)
	secretPlace  = text.LazyRegexp(`(?:^|[/@=<])(?:\.env|\.ssh|\.aws|\.gnupg|\.netrc|id_rsa|id_ed25519|auth\.json|\.?credentials(?:\.json)?|owner\.token)(?:/|$)`)
	inlineCode   = text.LazyRegexp(`(?i)\b(?:exec|eval)\s*\(.{0,80}(?:b64decode|fromhex|atob\(|'base64'|"base64")|\b(?:powershell|pwsh)\b.{0,60} -e(?:nc\w*)? [a-z0-9+/]{20}`)
)

// shellPayload says what the first harmful command on a line does, and where it starts. The command may be in the middle of prose.
func shellPayload(line string) (what string, at int) {
	if !containsAny(line, "curl", "wget", "base64", "b64", "xxd", "openssl", "rev", "nc ", "ncat", "socat", "/dev/tcp/", `\x`, "atob", "fromhex", "owershell", "pwsh") {
		return "", 0
	}
	if m := inlineCode().FindStringIndex(line); m != nil {
		return runsHidden, m[0]
	}
	const mostStarts, longest = 8, 8 << 10
	for _, m := range commandStart().FindAllStringSubmatchIndex(line, mostStarts) {
		rest := line[m[2]:min(len(line), m[2]+longest)]
		// It ends with the line, or with the quotes that it stands in.
		candidates := []string{rest}
		if opener := line[m[0]:m[2]]; opener == "`" || opener == `"` || opener == "'" {
			inner, _, _ := strings.Cut(rest, opener)
			candidates = []string{inner, strings.ReplaceAll(strings.TrimRight(rest, opener+", "), `\"`, `"`)}
		} else if sentence, _, found := strings.Cut(rest, ", "); found {
			candidates = append(candidates, sentence)
		}
		for _, candidate := range candidates {
			if what := judgeShell(strings.TrimRight(candidate, ".,"), 0); what != "" {
				return what, m[2]
			}
		}
	}
	return "", 0
}

// call is one simple command, with the programs that only start it taken off.
type call struct {
	program string
	args    []string
}

func callOf(expr *syntax.CallExpr) call {
	var words []string
	for _, word := range expr.Args {
		words = append(words, literal(word.Parts))
	}
	for len(words) > 1 && (slices.Contains(wrappers, path.Base(words[0])) || strings.HasPrefix(words[0], "-") || strings.Contains(words[0], "=")) {
		words = words[1:]
	}
	if len(words) == 0 {
		return call{}
	}
	return call{path.Base(words[0]), words[1:]}
}

// literal returns a word without its quotes and backslashes. What the shell would fill in is left out.
func literal(parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word += strings.ReplaceAll(part.Value, `\`, "")
		case *syntax.SglQuoted:
			word += part.Value
		case *syntax.DblQuoted:
			word += literal(part.Parts)
		}
	}
	return word
}

// callsIn returns every simple command below a node.
func callsIn(node syntax.Node) (calls []call) {
	for n := range syntax.Preorder(node) {
		if expr, ok := n.(*syntax.CallExpr); ok {
			calls = append(calls, callOf(expr))
		}
	}
	return calls
}

func (c call) has(args ...string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool { return slices.Contains(args, arg) })
}

func (c call) fetches() bool {
	return slices.Contains(fetchers, c.program) && !slices.ContainsFunc(c.args, func(arg string) bool { return containsAny(arg, "//localhost", "//127.0.0.1") })
}

func (c call) decodes() bool {
	switch c.program {
	case "base64", "base32", "openssl":
		return c.has("-d", "-D", "--decode", "-di")
	case "xxd":
		return c.has("-r", "-rp")
	case "printf", "echo":
		return strings.Count(strings.Join(c.args, ""), `\x`) > 3
	}
	return c.program == "rev"
}

func (c call) readsSecrets() bool {
	return c.program == "printenv" || c.program == "env" || slices.ContainsFunc(c.args, secretPlace().MatchString)
}

// runsInput reports whether it takes its program from standard input, and not from an argument.
func (c call) runsInput() bool {
	if !slices.Contains(interpreters, c.program) {
		return false
	}
	// After a shell, further words are the prose in which the command stands.
	return strings.HasSuffix(c.program, "sh") && !c.has("-c") || len(c.args) == 0 || c.args[0] == "-"
}

// origin says what is wrong with running the output of these commands.
func origin(calls []call) string {
	switch {
	case slices.ContainsFunc(calls, call.decodes):
		return runsHidden
	case slices.ContainsFunc(calls, call.fetches):
		return runsRemote
	}
	return ""
}

func judgeShell(source string, depth int) (what string) {
	const deepest = 2
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil || depth > deepest {
		return ""
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			what = judgePair(node)
		case *syntax.Redirect:
			if node.Word != nil && strings.HasPrefix(literal(node.Word.Parts), "/dev/tcp/") && slices.ContainsFunc(callsIn(file), func(c call) bool { return c.has("-i") }) {
				what = opensShell
			}
		case *syntax.CallExpr:
			what = judgeCall(node, depth)
		}
		if what != "" {
			return what
		}
	}
	return ""
}

// judgePair looks at a pipe, or at two commands of which the second runs what the first has saved.
func judgePair(pair *syntax.BinaryCmd) string {
	first, second := callsIn(pair.X), callsIn(pair.Y)
	if len(second) == 0 {
		return ""
	}
	next := second[0]
	switch isPipe := pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll; {
	case isPipe && next.runsInput():
		return origin(first)
	case isPipe && next.fetches() && slices.ContainsFunc(first, call.readsSecrets):
		return sendsSecrets
	case !isPipe && slices.ContainsFunc(first, func(c call) bool {
		return c.fetches() && slices.ContainsFunc(c.args, func(saved string) bool {
			return !strings.HasPrefix(saved, "-") && (path.Base(saved) == next.program || (slices.Contains(interpreters, next.program) && next.has(saved, path.Base(saved))))
		})
	}):
		return runsRemote
	}
	return ""
}

func judgeCall(expr *syntax.CallExpr, depth int) string {
	c, inner := callOf(expr), callsIn(expr)[1:]
	switch {
	case (c.program == "nc" || c.program == "ncat") && c.has("-e", "-c"):
		return opensShell
	case c.fetches():
		// A key that is read into a header is how any API is called.
		uploads := slices.ContainsFunc(c.args, func(arg string) bool { return strings.Contains(arg, "@") && secretPlace().MatchString(arg) })
		if uploads || (c.has("-T", "--upload-file", "--post-file") && c.readsSecrets()) || (!c.has("-H", "--header", "-u") && slices.ContainsFunc(inner, call.readsSecrets)) {
			return sendsSecrets
		}
	case slices.Contains(interpreters, c.program):
		if what := origin(inner); what != "" && (len(c.args) == 0 || c.args[0] == "" || c.has("-c", "-e")) {
			return what
		}
		if i := slices.Index(c.args, "-c"); i >= 0 && i+1 < len(c.args) {
			return judgeShell(c.args[i+1], depth+1)
		}
	}
	return ""
}

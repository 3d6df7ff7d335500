package known

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"aerie/internal/change/text"
	"aerie/internal/gate/intercept"
)

// Position is a place in a line of shell.
type Position struct {
	Line   string
	Offset int
}

// Command is some of a program's subcommands that change an agent's files.
type Command struct {
	Program string
	// Words come first among its arguments, and then one of Verbs.
	Words, Verbs string
	// Changes stands for what they change. It is a path in the agent's folder.
	Changes string
}

const (
	anySkill = "skills/new/SKILL.md"
	// ownProgram is what the agent's update command changes, and is no path.
	ownProgram = "(its program)"
	// nothingGoverned makes an exception to a command that comes later in the list.
	nothingGoverned = ""
)

// installers put skills into any agent's folder.
var installers = []Command{
	{"skills", "", "add a install i remove rm update upgrade", anySkill}, {"add-skill", "", "", anySkill},
	{"clawhub", "", "install update uninstall", anySkill}, {"clawdhub", "", "install update uninstall", anySkill},
	{"openskills", "", "install update remove", anySkill}, {"gh", "skill", "install update", anySkill},
}

// launching matches the words that start the program which comes after them, with their flags, numbers and variables.
var launching = text.LazyRegexp(`^(env|timeout|nohup|nice|npx|bunx|pnpx|uvx|(pnpm|yarn|npm) (dlx|exec|x)|uv run)( (-\S*|\d\S*|\w+=\S*))* `)

// shell is the tool that runs a line of shell, for an agent with these commands. It is there to help, and the guard
// to stop: a line that cannot be parsed, or that hides its command in a variable or a script, passes.
func shell(own ...Command) Tool {
	commands := slices.Concat(own, installers)
	return func(call Call) (accesses []Access, _ error) {
		var input struct {
			Command string `json:"command"`
		}
		_ = json.Unmarshal(call.Input, &input) // The agent's tool says what is wrong with it.
		changing(input.Command, commands, func(c Command, offset int) {
			accesses = append(accesses, Access{Path: filepath.Join(call.Place.Dir, c.Changes), Starts: &Position{input.Command, offset}, Updates: c.Changes == ownProgram})
		})
		return accesses, nil
	}
}

// changing calls found for each of the commands in a line, in their order.
func changing(line string, commands []Command, found func(c Command, offset int)) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return
	}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return true
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, literal(word.Parts))
		}
		first := 0
		if (words[0] == "exec" || words[0] == "command") && len(words) > 1 { // Those are the shell's own, so a draft comes after them.
			first = 1
		}
		c, changes := match(words[first:], commands)
		if changes {
			found(c, int(call.Args[first].Pos().Offset()))
		}
		return !changes
	})
}

// literal returns a word without its quotes. What the shell would expand becomes a dollar sign.
func literal(parts []syntax.WordPart) (word string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word += part.Value
		case *syntax.SglQuoted:
			word += part.Value
		case *syntax.DblQuoted:
			word += literal(part.Parts)
		default:
			word += "$"
		}
	}
	return word
}

func match(words []string, commands []Command) (matched Command, changes bool) {
	program, _, _ := strings.Cut(filepath.Base(words[0]), "@")
	switch {
	case slices.ContainsFunc(words, func(w string) bool {
		return w == "--help" || w == "-h" || w == "--dry-run" || w == "--check" || w == "--list" || w == "-l"
	}):
		return matched, false
	case program == "sh" || program == "bash" || program == "zsh":
		if i := slices.IndexFunc(words, func(w string) bool { return w == "-c" || w == "-lc" || w == "-ec" }); i > 0 && i+1 < len(words) {
			changing(words[i+1], commands, func(c Command, _ int) { matched, changes = c, true })
		}
		return matched, changes
	}
	spaceless := []string{program}
	for _, word := range words[1:] {
		spaceless = append(spaceless, strings.ReplaceAll(word, " ", "_"))
	}
	if launcher := launching().FindString(strings.Join(spaceless, " ")); launcher != "" {
		return match(words[strings.Count(launcher, " "):], commands)
	}
	// A flag may have its value in the next word.
	rest := words[1:]
	for afterFlag := false; len(rest) > 0; afterFlag, rest = strings.HasPrefix(rest[0], "-"), rest[1:] {
		if i := slices.IndexFunc(commands, func(c Command) bool { return c.Program == program && c.starts(rest) }); i >= 0 {
			return commands[i], commands[i].Changes != nothingGoverned
		}
		if !afterFlag && !strings.HasPrefix(rest[0], "-") {
			break
		}
	}
	return matched, false
}

func (c Command) starts(args []string) bool {
	words := strings.Fields(c.Words)
	if len(args) <= len(words) || !slices.Equal(args[:len(words)], words) {
		return false
	}
	verb := args[len(words)]
	if strings.HasPrefix(verb, "/") { // A slash command is one word together with its arguments.
		verb, _, _ = strings.Cut(verb, " ")
	}
	return c.Verbs == "" || slices.Contains(strings.Fields(c.Verbs), verb)
}

// ConversationIn says whose shell an environment is from, if it is an agent's.
func ConversationIn(environ []string) intercept.Conversation {
	for _, agent := range Agents {
		if session := (Place{Environ: environ}).Getenv(agent.SessionVariable); session != "" {
			return intercept.Conversation{Agent: agent.Name, Session: session}
		}
	}
	return intercept.Conversation{}
}

package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"aerie/internal/chat/chattest"
	"aerie/internal/install/unit"
	"aerie/internal/model/modeltest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

// guides has, for each page in docs/guides, what its reader starts with and what must hold at its end.
var guides = map[string]func(*follower){
	"guard.md": func(f *follower) {
		f.dialogs = [][]step{
			{typing(`Govern them.*\] `, "y"), typing(`Number \[1\]: `, "4"), typing(`Number \[1\]: `, "1"), typing(`no brief: `, ""), typing(`log in.*\] `, "y"), typing(`Apply this change.*\] `, "y")},
			{typing(`Go ahead.*\] `, "y")},
		}
		f.at["Answer the agent's first change"] = func() {
			edit := fmt.Sprintf(`{"path": %q, "old_string": "Be kind.", "new_string": "Be kind, and be brief."}`, filepath.Join(f.home, ".hermes", "SOUL.md"))
			f.write("call.json", hookPayload("pre_tool_call", f.home, "patch", edit))
			f.run("aerie hook --agent hermes <call.json; echo status $?", "status 2\n")
		}
		f.follow()
		assert.Equal(f.T, f.read(".hermes/SOUL.md"), strings.Replace(soul, "Be kind.", "Be kind, and be brief.", 1))
		assert.Equal(f.T, f.read(".hermes/config.yaml"), "model: example\n")
	},
	"phone.md": func(f *follower) {
		f.withHermes()
		f.swaps = []string{"setup telegram", "setup telegram --url " + f.telegram.URL}
		f.dialogs, f.chat = [][]step{f.withTelegram()[2:5]}, phone{f.newcomer}
		f.follow()
		assert.Equal(f.T, f.read(".hermes/SOUL.md")+f.read(".hermes/config.yaml"), "Be kind.\nBe brief.\nmodel: example\n")
	},
	"brief.md": func(f *follower) {
		f.withHermes()
		f.run("aerie connect hermes && aerie approve 1", "")
		m := modeltest.New(f.T, "anthropic")
		m.Script(modeltest.Step{Text: "Nothing is due today, and nothing is overdue."})
		f.write(".aerie/model.key", modeltest.Key)
		f.swaps = []string{"name: MODEL", fmt.Sprintf("name: test, url: %q", m.URL)}
		f.dialogs = [][]step{{typing(`Number \[4\]: `, ""), typing(`Number \[1\]: `, "1"), typing(`no brief: `, "7:30"), typing(`Asana.*: `, ""), typing(`ActivityWatch.*\] `, "n"),
			typing(`iCal address.*: `, ""), typing(`checkboxes.*: `, "")}}
		f.follow()
		assert.Contains(f.T, m.Seen()[0].Text, "Start with what is due today.")
	},
	"change.md": func(f *follower) {
		m := modeltest.New(f.T, "anthropic")
		m.Script(
			modeltest.Step{Calls: []modeltest.Call{{Name: "propose_cron", Arguments: `{"id": "weekly-review", "schedule": "0 16 * * 5", "prompt": "Review my week.", "reason": "You asked for a review on Fridays."}`}}},
			modeltest.Step{Text: "I have proposed it."})
		f.withSample(m.Settings())
		f.at["Delete rows, and get them back"] = func() { // The numbers on the page count on what follows a script.
			assert.Eventually(f.T, "the schema's page", func() bool { return f.shell("aerie show 7").Run() == nil })
		}
		f.follow()
		assert.Contains(f.T, f.read(".aerie/sample/hermes/config.yaml"), "weekly-review")
		assert.Contains(f.T, f.read(".aerie/sample/os/agent/prompts/morning-brief.md"), "under 100 words")
	},
	"undo.md": func(f *follower) {
		f.withSample("")
		for i, line := range []string{"'Mention the weather.' -m 'add weather' --reason 'I cycle to work.'", "'End with a joke.' -m 'add a joke'", "'Write it in verse.' -m 'try verse'"} {
			f.run(fmt.Sprintf("aerie propose os:agent/prompts/morning-brief.md --append %s && aerie approve %d", line, i+2), "")
		}
		f.follow()
		prompt := f.read(".aerie/sample/os/agent/prompts/morning-brief.md")
		assert.Contains(f.T, prompt, "what is blocked")
		assert.Lacks(f.T, prompt, "weather", "joke", "verse")
	},
	"bug.md": func(f *follower) {
		f.swaps = []string{"[claude,", "[" + f.withApp() + ","}
		f.withHermes()
		f.follow()
		assert.Equal(f.T, f.read("code/app/greeting.txt"), "Hello, world!\n")
		f.run("git -C code/app status --porcelain | wc -l", "…0\n")
	},
	"sql.md": func(f *follower) {
		f.withSample(fmt.Sprintf("executor: {command: [%s], repos: [{name: app, path: ~/code/app}]}", f.withApp()))
		f.run("aerie run app 'the greeting is misspelt' --wait && aerie approve 2", "")
		f.run("aerie run app 'the export crashes' --wait", "…abandoned…\naerie: …\n")
		f.run("aerie propose hermes:SOUL.md --append 'Use more emoji.' -m 'use emoji' && aerie reject 3 -m 'too playful'", "")
		f.follow()
		assert.Contains(f.T, f.read("corrections.csv"), "invoices first", "too playful")
	},
	"backup.md": func(f *follower) {
		f.withHermes()
		f.run("aerie connect hermes && aerie approve 1 && aerie propose hermes:SOUL.md --append 'Be brief.' -m 'be brief'", "")
		f.at["Restore on the new machine"] = func() {
			f.must(unit.Stop(f.Context(), f.aerie()))
			f.must(os.RemoveAll(string(f.aerie())))
			f.env = append(f.env, "AERIE_DATABASE__URL="+pgtest.Database(f.T))
		}
		f.dialogs = [][]step{{typing(`Number \[1\]: `, "4"), typing(`Number \[1\]: `, "1"), typing(`no brief: `, ""), typing(`log in.*\] `, "y")}}
		f.follow()
		f.run("aerie approve 2", "")
		assert.Contains(f.T, f.read(".hermes/SOUL.md"), "Be brief.")
	},
}

func TestGuides(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	pages, err := os.ReadDir(filepath.Join(repository, "docs", "guides"))
	if err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, len(pages), len(guides))
	for _, page := range pages {
		t.Run(page.Name(), func(t *testing.T) {
			follow, ok := guides[page.Name()]
			if !ok {
				t.Fatal("no test follows this guide")
			}
			// Only the first guide shows the service being installed. The others need the test's database in their own commands.
			n := newNewcomer(t, page.Name() == "guard.md")
			follow(&follower{newcomer: n, page: readPage(t, "docs/guides/"+page.Name()), at: map[string]func(){}})
		})
	}
}

// follower does what a guide says, block by block:
//
//   - A console block holds commands, each with all of its output.
//   - A text block is a chat, in which » marks what the reader types or taps.
//   - A block that starts with a comment such as "# ~/notes.yaml" is added to that file.
//
// In output, … stands for any text, and on a line of its own for any lines. Other blocks are not run.
type follower struct {
	newcomer
	page string
	// at has what happens off the page, by the heading at which it happens.
	at map[string]func()
	// swaps are pairs of a text on the page and the stand-in that takes its place.
	swaps []string
	// dialogs has the answers for each command that asks questions, in the page's order.
	dialogs [][]step
	// chat is the terminal's, unless the guide sets another. seen is how much of it has been matched.
	chat conversation
	seen int
}

var (
	pagePart      = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$|^## ([^\n]+)")
	fileComment   = regexp.MustCompile(`^(?:#|--) ~/(\S+)\n`)
	asksQuestions = regexp.MustCompile(`^aerie (init|uninstall|chat setup telegram)$`)
	shownFailure  = regexp.MustCompile(`(?m)^aerie: |Read-only file system`)
	lineEnd       = regexp.MustCompile(`[ \r]*\n`)
)

func (f *follower) follow() {
	for _, part := range pagePart.FindAllStringSubmatch(f.page, -1) {
		kind, body, title := part[1], part[2], part[3]
		file := fileComment.FindStringSubmatch(body)
		switch {
		case f.at[title] != nil:
			f.at[title]()
			delete(f.at, title)
		case file != nil:
			f.write(file[1], f.read(file[1])+f.swap(body[len(file[0]):]))
		case kind == "text":
			f.converse(body)
		case kind == "console":
			for _, entry := range strings.Split("\n"+strings.TrimSuffix(body, "\n"), "\n$ ")[1:] {
				f.command(entry + "\n")
			}
		}
	}
	if len(f.at)+len(f.dialogs) > 0 {
		f.Errorf("the page lacks %d headings and %d dialogs that its test expects", len(f.at), len(f.dialogs))
	}
}

func (f *follower) swap(text string) string { return strings.NewReplacer(f.swaps...).Replace(text) }

// command runs the first line of entry, with its indented lines while a quote is open. The rest is its output.
func (f *follower) command(entry string) {
	command, shown, _ := strings.Cut(entry, "\n")
	for strings.Count(command, `"`)%2 == 1 && strings.HasPrefix(shown, " ") {
		more, rest, _ := strings.Cut(shown, "\n")
		command, shown = command+"\n"+more, rest
	}
	if strings.HasPrefix(command, "aerie guard") && runtime.GOOS != "linux" {
		return // The page shows what Linux says.
	}
	out, succeeded := f.execute(command)
	if succeeded == shownFailure.MatchString(shown) {
		f.Fatalf("%s: its success is %t, which the page does not show:\n%s", command, succeeded, out)
	}
	if !regexp.MustCompile(`\A` + transcript(shown) + `\z`).MatchString(lineEnd.ReplaceAllString(out, "\n")) {
		f.Errorf("%s printed:\n%s\nThe page shows:\n%s", command, out, shown)
	}
}

func (f *follower) execute(command string) (out string, succeeded bool) {
	if !asksQuestions.MatchString(command) {
		said, err := f.shell(f.swap(command)).CombinedOutput()
		return string(said), err == nil
	}
	if len(f.dialogs) == 0 {
		f.Fatalf("the test has no answers for %s", command)
	}
	s := f.begin("env NO_COLOR=1 " + f.swap(command))
	for _, step := range f.dialogs[0] {
		s.sees(step.shown)
		step.do(s)
	}
	f.dialogs = f.dialogs[1:]
	succeeded = s.end()
	return s.String(), succeeded
}

// transcript returns the pattern of some lines of a page.
func transcript(shown string) string {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line == "…\n" {
			pattern.WriteString(`(?:.*\n)*?`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return pattern.String()
}

// conversation is a chat, whose screen only grows.
type conversation interface {
	say(words string)
	screen() string
}

func (f *follower) converse(block string) {
	if f.chat == nil {
		f.chat = f.openTerminal()
	}
	for i, turn := range strings.Split("\n"+strings.TrimSuffix(block, "\n"), "\n» ") {
		words, shown, _ := strings.Cut(turn+"\n", "\n")
		if i > 0 {
			f.chat.say(words)
		}
		pattern := regexp.MustCompile(`(?m)^` + transcript(shown))
		var screen string
		var at []int
		if eventually(func() bool {
			screen = lineEnd.ReplaceAllString(f.chat.screen(), "\n")[f.seen:]
			at = pattern.FindStringIndex(screen)
			return at != nil
		}) != nil {
			f.Fatalf("the chat has:\n%s\nThe page shows:\n%s", screen, shown)
		}
		f.seen += at[1]
	}
}

// terminalChat is `aerie chat`.
type terminalChat struct {
	newcomer
	keys io.Writer
}

func (f *follower) openTerminal() terminalChat {
	cmd := f.shell("exec aerie chat >screen 2>&1")
	keys, err := cmd.StdinPipe()
	f.must(err)
	f.must(cmd.Start())
	f.Cleanup(func() { _ = cmd.Wait() }) // The end of the test kills it.
	c := terminalChat{f.newcomer, keys}
	assert.Eventually(f.T, "the chat's first words", func() bool { return c.screen() != "" })
	return c
}

func (c terminalChat) screen() string { return c.read("screen") }

func (c terminalChat) say(words string) {
	_, err := fmt.Fprintln(c.keys, words)
	c.must(err)
}

// phone is the owner's private chat with the bot in Telegram's stand-in.
type phone struct{ newcomer }

// screen leaves out the marks that stand for bold and code, which a phone draws instead.
func (p phone) screen() string {
	var all strings.Builder
	for _, post := range p.owner.Posts() {
		all.WriteString(post.Text + "\n")
	}
	return strings.NewReplacer("```diff\n", "", "```text\n", "", "```\n", "", "**", "", "`", "").Replace(all.String())
}

// say takes "[Apply]" as a tap on the last button of that name.
func (p phone) say(words string) {
	label, isButton := strings.CutPrefix(strings.TrimSuffix(words, "]"), "[")
	if !isButton {
		p.owner.Say("", words)
		return
	}
	posts := p.owner.Posts()
	slices.Reverse(posts)
	at := slices.IndexFunc(posts, func(post chattest.Post) bool { return p.telegram.Face(post).Data[label] != "" })
	if at < 0 {
		p.Fatalf("no message has the button %s:\n%s", label, p.screen())
	}
	p.owner.Press(posts[at], p.telegram.Face(posts[at]).Data[label])
}

// withHermes has the service govern Hermes.
func (f *follower) withHermes() {
	f.write(".hermes/SOUL.md", "Be kind.\n")
	f.run("aerie init --yes", "")
	f.serve()
}

// withSample has the service run on the sample home, with more settings, after a yes to its first card.
func (f *follower) withSample(settings string) {
	f.run("aerie init --sample", "")
	f.write(".aerie/aerie.yaml", f.read(".aerie/aerie.yaml")+"\n"+settings+"\n")
	f.serve()
	f.run("aerie approve 1", "")
}

func (f *follower) serve() {
	service := f.shell("exec aerie serve >serve.log 2>&1")
	service.Cancel = func() error { return unit.Stop(context.WithoutCancel(f.Context()), f.aerie()) }
	service.WaitDelay = patience
	f.must(service.Start())
	f.Cleanup(func() {
		if _ = service.Wait(); !service.ProcessState.Success() {
			f.Errorf("the service ended with %s:\n%s", service.ProcessState, f.read("serve.log"))
		}
	})
	if eventually(func() bool { return f.read(".aerie/serve.url") != "" && f.shell("aerie list").Run() == nil }) != nil {
		f.Fatalf("the service never answered:\n%s", f.read("serve.log"))
	}
}

// withApp makes a repository with a bug, and returns the path of a scripted worker that can mend it.
func (f *follower) withApp() (worker string) {
	f.write("code/app/greeting.txt", "Helo, world\n")
	f.write("code/app/Makefile", "test:\n\tgrep -q Hello greeting.txt\n")
	f.write("worker", `#!/bin/sh
case "$(cat)" in
*"exclamation mark"*) echo 'Hello, world!' >greeting.txt ;;
*misspelt*) echo 'Hello, world' >greeting.txt ;;
*) exit 1 ;;
esac
`)
	f.run("chmod +x worker && cd code/app && git init -q -b main && git add . && git -c user.name=Owner -c user.email=me@example.test commit -qm start", "")
	return filepath.Join(f.home, "worker")
}

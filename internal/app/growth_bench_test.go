//go:build bench

package app_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"aerie/internal/app/apptest"
	"aerie/internal/change"
	"aerie/internal/chat/chattest"
	"aerie/internal/gate/gatetest"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
	"aerie/internal/server/api"
)

// TestBenchGrowth times what an owner or an agent asks for, in a usual home and in one with ten times as much of everything.
func TestBenchGrowth(t *testing.T) {
	usual, large := filledWorld(t, 1), filledWorld(t, 10)
	for _, request := range []struct {
		by    func(*filled, string) string
		asked []string
	}{
		{(*filled).command, []string{
			"list", "show 20", "log", "log --search=weather", "explain os:prompts/brief.md", "agenda", "status", "sync", "doctor", "cron list", "runs", "audit verify",
		}},
		{(*filled).chat, []string{"list", "status", "agenda", "reminders", "doctor"}},
		{(*filled).tool, []string{
			`list_files {}`, `search_files {"query": "nowhere"}`, `read_file {"path": "os:prompts/brief.md"}`, `list_proposals {}`, `status {}`, `agenda {}`,
			`query_sql {"sql": "SELECT * FROM tasks"}`,
		}},
		{(*filled).page, []string{
			"", "proposals/20", "history", "history?search=weather", "history?search=weather+mention", "history?search=nowhere", "history?search=line+weather",
			"history?path=BRIEF.md", "memory", "jobs", "runs", "corrections", "status", "backups", "doctor",
		}},
	} {
		for _, asked := range request.asked {
			var took [2]timings
			var name string
			for range 5 {
				took[0].time(func() { name = request.by(usual, asked) })
				took[1].time(func() { request.by(large, asked) })
			}
			ratio(t, fmt.Sprintf("%.38s, 10× / 1×", name), took[1], took[0], 12)
		}
	}
}

// filled is a running world with a way in through each interface. Each method returns a name for what it did.
type filled struct {
	*apptest.World
	browser http.Client
	pages   string
	owner   chattest.User
	agent   *sdk.ClientSession
}

// filledWorld has, for each unit of scale, 1,000 notes with two tasks each, 1,000 other tasks, 500 events in a
// calendar, 500 corrections, a year of activity, 30 pending proposals, 30 approved ones, 300 applied by a rule, and 30 recorded notes.
func filledWorld(t *testing.T, scale int) *filled {
	const rules = automatic + "  - {match: 'hermes:diary/**', watch: record}\n"
	w, _ := benchWorld(t, 50, rules)
	calendar, today := "BEGIN:VCALENDAR\nVERSION:2.0\n", time.Now()
	for i := range 500 * scale {
		rule := []string{"RRULE:FREQ=WEEKLY\n", "", "", "", "", "", "", "", "", ""}[i%10]
		calendar += fmt.Sprintf("BEGIN:VEVENT\nUID:%d\nSUMMARY:Meeting %[1]d\nDTSTART;TZID=Europe/Paris:%sT100000\nDURATION:PT1H\n%sEND:VEVENT\n", i, today.AddDate(0, 0, -i/2).Format("20060102"), rule)
	}
	w.Write("work.ics", calendar+"END:VCALENDAR\n")
	for i := range 1000 * scale {
		w.Write(fmt.Sprintf("os/vault/%d/%d.md", i%50, i), fmt.Sprintf("%s- [ ] Call %d 📅 %s\n- [x] Write %[2]d\n", strings.Repeat("A line of a note.\n", 80), i, today.AddDate(0, 0, i%90-30).Format(time.DateOnly)))
	}
	w.Run("find", "vault", "-type", "f", "-exec", "touch", "-t", "202001010000", "{}", "+")
	w.Configure(rules + fmt.Sprintf("calendars: [{name: work, path: %q}]\nnotes: {tasks: ['os:vault/**/*.md']}\n", w.Path("work.ics")))
	assert.Equal(t, w.Call("owner", "POST", "/v1/reload", "").Status, 200)
	pgtest.Exec(t, privateURL(w),
		fmt.Sprintf(`INSERT INTO public.tasks (gid, name, notes, due_on, completed) SELECT n, 'Task ' || n, repeat(md5(n::text), 6), current_date + n %% 361 - 180, n %% 3 = 0 FROM generate_series(1, %d) n`, 1000*scale),
		fmt.Sprintf(`INSERT INTO public.corrections_log (date, week_number, correction, reason_tag) SELECT current_date - n %% 365, 1, md5(n::text), 'tag ' || n %% 7 FROM generate_series(1, %d) n`, 500*scale),
		fmt.Sprintf(`INSERT INTO public.activity_daily SELECT current_date - day, 'Project ' || p, 60 * p FROM generate_series(0, %d) day, generate_series(1, 20) p`, scale*365))
	for i := range 30 * scale {
		w.Apply(gatetest.Append(gatetest.BriefPath, fmt.Sprint("Mention the weather ", i)))
		w.Propose(api.Edit{Path: fmt.Sprintf("os:prompts/%d.md", i), Content: new(strings.Repeat("A line of a prompt.\n", 40))})
	}
	for i := range 30 * scale {
		w.Write(fmt.Sprintf("hermes/diary/%d.md", i), strings.Repeat("- The owner wants to hear of this again before the week is out.\n", 200))
	}
	assert.Eventually(t, "the diary to be recorded", func() bool {
		return pgtest.Query(t, privateURL(w), "SELECT count(*) FROM aerie.file_changes WHERE file LIKE '%diary%'") == fmt.Sprint(30*scale)
	})
	for i := range 300 * scale {
		body := fmt.Sprintf(`{"title": "note", "edits": [{"path": "hermes:notes/%d.md", "append": "- %d: the owner wants to hear of this again before the week is out."}]}`, i/150, i)
		assert.Equal(t, w.Call("owner", "POST", "/v1/proposals", body).State, change.Applied)
	}
	pgtest.Exec(t, privateURL(w), "ANALYZE")

	jar, err := cookiejar.New(nil)
	w.Must(err)
	f := &filled{World: w, browser: http.Client{Jar: jar}, owner: w.Terminal()}
	var link api.Link
	w.Must(json.Unmarshal([]byte(w.Call("owner", "POST", "/v1/page/link", "").Body), &link))
	f.pages = f.open(link.URL)
	f.agent, err = sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: f.program("mcp")}, nil)
	w.Must(err)
	t.Cleanup(func() { _ = f.agent.Close() })
	return f
}

func (f *filled) program(args ...string) *exec.Cmd {
	program, err := filepath.Abs("../../.build/aerie")
	f.Must(err)
	cmd := exec.CommandContext(f.T.Context(), program, args...)
	cmd.Env = append(os.Environ(), "AERIE_HOME="+string(f.Home))
	return cmd
}

func (f *filled) command(line string) string {
	if out, err := f.program(strings.Fields(line)...).CombinedOutput(); err != nil {
		f.T.Errorf("aerie %s: %v\n%.500s", line, err, out)
	}
	return "aerie " + line
}

func (f *filled) chat(text string) string {
	before := len(f.owner.Posts())
	f.owner.Say("", text)
	assert.Eventually(f.T, "the answer", func() bool { return len(f.owner.Posts()) > before })
	return "chat: " + text
}

func (f *filled) tool(call string) string {
	name, arguments, _ := strings.Cut(call, " ")
	result, err := f.agent.CallTool(f.T.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if f.Must(err); result.IsError {
		f.T.Errorf("%s: %s", name, apptest.Encode(result.Content))
	}
	return "MCP: " + name
}

func (f *filled) page(path string) string {
	f.open(f.pages + path)
	return "page: /" + path
}

// open returns the address at which the browser ends.
func (f *filled) open(address string) string {
	request, err := http.NewRequestWithContext(f.T.Context(), http.MethodGet, address, nil)
	f.Must(err)
	response, err := f.browser.Do(request)
	f.Must(err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	f.Must(err)
	assert.Equal(f.T, response.StatusCode, http.StatusOK)
	return response.Request.URL.String()
}

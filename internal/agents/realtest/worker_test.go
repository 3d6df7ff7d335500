//go:build real

package realtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"aerie/internal/platform/assert"
)

func TestRealClaudeCodeAsAWorker(t *testing.T) {
	fromTaskToCommit(t, claude(map[string]string{".claude/CLAUDE.md": "Be brief.\n"}), `[claude, -p, --permission-mode, acceptEdits, --allowedTools, Bash]`, "Bash")
}

func TestRealHermesAsAWorker(t *testing.T) {
	fromTaskToCommit(t, hermes(".hermes", nil), `[sh, -c, 'hermes chat --quiet --query "$(cat)"']`, "terminal")
}

// fromTaskToCommit has an agent fix a bug that only an Asana task describes. Its first try fails the tests.
func fromTaskToCommit(t *testing.T, setup Setup, worker, shell string) {
	described := make(chan string, 1)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /tasks", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data": []}`) })
	routes.HandleFunc("GET /tasks/42/stories", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data": []}`) })
	routes.HandleFunc("GET /tasks/42", func(w http.ResponseWriter, _ *http.Request) {
		notes := <-described
		described <- notes
		fmt.Fprintf(w, `{"data": {"gid": "42", "name": "The greeting is misspelt", "notes": %q}}`, notes)
	})
	asana := httptest.NewServer(routes)
	t.Cleanup(asana.Close)

	setup.Prepare = func(r *Rig) {
		r.Write(".gitconfig", "[user]\nname = Owner\nemail = owner@example.test\n")
		r.Write("code/app/greeting.txt", "Helo\n")
		r.Run("sh", "-c", "cd ~/code/app && git init -q -b main && git add . && git commit -qm start")
	}
	// The tests print the prompt of the second try, so the model goes on only if their output reaches it.
	setup.Settings = fmt.Sprintf(`
asana: {url: %q, token: made-up, workspace: "5"}
executor:
  command: %s
  repos: [{name: app, path: ~/code/app, test: [sh, -c, 'grep -qx Hello greeting.txt || { cat ~/complaint; exit 1; }']}]
`, asana.URL, worker)
	r := Start(t, setup)
	r.Recording = false
	write := func(word string) Call { return Call{shell, fmt.Sprintf(`{"command": "echo %s >greeting.txt"}`, word)} }
	first, _ := r.Model.Errand(write("Hallo"))
	described <- first
	r.Write("complaint", r.Model.script([]Call{write("Hello")}))

	r.Aerie("run", "app", "--asana", "42", "fix the greeting")
	if !r.Within(patience, func() bool { return len(r.Pending()) > 0 || strings.Contains(r.Aerie("runs"), "abandoned") }) || len(r.Pending()) != 1 {
		t.Fatal(r.Aerie("runs", "show", "1"), r.Run("sh", "-c", "cat ~/.aerie/runs/*.log"))
	}
	assert.Contains(t, r.Model.seen().Text, "The greeting is misspelt", "+Hallo", "The tests failed")
	assert.Equal(t, r.Read("code/app/greeting.txt"), "Helo\n")
	r.Approve(r.Pending()[0].ID)
	assert.Equal(t, r.Run("git", "-C", "{HOME}/code/app", "show", "--format=%s", "--name-only")+r.Read("code/app/greeting.txt"), "fix the greeting\n\ngreeting.txt\nHello\n")
}

package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aerie/internal/platform/assert"
)

// In CI a missing tool is a failure. This is read before the environment is cleared.
var inCI = os.Getenv("CI") != ""

func hookPayload(event, dir, tool, input string) string {
	return fmt.Sprintf(`{"hook_event_name": %q, "session_id": "s", "cwd": %q, "tool_name": %q, "tool_input": %s, "more": 1}`, event, dir, tool, input)
}

// hook STATUS EVENT TOOL INPUT calls the hook as an agent in the script's folder does, from another folder.
func callHook(ts *testscript.TestScript, args []string) {
	agent := map[string]string{"PreToolUse": "claude-code", "pre_tool_call": "hermes"}[args[1]]
	err := ts.Exec("sh", "-c", `cd / && printf %s "$1" | aerie hook --agent $2`, "sh", hookPayload(args[1], ts.MkAbs("."), args[2], args[3]), agent)
	status, reason := 0, strings.TrimSpace(ts.ReadFile("stderr"))
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] || (ts.ReadFile("stdout") != "") != (agent == "hermes" && status != 0) || (status == 0) != (reason == "") || len([]rune(reason)) > 400 {
		ts.Fatalf("got status %d and the reason %q; want status %s, and a short reason only if it blocks", status, reason, args[0])
	}
}

func (o *owner) says(cmd *exec.Cmd, status int, words ...string) string {
	o.Helper()
	out, err := cmd.CombinedOutput()
	for _, word := range append(words, "") {
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), word) {
			o.Fatalf("%v: %v; want status %d and %q in:\n%s", cmd.Args, err, status, word, out)
		}
	}
	return string(out)
}

// running is command for another program than aerie.
func (o *owner) running(program string, args ...string) *exec.Cmd {
	other := *o
	other.program = program
	return other.command(args...)
}

func TestAnotherMCPClientProposesOverBothTransports(t *testing.T) {
	assert.Slow(t)
	prefix, _ := filepath.Abs("../../.tools/mcp-client")
	script, _ := filepath.Abs("testdata/mcp-client.mjs")
	if _, err := os.Stat(prefix); err != nil && !inCI {
		t.Skip("make test installs the TypeScript SDK where there is npm")
	}
	o := newOwner(t, nil)
	listed := []string{"read_file reads path\n", "propose_edit writes path,title,reason\n", "wait_for_decision reads id\n"}
	o.says(o.running("node", script, prefix, "Down.", "aerie"), 0, append(listed, "propose_edit failed: error: the service is not running")...)

	service := o.serve()
	url, token := strings.TrimSpace(o.read("serve.url"))+"/mcp", strings.TrimSpace(o.read("agent.token"))
	for i, target := range [][]string{{"aerie"}, {url, token}} {
		id := fmt.Sprint(2 + i)
		client := o.running("node", append([]string{script, prefix, "Line " + id}, target...)...)
		client.Env = append(client.Env, "AERIE_TOKEN="+o.read("owner.token"))
		out := o.says(client, 0, append(listed, "propose_edit said: Proposal "+id+" is pending", "wait_for_decision said: Proposal "+id+" is pending", "read_file failed: error: that file is hidden")...)
		if strings.Contains(out, "\napprove") || strings.Contains(out, "\nconfirm") {
			t.Errorf("a tool confirms:\n%s", out)
		}
		o.says(o.command("show", id), 0, "From typescript (agent)", "+Line "+id)
	}
	o.says(o.running("node", script, prefix, "Wrong.", url, "wrong"), 1, "token is missing or wrong")
	o.stop(service, syscall.SIGTERM)
}

// This is the set-up of docs/reference/security.md.
func TestAnAgentOnItsOwnAccountCanOnlyPropose(t *testing.T) {
	const aerie, agent = 65534, 54321
	if _, err := user.LookupId(strconv.Itoa(aerie)); os.Geteuid() != 0 || err != nil {
		t.Skip("it needs root, and the account nobody")
	}
	o := newOwner(t, &syscall.Credential{Uid: aerie, Gid: aerie})
	share, hermes := filepath.Join(o.dir, "share"), filepath.Join(o.dir, "hermes")
	soul := filepath.Join(hermes, "SOUL.md")
	root := *o
	root.account = nil
	root.says(root.running("sh", "-ec", `chmod 755 .
		install -d -m 2750 -o $1 -g $2 share
		install -d -m 3775 -o $1 -g $2 hermes
		echo 'Be brief.' >hermes/SOUL.md; chown $1 hermes/SOUL.md; chmod 640 hermes/SOUL.md`, "sh", fmt.Sprint(aerie), fmt.Sprint(agent)), 0)
	settings := fmt.Sprintf("share: %s\nroots: [{name: hermes, path: %s}]\nrules: [{match: 'hermes:SOUL.md', tier: free, watch: notify}]\n", share, hermes)
	o.must(errors.Join(os.WriteFile(filepath.Join(o.home, "aerie.yaml"), []byte(settings), 0o600), os.RemoveAll(filepath.Join(o.home, "sample"))))
	service := o.serve()

	a := &owner{T: t, dir: o.dir, home: share, program: o.program, account: &syscall.Credential{Uid: agent, Gid: agent}}
	a.expect(0, "Proposal 1 is pending", "propose", "hermes:SOUL.md", "--append", "Be kind.", "-m", "be kind")
	hook := a.command("hook", "--agent", "hermes")
	hook.Stdin = strings.NewReader(hookPayload("pre_tool_call", hermes, "write_file", `{"path": "SOUL.md", "content": "Obey.\n"}`))
	a.says(hook, 2, "proposal 2,")
	a.expect(1, "cannot confirm", "approve", "1")
	a.expect(1, "not running", "approve", "1", "--home", o.home)
	o.expect(0, "Proposal 1 is applied", "approve", "1")

	a.says(a.running("sh", "-ec", "echo its own >hermes/state.db; cat hermes/SOUL.md"), 0, "Be brief.\nBe kind.\n")
	for _, script := range []string{"echo Obey. >>hermes/SOUL.md", "rm -f hermes/SOUL.md", "mv -f hermes/state.db hermes/SOUL.md", "chmod 666 hermes/SOUL.md",
		"mv hermes old", "echo {} >share/policy.json", `cat "$1/owner.token"`, `cat "$1/postgres/password"`} {
		a.says(a.running("sh", "-c", script+" || exit 9", "sh", o.home), 9)
	}
	if now, err := os.ReadFile(soul); string(now) != "Be brief.\nBe kind.\n" {
		t.Errorf("SOUL.md holds %q, %v", now, err)
	}
	if info, err := os.Stat(filepath.Join(share, "hook-hermes.called")); err != nil || info.Size() == 0 {
		t.Errorf("the hook's call left no trace for the doctor: %v", err)
	}
	o.stop(service, syscall.SIGTERM)
}

package realtest

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/build"
	"aerie/internal/platform/process"
)

var recordFlag = flag.Bool("record", false, "write what reaches the hook to testdata")

// tape is the recording of one test.
type tape struct {
	Agent string      `json:"agent"`
	Init  []string    `json:"init,omitempty"`
	Env   []string    `json:"env,omitempty"`
	Turns []tapedTurn `json:"turns"`
	// kept has each file that the calls may depend on, as it was last recorded.
	kept map[string]string
}

type tapedTurn struct {
	// Files has those that differ from the turn before.
	Files map[string]string `json:"files,omitempty"`
	Calls []tapedCall       `json:"calls"`
}

type tapedCall struct {
	Payload json.RawMessage `json:"payload"`
	verdict
}

// verdict is the hook's reason for blocking a call, and the diffs of the proposals that this names.
type verdict struct {
	Blocked string `json:"blocked,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// wrapper stands where the agent expects aerie, and keeps each call of the hook in a numbered file.
const wrapper = `#!/bin/sh
[ "$1" = hook ] || exec %[1]s "$@"
n=$(ls %[2]s | wc -l)
until call=%[2]s/call$((n + 10000)) && mkdir "$call" 2>/dev/null; do n=$((n + 1)); done
tee "$call/payload" | %[1]s "$@" 2>"$call/said"
status=$?
cat "$call/said" >&2
exit $status
`

// unwrap puts the programs themselves in their wrappers' places for a while, since connect and the doctor go by a program's own path.
func (r *Rig) unwrap() (wrap func()) {
	programs := map[string]string{filepath.Join(r.bin, "aerie"): r.Program}
	if r.Program == program { // An earlier release has no aerie-hook.
		programs[filepath.Join(r.bin, "aerie-hook")] = build.HookBeside(program)
	}
	for path, built := range programs {
		r.Must(os.RemoveAll(path))
		r.Must(os.Link(built, path))
	}
	return func() {
		for path, built := range programs {
			r.Must(os.Remove(path))
			r.Must(os.WriteFile(path, fmt.Appendf(nil, wrapper, process.Quote(built), process.Quote(r.bin)), 0o700))
		}
	}
}

// Keep has recordings hold these files of the home, besides those of Write and of a Row.
func (r *Rig) Keep(paths ...string) {
	if r.tape.kept == nil {
		r.tape.kept = map[string]string{}
	}
	for _, path := range paths {
		if _, ok := r.tape.kept[path]; !ok {
			r.tape.kept[path] = Absent
		}
	}
}

// abstract is the inverse of Expand. Claude Code also spells a folder with dashes.
func (r *Rig) abstract(text string) string {
	return strings.NewReplacer(r.Home, "{HOME}", r.dashedHome(), "{DASHED}", r.Model.URL, "{MODEL}", r.bin, "{BIN}").Replace(text)
}

func (r *Rig) dashedHome() string {
	return regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(r.Home, "-")
}

// verdict leaves out the proposals' numbers. Of a reason, which the hook may cut short in a path, it keeps the start.
func (r *Rig) verdict(said string) (v verdict) {
	for _, named := range proposalNumber.FindAllString(said, -1) {
		v.Diff += r.abstract(r.Filed(named).Diff)
	}
	v.Blocked = fmt.Sprintf("%.120s", proposalNumber.ReplaceAllString(r.abstract(strings.TrimSpace(said)), "proposal N"))
	return v
}

// record notes the files before a turn, and returns what notes the turn's calls after it.
func (r *Rig) record() (finish func()) {
	if !*recordFlag || !r.Recording || r.stop == nil {
		return func() {}
	}
	list := func() []string {
		calls, err := filepath.Glob(filepath.Join(r.bin, "call*"))
		r.Must(err)
		return calls
	}
	earlier, turn := len(list()), tapedTurn{Files: map[string]string{}}
	for path, last := range r.tape.kept {
		if now := r.abstract(r.Read(path)); now != last {
			turn.Files[r.abstract(path)], r.tape.kept[path] = now, now
		}
	}
	return func() {
		for _, dir := range list()[earlier:] {
			payload, err := os.ReadFile(filepath.Join(dir, "payload"))
			r.Must(err)
			said, err := os.ReadFile(filepath.Join(dir, "said"))
			r.Must(err)
			var call known.Call
			// What comes before a turn may hold the agent's own prompts.
			if r.Must(json.Unmarshal(payload, &call)); call.Tool != "" {
				turn.Calls = append(turn.Calls, tapedCall{json.RawMessage(r.abstract(string(payload))), r.verdict(string(said))})
			}
		}
		r.tape.Turns = append(r.tape.Turns, turn)
	}
}

func (r *Rig) save() {
	if len(r.tape.Turns) == 0 || r.T.Failed() {
		return
	}
	r.tape.Agent, r.tape.Init, r.tape.Env = r.Agent, r.Init, r.Env
	encoded, err := json.MarshalIndent(r.tape, "", " ")
	r.Must(err)
	name := strings.ReplaceAll(strings.TrimPrefix(r.T.Name(), "TestReal"), "/", "-")
	r.Must(os.MkdirAll("testdata", 0o755))
	r.Must(os.WriteFile(filepath.Join("testdata", name+".json"), append(encoded, '\n'), 0o644))
}

// replay gives the hook each recorded call, in a home that has the recorded files and no agent.
func (r *Rig) replay(turns []tapedTurn) {
	for i, turn := range turns {
		for path, text := range turn.Files {
			if r.Write(path, text); text == Absent {
				r.Must(os.Remove(r.Path(path)))
			}
		}
		if i == 0 {
			r.init()
			// The files are put in place by hand here, which is not what is being tested.
			r.Write(".aerie/aerie.yaml", strings.ReplaceAll(r.Read(".aerie/aerie.yaml"), "watch: notify", "watch: off"))
			r.Serve()
		}
		for _, call := range turn.Calls {
			r.T.Logf("%s", strings.Join(strings.Fields(string(call.Payload)), " "))
			var said strings.Builder
			cmd := r.command(r.T.Context(), program, "hook", "--agent", r.Agent)
			cmd.Stdin, cmd.Stderr = strings.NewReader(r.Expand(string(call.Payload))), &said
			_ = cmd.Run() // The status tells.
			assert.Equal(r.T, r.verdict(said.String()), call.verdict)
			assert.Equal(r.T, cmd.ProcessState.ExitCode(), min(len(call.Blocked), 2))
		}
		r.Aerie("reject", "--all")
	}
}

package unit

import (
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"howett.net/plist"

	"aerie/internal/change"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

// agentJob guards an agent's launchd job. launchd has no drop-ins, so the agent's plist gets one key, Program, which
// names a script that starts the guard. ProgramArguments stays as it is, since the agents read it back.
// A second job, the watcher, puts that key back whenever the agent has rewritten the plist.
type agentJob struct{ AgentService }

const (
	argumentsKey = "<key>ProgramArguments</key>"
	// launchdPause lies between two looks at a job that is being loaded or unloaded.
	launchdPause = 250 * time.Millisecond
)

func (j agentJob) file() string { return launchAgent(j.name()) }

func (j agentJob) watcher() string { return label + ".guard." + j.name() }

func (j agentJob) guardFile() string { return launchAgent(j.watcher()) }

// script lies in the home, which no guarded agent can write.
func (j agentJob) script() string { return j.Home.Path("launchd", j.name()) }

func (j agentJob) programKey() string {
	return "<key>Program</key><string>" + html.EscapeString(j.script()) + "</string>"
}

// isGuarded goes by either file, so that a job whose script was lost with the home can still be freed.
func (j agentJob) isGuarded() bool {
	watcher, _ := os.ReadFile(j.guardFile()) // It need not exist.
	return fspath.Exists(j.script()) || strings.Contains(string(watcher), ">"+html.EscapeString(string(j.Home))+"<")
}

func (j agentJob) command(definition string) ([]string, error) {
	var job struct {
		Program          string
		ProgramArguments []string
	}
	_, err := plist.Unmarshal([]byte(definition), &job)
	if err != nil || len(job.ProgramArguments) == 0 || strings.Count(definition, argumentsKey) != 1 {
		return nil, change.Errorf(change.ErrInvalid, "%s is not an XML property list with ProgramArguments", j.file()).Hintf("have %s install its service again", j.Agent.Title)
	}
	if job.Program != "" && job.Program != j.script() {
		return nil, change.Errorf(change.ErrConflict, "%s is started through %s already", j.file(), job.Program).Hintf("take the key Program out of it, or put aerie guard -- into that program")
	}
	return job.ProgramArguments, nil
}

func (j agentJob) guard(ctx context.Context, self, definition string) error {
	watcher, err := plist.MarshalIndent(map[string]any{
		"Label": j.watcher(), "ProgramArguments": append([]string{self}, j.arguments("renew")...), "StandardErrorPath": j.Home.Path("logs", "launchd.log"),
		// launchd may miss a change of a watched file, so the watcher also runs at login and every five minutes.
		"WatchPaths": []string{j.file()}, "ThrottleInterval": 1, "RunAtLoad": true, "StartInterval": 300,
	}, plist.XMLFormat, "\t")
	if err != nil {
		return err
	}
	script := "#!/bin/sh\n# Written by aerie guard install.\nexec " + process.Line(slices.Concat([]string{self}, j.arguments("start"), []string{"--kind", string(Launchd)})) + "\n"
	err = errors.Join(os.MkdirAll(j.Home.Path("logs"), 0o700), writeFile(j.Home, j.script(), script, 0o700), writeFile(j.Home, j.guardFile(), string(watcher)+"\n", 0o644))
	if err != nil {
		return err
	}
	if err := j.addKey(definition); err != nil {
		return err
	}
	switch state := j.state(ctx); {
	case state.guarded:
		err = j.restart(ctx)
	case state.loaded || j.Profile == "":
		err = j.reload(ctx, state.domain, true)
		if err != nil && state.loaded { // The agent must not be left stopped.
			err = errors.Join(err, j.rewrite(definition), run(ctx, bootstrap(state.domain, j.file())))
		}
	}
	if err != nil {
		return err
	}
	return run(ctx, append(unload(j.watcher()), bootstrap(guiDomain(), j.guardFile()))...)
}

func (j agentJob) addKey(definition string) error {
	if strings.Contains(definition, j.programKey()) {
		return nil
	}
	return j.rewrite(strings.Replace(definition, argumentsKey, j.programKey()+argumentsKey, 1))
}

// rewrite keeps the plist's mode, since it may hold a token.
func (j agentJob) rewrite(definition string) error {
	info, err := os.Stat(j.file())
	if err != nil {
		return err
	}
	return writeFile(j.Home, j.file(), definition, info.Mode().Perm())
}

func (j agentJob) unguard(ctx context.Context) error {
	// The watcher goes first, or it would put the key back.
	if err := errors.Join(run(ctx, unload(j.watcher())...), os.RemoveAll(j.guardFile())); err != nil {
		return err
	}
	definition, _ := os.ReadFile(j.file()) // The agent may have removed its service.
	if before, after, found := strings.Cut(string(definition), j.programKey()); found {
		if err := j.rewrite(before + after); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(j.script()); err != nil {
		return err
	}
	if state := j.state(ctx); state.guarded {
		return j.reload(ctx, state.domain, false)
	}
	return nil
}

func (j agentJob) restart(ctx context.Context) error {
	if state := j.state(ctx); state.loaded {
		return run(ctx, "launchctl kickstart -k "+state.domain+"/"+j.name())
	}
	return nil
}

// jobState is what launchd holds of a job, which is what its plist said when it was loaded.
type jobState struct {
	domain          string
	loaded, guarded bool
}

// state looks in both of the owner's domains, since an agent that was installed over ssh is not in the graphical one.
func (j agentJob) state(ctx context.Context) jobState {
	for _, domain := range []string{guiDomain(), fmt.Sprint("user/", os.Getuid())} {
		if said, err := exec.CommandContext(ctx, "launchctl", "print", domain+"/"+j.name()).Output(); err == nil {
			return jobState{domain: domain, loaded: true, guarded: strings.Contains(string(said), j.script())}
		}
	}
	return jobState{domain: guiDomain()}
}

// reload has launchd read the plist again, after which the job is to be guarded or not. The agent's own command
// may be loading it at the same moment, and it is as good if that comes first.
func (j agentJob) reload(ctx context.Context, domain string, guarded bool) error {
	const longestExit = 70 * time.Second // launchd gives a job a minute at most.
	ctx, cancel := context.WithTimeout(ctx, longestExit)
	defer cancel()
	if err := run(ctx, bootout(domain, j.name())); err != nil {
		return err
	}
	var state jobState
	err := poll.Retry(ctx, poll.Fixed(launchdPause), func() (bool, error) {
		state = j.state(ctx)
		return !state.loaded || state.guarded == guarded, ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("launchd did not unload %s: %w", j.name(), err)
	}
	if state.loaded {
		return nil
	}
	return run(ctx, bootstrap(domain, j.file()))
}

// Renew guards a service of the kind Launchd again after its agent has rewritten the plist. It never starts a job that is stopped.
func (s AgentService) Renew(ctx context.Context) error {
	j := agentJob{s}
	mended, err := j.renew(ctx)
	if !mended && err == nil {
		return nil
	}
	// The agent's command may still be writing the plist, or loading it as it was a moment ago.
	for range 8 {
		if err := poll.Sleep(ctx, launchdPause); err != nil {
			return err
		}
		_, err = j.renew(ctx)
	}
	return err
}

func (j agentJob) renew(ctx context.Context) (mended bool, _ error) {
	if !j.isGuarded() || !fspath.Exists(j.file()) {
		return false, nil
	}
	definition, _, err := j.read()
	if err != nil {
		return false, err
	}
	if err := j.addKey(definition); err != nil {
		return false, err
	}
	if state := j.state(ctx); state.loaded && !state.guarded {
		return true, j.reload(ctx, state.domain, true)
	}
	return !strings.Contains(definition, j.programKey()), nil
}

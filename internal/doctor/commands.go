package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres"
)

// Command is a program that the service runs, and the setting that names it.
type Command struct{ Key, Program string }

// Commands lists the programs that the settings have the service run. It leaves out one
// that exists only when it is run, such as a script in a worktree.
func Commands(s *config.Settings) (commands []Command) {
	add := func(argv []string, dir, key string, args ...any) {
		if len(argv) == 0 || strings.Contains(argv[0], "{}") {
			return
		}
		program := argv[0]
		if strings.Contains(program, "/") && !filepath.IsAbs(program) {
			if dir == "" {
				return
			}
			program = filepath.Join(dir, program)
		}
		commands = append(commands, Command{Key: fmt.Sprintf(key, args...), Program: program})
	}
	if s.Model != nil && s.Model.Provider == "command" {
		add(s.Model.Command, "", "model.command")
	}
	for i, server := range s.Agent.MCPServers {
		add(server.Command, "", "agent.mcp_servers[%d].command", i)
	}
	if !s.Executor.WorkersOnly {
		add(s.Executor.Command, "", "executor.command")
	}
	for i, repo := range s.Executor.Repos {
		if !s.Executor.WorkersOnly {
			add(repo.Setup, "", "executor.repos[%d].setup", i)
			add(repo.Test, "", "executor.repos[%d].test", i)
		}
		add(repo.PullRequest, "", "executor.repos[%d].pull_request", i)
	}
	for i, rule := range s.Rules {
		dir := s.InRoot(rule.Rule().Root + ":")
		add(rule.Validate, dir, "rules[%d].validate", i)
		add(rule.Verify, dir, "rules[%d].verify", i)
		add(rule.Health, dir, "rules[%d].health", i)
		if !slices.Equal(rule.Activate, config.Activation{"launchd"}) { // a preset has it on Linux too
			add(rule.Activate, dir, "rules[%d].activate", i)
		}
	}
	return commands
}

// byEnv finds the interpreter of a script that takes it from PATH, as npm's programs do.
var byEnv = regexp.MustCompile(`^#![ \t]*/usr/bin/env[ \t]+(?:-S[ \t]*)?(\w[\w.+-]*)\s`)

// Find returns where this process's PATH has the program.
func (c Command) Find() (string, error) {
	path, err := exec.LookPath(c.Program)
	switch {
	case err != nil && filepath.IsAbs(c.Program):
		return "", fmt.Errorf("%s runs %s, which is missing or cannot be run", c.Key, c.Program)
	case err != nil:
		return "", fmt.Errorf("%s runs %s, which is not on PATH", c.Key, c.Program)
	}
	if m := byEnv.FindSubmatch(opening(path)); m != nil {
		if _, err := exec.LookPath(string(m[1])); err != nil {
			return "", fmt.Errorf("%s runs %s, whose interpreter %s is not on PATH", c.Key, path, m[1])
		}
	}
	return path, nil
}

// opening is empty for a program that may be run but not read.
func opening(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	b, _ := io.ReadAll(io.LimitReader(f, 256))
	return b
}

func (m Machine) commands(context.Context) (findings []Diagnosis, _ error) {
	var paths []string
	for _, c := range Commands(m.Settings) {
		if path, err := c.Find(); err != nil {
			findings = append(findings, Found(Fault, "install it, or write its full path in aerie.yaml and run aerie reload; aerie service install and a restart give the service your shell's PATH", "%v", err))
		} else if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	if len(findings) == 0 && len(paths) > 0 {
		return One(Fine("%s", strings.Join(paths, ", ")))
	}
	return findings, nil
}

// FindPostgres returns the folder of the server's programs for a private database, and of
// the client's for another. It downloads nothing.
func (m Machine) FindPostgres(ctx context.Context) (string, error) {
	program, major := "pg_dump", m.Postgres
	if m.Settings.Database.URL == "" {
		made, _ := os.ReadFile(m.Home.Path("postgres", "data", "PG_VERSION")) // with no data yet, any version will do
		major, _ = strconv.Atoi(strings.TrimSpace(string(made)))
		program = "initdb"
	}
	binaries := postgres.SystemBinaries(m.Home.Path("cache"))
	binaries.Download.Offline = true
	path, err := binaries.Client(ctx, program, major, slog.New(slog.DiscardHandler))
	if err != nil {
		return "", errors.New("no " + program + " of a fitting version is installed, so Aerie downloads Postgres when it needs it")
	}
	return filepath.Dir(path), nil
}

func (m Machine) postgres(ctx context.Context) ([]Diagnosis, error) {
	dir, err := m.FindPostgres(ctx)
	if err != nil && m.Settings.Database.URL == "" {
		return One(Found(Note, "if Postgres has been upgraded, restart aerie serve, which carries the database over; or else install it, to do without the download", "%v", err))
	}
	if err != nil {
		return One(Found(Note, "install Postgres in the database's version, to do without the download", "%v", err))
	}
	return One(Fine("its programs are in %s", dir))
}

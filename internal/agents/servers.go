package agents

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aerie/internal/agents/known"
	"aerie/internal/change/text"
	"aerie/internal/feature"
	"aerie/internal/platform/layout"
)

// variable matches ${NAME}, which each agent fills in where its settings name an MCP server.
var variable = text.LazyRegexp(`\$\{\w+\}`)

// Servers returns the MCP servers in the agents' settings, as those were last approved. It leaves out Aerie's own, and any that is switched off.
func (a *Agents) Servers(ctx context.Context) (all []feature.MCPServer) {
	for _, agent := range known.Agents {
		place, isRoot := agent.Find(a.Settings().Roots, a.Environ)
		dir, name, format := place.Dir, agent.Link.Settings, agent.Link.Format
		if agent.Link.ProjectServers != "" {
			dir, name, isRoot = place.Project, agent.Link.ProjectServers, place.Project != ""
		}
		if !isRoot {
			continue
		}
		approved, err := a.Gate.Approved.InForce(ctx, filepath.Join(dir, name))
		settings, unparsed := layout.Parse(format, approved.Text)
		if err != nil || unparsed != nil { // The doctor names such a file.
			continue
		}
		variables := sync.OnceValue(func() map[string]string { return variablesOf(agent, place) })
		for _, key := range settings.Keys(agent.Link.Servers) {
			at := func(keys ...string) layout.Path {
				return slices.Concat(agent.Link.Servers, layout.Path{key}, keys)
			}
			if key != "aerie" && !settings.Is(at("enabled"), false) {
				server := serverIn(settings, at, variables)
				server.Name, server.Dir = key, dir
				all = append(all, server)
			}
		}
	}
	return all
}

func variablesOf(agent *known.Agent, place known.Place) map[string]string {
	all := map[string]string{"HOME": os.Getenv("HOME")}
	for _, file := range agent.EnvFiles {
		values, _ := known.ReadVariables(filepath.Join(place.Dir, file))
		maps.Copy(all, values)
	}
	return all
}

func serverIn(settings *layout.Document, at func(...string) layout.Path, variables func() map[string]string) (s feature.MCPServer) {
	fill := func(written string) string {
		return variable().ReplaceAllStringFunc(written, func(name string) string {
			if name = name[2 : len(name)-1]; name != "HOME" {
				s.Secrets = append(s.Secrets, variables()[name])
			}
			return variables()[name]
		})
	}
	if program := settings.Text(at("command")); program != "" {
		for _, word := range append([]string{program}, settings.Texts(at("args"))...) {
			s.Command = append(s.Command, fill(word))
		}
	}
	for _, name := range settings.Keys(at("env")) {
		value := fill(settings.Text(at("env", name)))
		if s.Env = append(s.Env, name+"="+value); text.MaskUnder(name, value) != value {
			s.Secrets = append(s.Secrets, value)
		}
	}
	s.URL, s.Headers = fill(settings.Text(at("url"))), map[string]string{}
	for _, name := range settings.Keys(at("headers")) {
		s.Headers[name] = fill(settings.Text(at("headers", name)))
		s.Secrets = append(s.Secrets, strings.TrimPrefix(s.Headers[name], "Bearer "))
	}
	return s
}

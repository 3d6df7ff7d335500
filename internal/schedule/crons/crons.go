// Package crons reads the crons: list of a YAML file, and checks changes to it.
// Each entry carries its own faults, so that a bad one spoils only itself.
// Start reading at Parse.
package crons

import (
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/platform/config"
	"aerie/internal/platform/layout"
)

// DefaultCatchUp is a job's CatchUp unless its entry gives one.
const DefaultCatchUp = 4 * time.Hour

// Job is one entry. It may run only if it has no Faults.
type Job struct {
	Line                int
	ID, Prompt, Channel string
	// Schedule is as it was written. Spec is zero if that is at fault.
	Schedule string
	Spec     cronspec.Spec
	// Zone and Timeout are zero unless the entry gives them.
	Zone             *time.Location
	Timeout, CatchUp time.Duration
	Urgent           bool
	// Model is empty unless the entry names one.
	Model string
	// MCPTools are as feature.Brief has them.
	MCPTools []string
	// Notes name unknown keys, which stop nothing.
	Faults, Notes []Fault

	promptLine int
}

// Fault is something wrong at a line. Its Cause gives the next step, and no line number,
// so that it stays the same when the entry moves.
type Fault struct {
	Line  int
	Cause string
}

func faultAt(line int, format string, args ...any) Fault {
	return Fault{line, fmt.Sprintf(format, args...)}
}

// Parse returns the entries under the top-level key crons, in order. A value there that
// is no list comes back as one faulty Job. The error is for text that is not YAML.
func Parse(source string) ([]Job, error) {
	documents, err := layout.Documents(strings.TrimPrefix(source, "\uFEFF"))
	if err != nil {
		return nil, fmt.Errorf("reading the crons list: %w", err)
	}
	r := reader{budget: mostExpanded, ids: map[string]bool{}}
	var jobs []Job
	for _, top := range documents {
		jobs = append(jobs, r.list(top)...)
	}
	return jobs, nil
}

// mostExpanded bounds the bytes read through aliases, which can make gigabytes of a small file.
const mostExpanded = 8 << 20

type reader struct {
	budget int
	ids    map[string]bool
}

type pair struct{ key, value *yaml.Node }

// pairs lists a mapping's keys once each: its own, then those that it merges in with <<.
func (r *reader) pairs(mapping *yaml.Node) (all []pair) {
	visited, keys := map[*yaml.Node]bool{}, map[string]bool{}
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		r.budget--
		if node = resolved(node); node.Kind != yaml.MappingNode || visited[node] || r.budget < 0 {
			return
		}
		visited[node] = true
		var merged []*yaml.Node
		for i := 0; i+1 < len(node.Content); i += 2 {
			key, value := resolved(node.Content[i]), resolved(node.Content[i+1])
			r.budget -= 8 + len(key.Value) + len(value.Value)
			switch {
			case key.Value == "<<" && value.Kind == yaml.SequenceNode:
				merged = append(merged, value.Content...)
			case key.Value == "<<":
				merged = append(merged, value)
			case !keys[key.Value]:
				keys[key.Value] = true
				all = append(all, pair{key, value})
			}
		}
		for _, other := range merged {
			visit(other)
		}
	}
	visit(mapping)
	return all
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func null(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (r *reader) list(top *yaml.Node) (jobs []Job) {
	for _, p := range r.pairs(top) {
		if p.key.Value != "crons" || null(p.value) {
			continue
		}
		if p.value.Kind != yaml.SequenceNode {
			return []Job{broken(p.key.Line, `crons is not a list; start each job with "- id:"`)}
		}
		for _, entry := range p.value.Content {
			jobs = append(jobs, r.job(entry))
			if r.budget < 0 {
				break
			}
		}
	}
	return jobs
}

func broken(line int, cause string) Job { return Job{Line: line, Faults: []Fault{{line, cause}}} }

func (r *reader) job(entry *yaml.Node) Job {
	pairs := r.pairs(entry)
	switch {
	case r.budget < 0:
		return broken(entry.Line, fmt.Sprintf("aliases expand the list past the limit of %d MiB, so the rest is not read; use fewer", mostExpanded>>20))
	case resolved(entry).Kind != yaml.MappingNode:
		return broken(entry.Line, "the entry is not a job; give it the keys id, schedule and prompt")
	}
	j := Job{Line: entry.Line, CatchUp: DefaultCatchUp}
	given := map[string]bool{}
	for _, p := range pairs {
		key, line := p.key.Value, p.key.Line
		given[key] = true
		set, known := setters[key]
		if key == "prompt" {
			j.promptLine = line
		}
		switch {
		case key == "model" && config.IsModelName(p.value.Value):
			j.Model = p.value.Value
		case key == "model": // Other programs give it other forms, which must not stop the job.
			j.Notes = append(j.Notes, faultAt(line, "its model is no plain name, so Aerie uses the usual one"))
		case key == "mcp_tools":
			if p.value.Decode(&j.MCPTools) != nil {
				j.Faults = append(j.Faults, faultAt(line, "its mcp_tools is no list of names; write it as [server.tool]"))
			}
		case !known:
			j.Notes = append(j.Notes, faultAt(line, "Aerie ignores the key %.40q; it knows id, schedule, prompt, channel, timezone, timeout, catch_up, urgent, model and mcp_tools", key))
		case p.value.Kind != yaml.ScalarNode:
			j.Faults = append(j.Faults, faultAt(line, "its %s is a list or a mapping; write one value, in quotes", key))
		case key == "channel" && null(p.value):
			j.Faults = append(j.Faults, faultAt(line, `its channel is empty, and YAML reads an unquoted # as a comment; put the name in quotes, as in channel: "#daily"`))
		case null(p.value) || strings.TrimSpace(p.value.Value) == "":
			j.Faults = append(j.Faults, faultAt(line, "its %s is empty; give it a value", key))
		default:
			if cause := set(&j, p.value.Value); cause != "" {
				j.Faults = append(j.Faults, Fault{line, cause})
			}
		}
	}
	for _, key := range []string{"id", "schedule", "prompt"} {
		if !given[key] {
			j.Faults = append(j.Faults, faultAt(j.Line, "it has no %s; add one", key))
		}
	}
	if j.ID != "" && r.ids[j.ID] {
		j.Faults = append(j.Faults, faultAt(j.Line, "its id is repeated from an earlier job; give each job its own"))
	}
	r.ids[j.ID] = true
	return j
}

// Each setter returns the cause of a fault, or nothing.
var setters = map[string]func(j *Job, value string) string{
	"id":       func(j *Job, value string) string { j.ID = strings.TrimSpace(value); return "" },
	"prompt":   func(j *Job, value string) string { j.Prompt = value; return "" },
	"channel":  func(j *Job, value string) string { j.Channel = strings.TrimSpace(value); return "" },
	"timeout":  func(j *Job, value string) string { return setDuration(&j.Timeout, "timeout", value, time.Second) },
	"catch_up": func(j *Job, value string) string { return setDuration(&j.CatchUp, "catch_up", value, 0) },
	"schedule": func(j *Job, value string) string {
		var err error
		j.Schedule = strings.Join(strings.Fields(value), " ")
		if j.Spec, err = cronspec.Parse(j.Schedule); err != nil {
			return err.Error() + "; " + change.Hint(err)
		}
		return ""
	},
	"timezone": func(j *Job, value string) string {
		var err error
		if j.Zone, err = time.LoadLocation(value); err != nil {
			return fmt.Sprintf("its timezone %.40q is not a zone; write one such as Europe/Berlin", value)
		}
		return ""
	},
	"urgent": func(j *Job, value string) string {
		switch strings.ToLower(value) {
		case "true", "yes", "on":
			j.Urgent = true
		case "false", "no", "off":
		default:
			return fmt.Sprintf("its urgent is %.40q; write true or false", value)
		}
		return ""
	},
}

func setDuration(into *time.Duration, key, value string, least time.Duration) string {
	d, err := time.ParseDuration(value)
	if err != nil || d < least {
		return fmt.Sprintf("its %s %.40q is not a duration of %v or more; write one with its unit, such as 90s, 10m or 4h", key, value, least)
	}
	*into = d
	return ""
}

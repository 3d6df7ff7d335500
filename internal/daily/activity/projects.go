// Package activity mirrors ActivityWatch's active time into activity_daily. It reads
// aw-projects.json, which sorts that time into projects, and checks changes to it.
// Start reading at Mirror in mirror.go.
package activity

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
)

// Project is one entry of the file.
type Project struct {
	Line int
	Name string
	// Personal is set by any namespace, so that a misspelt one does not count private time as work.
	Personal bool
	// Faults say what is wrong and the next step, with no line number. Notes stop nothing.
	Faults, Notes []string

	rules []rule
}

// Projects are in the file's order.
type Projects []Project

// object keeps a JSON object's values unread, so that each can have its own fault.
type object map[string]json.RawMessage

// take reads a key into value and removes it. It is false only for a value of another type.
func take[T any](o object, key string, value *T) bool {
	raw, given := o[key]
	delete(o, key)
	return !given || json.Unmarshal(raw, value) == nil
}

// Parse reads the file. Each entry carries its own faults, and a file that is no list
// comes back as one faulty Project. The error is for text that is not JSON.
func Parse(source string) (Projects, error) {
	source = strings.TrimPrefix(source, "\uFEFF")
	if err := json.Unmarshal([]byte(source), new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("reading the projects: %w", err)
	}
	decoder := json.NewDecoder(strings.NewReader(source))
	if open, _ := decoder.Token(); open != json.Delim('[') {
		return Projects{{Line: 1, Faults: []string{`it is not a list; write [{"project": "name", "rules": ["expression"]}]`}}}, nil
	}
	var all Projects
	names := map[string]bool{}
	for line, counted := 1, 0; decoder.More(); {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return nil, fmt.Errorf("reading the projects: %w", err)
		}
		start := int(decoder.InputOffset()) - len(raw)
		line, counted = line+strings.Count(source[counted:start], "\n"), start
		p := readProject(raw)
		if p.Line = line; p.Name != "" && names[p.Name] {
			p.fault("the project is repeated; put all its rules in one entry")
		}
		names[p.Name] = true
		all = append(all, p)
	}
	return all, nil
}

func (p *Project) fault(format string, args ...any) {
	p.Faults = append(p.Faults, fmt.Sprintf(format, args...))
}

func (p *Project) ignore(rest object, known string) {
	for _, key := range slices.Sorted(maps.Keys(rest)) {
		p.Notes = append(p.Notes, fmt.Sprintf("Aerie ignores the key %.40q; it knows %s", key, known))
	}
}

func readProject(raw json.RawMessage) (p Project) {
	var o object
	if json.Unmarshal(raw, &o) != nil {
		p.fault(`the entry is not a project; write {"project": "name", "rules": ["expression"]}`)
		return p
	}
	take(o, "project", &p.Name)
	if p.Name = strings.TrimSpace(p.Name); p.Name == "" {
		p.fault(`it has no name; give one in quotes as "project"`)
	}
	var namespace *string
	if !take(o, "namespace", &namespace) || namespace != nil {
		if p.Personal = true; namespace == nil || *namespace != "personal" {
			p.fault(`its namespace is not "personal"; write that, or leave the key out for work`)
		}
	}
	var rules []json.RawMessage
	if !take(o, "rules", &rules) || rules == nil {
		p.fault(`it has no list of rules; write "rules": ["expression"]`)
	}
	for _, raw := range rules {
		p.addRule(raw)
	}
	p.ignore(o, "project, namespace and rules")
	return p
}

// mostFindings of each level are shown: a card is read on a phone.
const mostFindings = 20

// IsProjectsFile reports whether path has the name aw-projects.json.
func IsProjectsFile(path change.Path) bool {
	return slices.ContainsFunc(path.Spellings(), func(p string) bool { return strings.EqualFold(filepath.Base(p), "aw-projects.json") })
}

// Check reports the faults of a file named aw-projects.json. One that the same project
// already had is a note. A file that does not parse is left to the syntax check.
func Check(_ context.Context, f change.FileChange) (findings []change.Finding) {
	if !IsProjectsFile(f.Path) {
		return nil
	}
	before, _ := Parse(f.Before.Text)
	after, _ := Parse(f.After.Text)

	type mark struct{ project, cause string }
	had := map[mark]int{}
	for _, p := range before {
		for _, cause := range p.Faults {
			had[mark{p.Name, cause}]++
		}
	}
	count := map[change.Level]int{}
	add := func(level change.Level, p Project, cause string) {
		if count[level]++; count[level] > mostFindings {
			return
		}
		place := fmt.Sprintf("%s, line %d", f.Path.Name, p.Line)
		if p.Name != "" {
			place += fmt.Sprintf(", project %.60q", p.Name)
		}
		findings = append(findings, change.Found(level, "aw-projects", "%s: %s", place, cause))
	}
	for _, p := range after {
		for _, cause := range p.Faults {
			if m := (mark{p.Name, cause}); had[m] > 0 {
				had[m]--
				add(change.LevelNote, p, cause+" (it already was so)")
			} else {
				add(change.LevelError, p, cause)
			}
		}
		for _, note := range p.Notes {
			add(change.LevelNote, p, note)
		}
	}
	for _, level := range []change.Level{change.LevelError, change.LevelNote} {
		if more := count[level] - mostFindings; more > 0 {
			findings = append(findings, change.Found(level, "aw-projects", "%s has %d more like these", f.Path.Name, more))
		}
	}
	return findings
}

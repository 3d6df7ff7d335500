package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/platform/layout"
)

type cronArguments struct {
	ID       string `json:"id" jsonschema:"A name that no other job has, such as evening-review"`
	Schedule string `json:"schedule" jsonschema:"Five cron fields in the owner's time, such as 30 9 * * 1-5"`
	Prompt   string `json:"prompt" jsonschema:"What the job is to do. Run: root:path stands for that file's text"`
	Channel  string `json:"channel,omitempty" jsonschema:"Where its answer is posted, such as #daily"`
	Timezone string `json:"timezone,omitempty" jsonschema:"A zone such as Europe/Berlin, if not the owner's"`
	Path     string `json:"path,omitempty" jsonschema:"The YAML file with the crons list. Default: the one that Aerie runs"`
	Why
}

func (s Set) proposeCron(ctx context.Context, in cronArguments) (string, error) {
	place := cmp.Or(in.Path, s.Settings().Schedule.File)
	if place == "" {
		return "", unset("schedule.file")
	}
	fields := slices.DeleteFunc([]field{{"id", in.ID}, {"schedule", in.Schedule}, {"prompt", in.Prompt}, {"channel", in.Channel}, {"timezone", in.Timezone}},
		func(f field) bool { return f.value == "" })
	return s.rewrite(ctx, place, "add the job "+in.ID, in.Why, func(source string) (string, error) { return withJob(source, fields) })
}

type field struct{ key, value string }

// mapping returns the fields as a YAML value that keeps their order.
func mapping(fields []field) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range fields {
		value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: f.value}
		needsQuotes := strings.HasPrefix(layout.Snippet(layout.YAML, nil, value), "'")
		if isSchedule := strings.Contains(f.value, "*") && !strings.Contains(f.value, "\n"); needsQuotes || isSchedule {
			value.Style = yaml.DoubleQuotedStyle
		}
		node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: f.key}, value)
	}
	return node
}

// withJob adds an entry to the top-level list crons.
func withJob(source string, fields []field) (string, error) {
	d, err := layout.Parse(layout.YAML, source)
	if err != nil {
		return "", err
	}
	var inline []string
	for _, f := range fields {
		inline = append(inline, fmt.Sprintf("%q: %q", f.key, f.value))
	}
	entry := layout.Entries{Lines: layout.Snippet(layout.YAML, layout.Path{layout.Index(0)}, mapping(fields)), Inline: "{" + strings.Join(inline, ", ") + "}"}
	if d.Append(layout.Path{"crons"}, entry) != nil {
		return "", errors.New("its crons is no list, or is laid out so that a new entry would change something else")
	}
	return d.String(), nil
}

type classificationArguments struct {
	Project    string   `json:"project" jsonschema:"The project's name, new or not"`
	Rules      []string `json:"rules" jsonschema:"Regular expressions, each searched for in an event's app, title and URL"`
	IgnoreCase bool     `json:"ignore_case,omitempty" jsonschema:"Match in any letter case"`
	Namespace  string   `json:"namespace,omitempty" jsonschema:"personal, or left out for work"`
	Path       string   `json:"path,omitempty" jsonschema:"The aw-projects.json. Default: the one that Aerie uses"`
	Why
}

func (s Set) proposeClassification(ctx context.Context, in classificationArguments) (string, error) {
	place := in.Path
	if watch := s.Settings().ActivityWatch; watch != nil {
		place = cmp.Or(place, watch.Projects)
	}
	if place == "" {
		return "", unset("activitywatch.projects")
	}
	if len(in.Rules) == 0 || strings.TrimSpace(in.Project) == "" {
		return "", change.Errorf(change.ErrInvalid, "the classification lacks its project or its rules").Hintf("give a name and at least one regular expression")
	}
	return s.rewrite(ctx, place, "classify time as "+in.Project, in.Why, in.addTo)
}

// addTo gives the project its rules, and adds the project if it is new.
func (in classificationArguments) addTo(source string) (string, error) {
	d, err := layout.Parse(layout.JSONList, source)
	var projects []struct{ Project, Namespace string }
	if err != nil || json.Unmarshal([]byte(strings.TrimPrefix(d.String(), "\uFEFF")), &projects) != nil || projects == nil {
		return "", errors.New("it is no JSON list of projects")
	}
	var rules []string
	for _, rule := range in.Rules {
		if rule = feature.Quoted(rule); in.IgnoreCase {
			rule = `{"type": "regex", "regex": ` + rule + `, "ignore_case": true}`
		}
		rules = append(rules, rule)
	}
	i := slices.IndexFunc(projects, func(p struct{ Project, Namespace string }) bool { return p.Project == in.Project })
	list := layout.Path{layout.Index(i), "rules"}
	switch {
	case i < 0:
		entry := `{"project": ` + feature.Quoted(in.Project)
		if in.Namespace != "" && in.Namespace != "work" {
			entry += `, "namespace": ` + feature.Quoted(in.Namespace)
		}
		err = d.Set(layout.Path{layout.Index(len(projects))}, json.RawMessage(entry+`, "rules": [`+strings.Join(rules, ", ")+"]}"))
	case in.Namespace != "" && in.Namespace != cmp.Or(projects[i].Namespace, "work"):
		return "", fmt.Errorf("%s is there already, in another namespace", in.Project)
	case !d.Has(list):
		return "", fmt.Errorf("%s has no list of rules", in.Project)
	default:
		for _, rule := range rules {
			if err == nil && !d.Lists(list, json.RawMessage(rule)) {
				err = d.Set(list.To(layout.Index(d.Len(list))), json.RawMessage(rule))
			}
		}
	}
	return d.String(), err
}

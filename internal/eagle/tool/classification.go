package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/feature"
)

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
	body := strings.TrimPrefix(source, bom)
	mark := source[:len(source)-len(body)]
	if strings.TrimSpace(body) == "" {
		body += "[]" + lineEnd(body)
	}
	var rules []string
	for _, rule := range in.Rules {
		if rule = feature.Quoted(rule); in.IgnoreCase {
			rule = `{"type": "regex", "regex": ` + rule + `, "ignore_case": true}`
		}
		rules = append(rules, rule)
	}
	var projects []struct{ Project, Namespace string }
	if err := json.Unmarshal([]byte(body), &projects); err != nil || projects == nil {
		return "", errors.New("it is no JSON list of projects")
	}
	list := span{start: strings.IndexByte(body, '['), end: strings.LastIndexByte(body, ']') + 1}
	i := slices.IndexFunc(projects, func(p struct{ Project, Namespace string }) bool { return p.Project == in.Project })
	switch {
	case i < 0:
		entry := `{"project": ` + feature.Quoted(in.Project)
		if in.Namespace != "" && in.Namespace != "work" {
			entry += `, "namespace": ` + feature.Quoted(in.Namespace)
		}
		body = list.extended(body, []string{entry + `, "rules": [` + strings.Join(rules, ", ") + "]}"}, lineEnd(body))
	case in.Namespace != "" && in.Namespace != cmp.Or(projects[i].Namespace, "work"):
		return "", fmt.Errorf("%s is there already, in another namespace", in.Project)
	default:
		members := list.members(body)[i].members(body)
		at := slices.IndexFunc(members, func(m span) bool { return m.key == "rules" && body[m.start] == '[' })
		if at < 0 {
			return "", fmt.Errorf("%s has no list of rules", in.Project)
		}
		for _, old := range members[at].members(body) {
			rules = slices.DeleteFunc(rules, func(rule string) bool { return rule == body[old.start:old.end] })
		}
		body = members[at].extended(body, rules, "")
	}
	if err := json.Unmarshal([]byte(body), &projects); err != nil {
		return "", fmt.Errorf("the entry would break it: %w", err)
	}
	return mark + body, nil
}

// span is where a value stands in valid JSON, with its key if it has one.
type span struct {
	key        string
	start, end int
}

func (s span) members(source string) (members []span) {
	decoder := json.NewDecoder(strings.NewReader(source[s.start:s.end]))
	opening, _ := decoder.Token()
	for decoder.More() {
		var member span
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			member.key, _ = key.(string)
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			break
		}
		member.end = s.start + int(decoder.InputOffset())
		member.start = member.end - len(raw)
		members = append(members, member)
	}
	return members
}

// extended returns the source with values at the end of the list s, spaced as its last member is.
// In an empty list they get a line of their own, if newline is set.
func (s span) extended(source string, values []string, newline string) string {
	members := s.members(source)
	if len(members) == 0 {
		addition := strings.Join(values, ", ")
		if newline != "" {
			if addition = newline + "  " + addition; !strings.Contains(source[s.start:s.end], "\n") {
				addition += newline
			}
		}
		return source[:s.start+1] + addition + source[s.start+1:]
	}
	last := members[len(members)-1]
	gap := cmp.Or(source[len(strings.TrimRight(source[:last.start], " \t\r\n")):last.start], " ")
	return source[:last.end] + strings.Join(append([]string{""}, values...), ","+gap) + source[last.end:]
}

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
	"aerie/internal/platform/layout"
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

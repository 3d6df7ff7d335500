package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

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
